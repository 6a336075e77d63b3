package selection

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
)

// nearest returns the least value of one demand at which an infeasible graph
// has a plan, or 0 if there is none or the demand has no value.
func (d *diagnosis) nearest(ctx context.Context, g *rungraph.Graph, demand Demand) float64 {
	i := slices.IndexFunc(g.Roots, func(r rungraph.Root) bool { return r.Query == demand.Query })
	withRoot := func(edit func(*rungraph.Root)) *rungraph.Graph {
		roots := slices.Clone(g.Roots)
		edit(&roots[i])
		return g.WithRoots(roots, g.MaxHeld)
	}
	switch demand.Kind {
	case MaxLatency:
		nanoseconds := least(float64(g.Roots[i].MaxLatency), float64(memo.MaxDuration), func(limit float64) (float64, bool) {
			c, _ := d.try(ctx, withRoot(func(r *rungraph.Root) { r.MaxLatency = time.Duration(limit) }))
			if c == nil {
				return 0, false
			}
			return float64(rungraph.NewChecker(g).Root(&g.Roots[i], c).Latency), true
		})
		return nanoseconds / float64(time.Second)
	case HeldBytes:
		return least(g.MaxHeld, math.Inf(1), func(limit float64) (float64, bool) {
			c, _ := d.try(ctx, g.WithRoots(g.Roots, limit))
			if c == nil {
				return 0, false
			}
			return g.Held(c), true
		})
	case Accuracy:
		return least(g.Roots[i].Accuracy.Epsilon, maxEpsilon, func(epsilon float64) (float64, bool) {
			epsilon = shortened(epsilon)
			c, _ := d.try(ctx, withRoot(func(r *rungraph.Root) { r.Accuracy.Epsilon = epsilon }))
			return epsilon, c != nil
		})
	default:
		return 0
	}
}

const maxEpsilon = 1e15

// least searches between a limit that fails and one that may work. try returns
// what a plan within a limit really takes, which is often the answer already.
func least(fails, most float64, try func(limit float64) (float64, bool)) float64 {
	const precision = 1e-7
	works, ok := try(most)
	if !ok {
		return 0
	}
	for step := 0; step < 200 && works > fails*(1+precision); step++ {
		limit := works * (1 - precision)
		if step%2 == 1 {
			limit = math.Sqrt(max(fails, works*1e-12) * works)
		}
		if takes, ok := try(limit); !ok {
			fails = limit
		} else if takes < works {
			works = takes
		} else if step%2 == 1 {
			break // no shorter number lies between the two
		}
	}
	return works
}

// shortened rounds to three significant digits, for a person to type.
func shortened(v float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
	return short
}

// roundedUp keeps three significant digits, and so still works as a bound.
func roundedUp(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return (d + unit - 1).Truncate(unit)
}

func describe(m *memo.Memo, d Demand, alone bool) string {
	withOthers := " with the other demands"
	if alone {
		withOthers = ""
	}
	var candidate string
	if d.Candidate >= 0 {
		c := m.Candidate(d.Candidate)
		candidate = fmt.Sprintf("%q of group %q", c.Op, m.Group(c.Group).Name)
	}
	switch d.Kind {
	case Readers:
		return "the constraint on the readers of " + candidate
	case HeldBytes:
		if d.Nearest > 0 {
			return fmt.Sprintf("the smallest plan%s holds %.0f bytes, over max_held_bytes %.0f", withOthers, math.Ceil(d.Nearest), m.MaxHeldBytes())
		}
		return fmt.Sprintf("max_held_bytes is %.0f", m.MaxHeldBytes())
	}
	q := m.Query(d.Query)
	var text string
	switch {
	case d.Kind == Required:
		text = "must use " + candidate
	case d.Kind == MaxLatency && d.Nearest > 0:
		fastest := roundedUp(time.Duration(math.Round(d.Nearest * float64(time.Second))))
		text = fmt.Sprintf("the fastest plan%s takes %v, over max_latency %v", withOthers, fastest, q.MaxLatency)
	case d.Kind == MaxLatency:
		text = fmt.Sprintf("max_latency is %v", q.MaxLatency)
	case d.Kind == Accuracy && d.Nearest > 0:
		text = fmt.Sprintf("the most accurate plan%s needs epsilon %v, over the target %v", withOthers, d.Nearest, q.Accuracy.Epsilon)
	case d.Kind == Accuracy:
		text = fmt.Sprintf("no plan%s is within epsilon %v at delta %v", withOthers, q.Accuracy.Epsilon, q.Accuracy.Delta)
	case q.Accuracy.Metric == memo.Exact:
		text = "must be answered, with no error"
	default:
		text = fmt.Sprintf("must be answered, with %v error at most", q.Accuracy.Metric)
	}
	return fmt.Sprintf("query %q: %s", q.Name, text)
}
