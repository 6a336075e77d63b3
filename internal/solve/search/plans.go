package search

import (
	"context"
	"log/slog"

	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/reduce"
)

// improve runs one round of the plan search, and reports whether it found a better solution.
func (r *relaxed) improve(ctx context.Context, within *costshare.Relaxation) bool {
	before := r.solution.Cost
	r.take(ctx, r.plans.Round(ctx, within, r.solution, r.goal()))
	if r.solution.Cost == before {
		r.misses++
		return false
	}
	r.misses = 0
	r.trace("plan search", slog.String("by", r.plans.Finder))
	return true
}

// fewItems is the number of items up to which branching finds the best plan
// sooner than the plan search would.
const fewItems = 24

func (r *relaxed) searchesPlans(within *costshare.Relaxation) bool {
	return r.Off.Runs(reduce.PlanSearch) && within.Problem().Items() > fewItems
}

// defendsStart reports whether the caller gave a plan, asked only for a clearly
// better one, and none has turned up. The work then goes to the bound.
func (r *relaxed) defendsStart() bool { return r.Start != nil && r.cutoff < r.best.Cost }

// The plan search gets this part of the tree's work: most after a success, and
// less with each round that finds nothing.
const (
	mostForPlans  = 0.6
	leastForPlans = 0.1
)

func (r *relaxed) partForPlans() float64 {
	if r.defendsStart() {
		return leastForPlans
	}
	return max(mostForPlans/float64(1+r.misses), leastForPlans)
}
