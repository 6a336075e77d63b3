package search

import (
	"context"
	"log/slog"

	"github.com/planselect/planselect/internal/solve/branch"
	"github.com/planselect/planselect/internal/solve/improve"
	"github.com/planselect/planselect/internal/solve/reduce"
)

// searchPlans runs rounds of the plan search for as long as they pay.
func (r *relaxed) searchPlans(ctx context.Context, plans *improve.Search) {
	for misses := 0; misses < firstMisses && !r.done(ctx) && r.Off.Runs(reduce.PlanSearch); {
		if misses++; r.improve(ctx, plans) {
			misses = 0
		}
	}
}

const firstMisses = 1

// improve runs one round of the plan search, and reports whether it found a better solution.
func (r *relaxed) improve(ctx context.Context, plans *improve.Search) bool {
	before := r.solution.Cost
	r.take(ctx, plans.Round(ctx, r.current, r.solution, r.goal()))
	if r.solution.Cost < before {
		r.trace("plan search", slog.Int("work", plans.Work), slog.String("by", plans.Last))
	}
	return r.solution.Cost < before
}

// branchOnItems solves the problem by branch and bound, with the plan search beside it.
func (r *relaxed) branchOnItems(ctx context.Context, plans *improve.Search) error {
	if !r.Off.Runs(reduce.Branching) || !r.restrict() {
		return nil
	}
	tree := branch.New(r.current, r.best.Bound, r.goal(), r.pool)
	tree.Beat(r.solution.Cost)
	r.trace("tree", slog.Int("size", r.current.Problem().Size()), slog.Int("items", r.current.Problem().Items()))
	workBefore := plans.Work
	for logged := 1; !tree.Done() && !r.done(ctx); {
		if r.Off.Runs(reduce.PlanSearch) && float64(plans.Work-workBefore) < planShare*float64(tree.Work) {
			r.improve(ctx, plans)
			tree.Beat(r.solution.Cost)
		} else {
			tree.Grow(ctx)
			r.take(ctx, tree.Best())
		}
		r.raise(tree.Bound())
		if tree.Nodes >= 2*logged || tree.Done() || r.done(ctx) {
			logged = tree.Nodes
			r.trace("branching", slog.Int("nodes", tree.Nodes), slog.Int("open", tree.Open()), slog.Int("work", tree.Work))
		}
	}
	r.raise(tree.Bound())
	return nil
}

const planShare = 0.3
