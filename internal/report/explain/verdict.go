package explain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/report/human"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// verdict says why the plan passes over an alternative.
type verdict struct {
	outcome, reason string
	// extra is what the alternative adds to the cost, and +Inf with no plan.
	extra float64
}

// ruledOut returns no verdict if there is no reason.
func ruledOut(reason string) verdict {
	if reason == "" {
		return verdict{}
	}
	return verdict{"ruled out", reason, math.Inf(1)}
}

// unmet names a requirement that c fails on its own, with no need to solve.
func unmet(m *memo.Memo, c *memo.Candidate, p position, query memo.QueryID) string {
	q := m.Query(query)
	bound, bounded := q.LatencyBound()
	switch approximate := len(c.Guarantees) > 0; {
	case approximate && q.Accuracy.Metric == memo.Exact:
		return "it approximates, and the query has no accuracy target"
	case approximate && q.Accuracy.Capacity(c.Guarantees) == 0:
		return "it misses the accuracy target of " + report.NewAccuracy(q.Accuracy).String()
	case !c.Properties.Satisfies(p.need):
		return "its reader needs " + p.need.String()
	case !p.schedule.Aligned(c.Alignment):
		return "it needs an interval, phase and step that are multiples of " + duration(c.Alignment)
	case bounded && c.Placement.Timing == memo.QueryTime && c.Storage.Refresh == 0 && c.Latency > bound:
		return fmt.Sprintf("it takes %s, over max_latency %s", duration(c.Latency), duration(bound))
	case c.Readers.Only != nil && !slices.Contains(c.Readers.Only, query):
		return "only other queries may read it"
	default:
		return ""
	}
}

func duration(d time.Duration) string { return human.Duration(d.Seconds()) }

// judge solves again under opts, and sets the outcome against the best plan.
func judge(ctx context.Context, m *memo.Memo, best selection.Result, opts selection.Options) (verdict, error) {
	other, err := selection.Select(ctx, m, opts)
	switch {
	case other.Status == selection.Infeasible:
		return ruledOut(obstacle(other.Conflict)), nil
	case errors.Is(err, selection.ErrNoPlanFound):
		return verdict{"unknown", "no plan with it was found, though one may exist", math.Inf(1)}, nil
	case err != nil:
		return verdict{}, err
	}
	return compare(best, other), nil
}

// compare claims no more about the best plan with an alternative than other proves.
func compare(best, other selection.Result) verdict {
	v, noise := verdict{extra: other.Cost - best.Cost}, 1e-9*best.Cost
	switch {
	case v.extra < -noise:
		v.outcome, v.reason = human.Cost(-v.extra)+" cheaper", "the plan above is not optimal"
	case v.extra <= noise:
		v.outcome = "same cost"
	case other.Status == selection.Optimal || human.Cost(other.Bound-best.Cost) == human.Cost(v.extra):
		v.outcome = human.Cost(v.extra) + " dearer"
	case other.Bound > best.Cost+noise:
		v.outcome = human.Cost(other.Bound-best.Cost) + " to " + human.Cost(v.extra) + " dearer"
	default:
		v.outcome = "at most " + human.Cost(v.extra) + " dearer"
	}
	return v
}

// obstacle names the requirements in a conflict, which also holds the demand
// for the alternative itself.
func obstacle(conflict *selection.Conflict) string {
	var requirements []string
	for _, d := range conflict.Demands {
		if d.Kind != selection.Required && d.Kind != selection.Answer {
			requirements = append(requirements, d.Description)
		}
	}
	if requirements == nil {
		return "no placement of its inputs fits this query"
	}
	return strings.Join(requirements, "; ")
}
