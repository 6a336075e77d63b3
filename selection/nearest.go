package selection

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/search"
	"github.com/planselect/planselect/memo"
)

// scope says which queries a nearest value holds for.
type scope uint8

const (
	conflictOnly scope = iota
	// wholeMemo is for a value that the queries outside the conflict have raised.
	wholeMemo
)

func (s scope) words(alone bool) string {
	switch {
	case s == wholeMemo:
		return " for all queries"
	case alone:
		return ""
	}
	return " with the other demands"
}

// nearest returns the least value of one demand at which the whole memo has a
// plan. If there is none, it returns the least at which the conflict's own graph
// has, or else 0.
func (d *diagnosis) nearest(ctx context.Context, conflict *rungraph.Graph, demand Demand) (float64, scope) {
	own := d.least(ctx, conflict, demand, 0)
	if own == 0 {
		return 0, conflictOnly
	}
	if whole := d.least(ctx, d.g, demand, own); whole > own {
		return whole, wholeMemo
	}
	return own, conflictOnly
}

// least returns the least value of a demand at which an infeasible graph has a
// plan, or 0 if there is none or the demand has no value. If the answer is known
// to be at least some positive value, that is tried first.
func (d *diagnosis) least(ctx context.Context, g *rungraph.Graph, demand Demand, atLeast float64) float64 {
	i := slices.IndexFunc(g.Roots, func(r rungraph.Root) bool { return r.Query == demand.Query })
	planWith := func(edit func(*rungraph.Root)) rungraph.Choice {
		roots := slices.Clone(g.Roots)
		edit(&roots[i])
		c, _ := d.try(ctx, g.WithRoots(roots, g.MaxHeld))
		return c
	}
	switch demand.Kind {
	case MaxLatency:
		const perSecond = float64(time.Second)
		tryLatency := func(limit float64) (float64, bool) {
			c := planWith(func(r *rungraph.Root) { r.MaxLatency = time.Duration(limit) })
			if c == nil {
				return 0, false
			}
			return float64(rungraph.NewChecker(g).Root(&g.Roots[i], c).Latency), true
		}
		// The graph states a bound of zero as one of 1ns, on a root that takes 1ns.
		own, guess := float64(g.Nodes[g.Roots[i].Node].Latency), 0.0
		if atLeast > 0 {
			guess = math.Round(atLeast*perSecond) + own
		}
		return max(bisect(float64(g.Roots[i].MaxLatency), guess, float64(memo.MaxDuration), tryLatency)-own, 0) / perSecond
	case Accuracy:
		return bisect(g.Roots[i].Accuracy.Epsilon, atLeast, maxEpsilon, func(epsilon float64) (float64, bool) {
			epsilon = shortened(epsilon)
			return epsilon, planWith(func(r *rungraph.Root) { r.Accuracy.Epsilon = epsilon }) != nil
		})
	case HeldBytes:
		o := d.options
		o.Effort = search.Prove
		if smallest, err := search.Solve(ctx, g.PricedByBytes(), o); err == nil && smallest.Found() {
			return smallest.Cost
		}
	}
	return 0
}

const maxEpsilon = 1e15

// bisect searches between a limit that fails and one that may work, starting
// with a guess if that is positive. try returns what a plan within a limit really
// takes, which is often the answer already.
func bisect(fails, guess, most float64, try func(limit float64) (float64, bool)) float64 {
	const precision = 1e-7
	if guess > 0 {
		if _, ok := try(guess); ok {
			return guess
		}
		fails = guess
	}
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
