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
