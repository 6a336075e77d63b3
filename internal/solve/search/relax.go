package search

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// lenientRounds is how often the search may leave requirements out.
const lenientRounds = 3

// solveRelaxedFirst leaves out the budget and the latency bounds, and puts back
// those that the plan breaks. Most never bind, yet each weakens the reductions,
// and the budget ties all parts together.
func (s *solver) solveRelaxedFirst(ctx context.Context, g *rungraph.Graph) (Outcome, error) {
	timed := slices.ContainsFunc(g.Roots, func(r rungraph.Root) bool { return r.MaxLatency > 0 })
	if !timed && !g.Budgeted() || !s.Off.Runs(reduce.Relaxation) || s.Effort != Prove {
		return s.solveWithinBudget(ctx, g, nil, s.Progress)
	}
	roots, maxHeld := slices.Clone(g.Roots), math.Inf(1)
	for i := range roots {
		roots[i].MaxLatency = 0
	}
	// Until a plan has passed the check, only its bound holds.
	var reportBound func(Progress)
	if s.Progress != nil {
		reportBound = func(p Progress) {
			p.Cost = math.Inf(1)
			s.Progress(p)
		}
	}
	last, checker := unknown, rungraph.NewChecker(g)
	for round := 0; round < lenientRounds && ctx.Err() == nil; round++ {
		o, err := s.solveWithinBudget(ctx, g.WithRoots(slices.Clone(roots), maxHeld), last.Edges, reportBound)
		if o.Bound = max(o.Bound, last.Bound); err != nil || !o.Found() {
			return o, err
		}
		c := g.ChoiceOf(o.Edges)
		if checker.Valid(c) {
			return o, nil
		}
		for i := range roots {
			if r := &g.Roots[i]; !checker.Root(r, c).Valid {
				roots[i].MaxLatency = r.MaxLatency
			}
		}
		if !g.WithinBudget(g.Held(c)) {
			maxHeld = g.MaxHeld
		}
		last = o
	}
	o, err := s.solveWithinBudget(ctx, g, last.Edges, s.Progress)
	o.Bound = max(o.Bound, last.Bound)
	return o, err
}
