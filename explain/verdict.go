package explain

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// Verdict says why the plan passes over an alternative. It compares whole plans,
// so it includes what other queries gain or lose.
type Verdict struct {
	Outcome Outcome
	// Extra is what the best plan found with the alternative costs more, and +Inf if
	// none was found. No plan with it costs less than AtLeast more. Either is
	// negative only if the explained plan is not optimal.
	Extra, AtLeast float64
	// Reason names the requirements that rule the alternative out, or says why it
	// is not settled.
	Reason string
}

// Outcome says how much is known of an alternative.
type Outcome uint8

const (
	// NotSettled means that the search was stopped with no useful bound.
	NotSettled Outcome = iota
	// Priced means that the alternative costs Extra more, or is no dearer.
	Priced
	// Dearer means that it costs more, by between AtLeast and Extra.
	Dearer
	// RuledOut means that no plan can use it.
	RuledOut
)

func noPlan(outcome Outcome, reason string) Verdict {
	v := Verdict{Outcome: outcome, Extra: math.Inf(1), Reason: reason}
	if outcome == RuledOut {
		v.AtLeast = v.Extra
	}
	return v
}

// String gives the outcome in a few words, as in "0.4 dearer".
func (v Verdict) String() string {
	extra := human.Cost(math.Abs(v.Extra))
	switch {
	case v.Outcome == NotSettled:
		return "not settled"
	case v.Outcome == RuledOut:
		return "ruled out"
	case v.Extra < 0:
		return extra + " cheaper"
	case v.Extra == 0:
		return "same cost"
	case v.Outcome == Priced || human.Cost(v.AtLeast) == extra:
		return extra + " dearer"
	default:
		return human.Cost(v.AtLeast) + " to " + extra + " dearer"
	}
}

// unmet names a requirement that a candidate fails on its own, with no need to solve.
func unmet(m *memo.Memo, id memo.CandidateID, p position, query memo.QueryID) string {
	c, q := m.Candidate(id), m.Query(query)
	bound, bounded := q.LatencyBound()
	context, _ := m.ProducerContext(p.reader, id)
	awaited := c.Placement.Timing == memo.QueryTime && !context.Refresh
	forbidden := slices.IndexFunc(c.Inputs, func(in memo.Input) bool { return isForbidden(m, in.Group) })
	switch approximate := len(c.Guarantees) > 0; {
	case approximate && q.Accuracy.Metric == memo.Exact:
		return "it approximates, and the query has no accuracy target"
	case approximate && q.Accuracy.Capacity(c.Guarantees) == 0:
		return "it misses the accuracy target of " + human.Accuracy(q.Accuracy)
	case !c.Properties.Satisfies(p.need):
		return "its reader needs " + p.need.String()
	case !p.reader.Schedule.Aligned(c.Alignment):
		return "it needs an interval, phase and step that are multiples of " + duration(c.Alignment)
	case bounded && awaited && c.Latency > bound:
		return fmt.Sprintf("it takes %s, over max_latency %s", duration(c.Latency), duration(bound))
	case c.Readers.Only != nil && !slices.Contains(c.Readers.Only, query):
		return "only other queries may read it"
	case forbidden >= 0:
		return "it reads " + m.Group(c.Inputs[forbidden].Group).Name + ", which is forbidden"
	default:
		return ""
	}
}

func isForbidden(m *memo.Memo, g memo.GroupID) bool {
	return !slices.ContainsFunc(m.Members(g), func(id memo.CandidateID) bool { return !m.Candidate(id).Readers.AdmitsNone() })
}

func duration(d time.Duration) string { return human.Duration(d.Seconds()) }

// judge claims no more about an alternative than the search with it has proved.
func judge(best, other selection.Result, err error) (Verdict, error) {
	switch {
	case other.Status == selection.Infeasible:
		return noPlan(RuledOut, obstacle(other.Conflict)), nil
	case errors.Is(err, selection.ErrNoPlanFound):
		return noPlan(NotSettled, "no plan with it was found, though one may exist"), nil
	case err != nil:
		return Verdict{}, err
	}
	v := Verdict{Outcome: Priced, Extra: over(best.Cost, other.Cost), AtLeast: over(best.Cost, other.Bound)}
	switch {
	case v.Extra < 0:
		v.Reason = "the explained plan is not optimal"
	case v.Extra == 0 || other.Status == selection.Optimal:
	case v.AtLeast > 0:
		v.Outcome = Dearer
	default:
		v.Outcome, v.Reason = NotSettled, "the search stopped before it could tell whether this is dearer"
	}
	return v, nil
}

// over returns by how much a cost exceeds a base, less rounding noise.
func over(base, cost float64) float64 {
	if math.Abs(cost-base) <= 1e-9*base {
		return 0
	}
	return cost - base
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
