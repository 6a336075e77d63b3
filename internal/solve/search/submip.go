package search

import (
	"context"

	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/model"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// HiGHS gets a graph of one edge for this much work of the tree. Its time cannot
// be rationed by counting, so it must get no model on which it would take far longer
// than the tree has. It seldom beats the tree, unless the shares leave out
// something that matters.
const (
	workPerEdge          = 1_000_000
	workPerEdgeIfInexact = 5_000
	// workPerNode likewise bounds its own tree.
	workPerNode = 500_000
)

// besideHiGHS runs the built-in search for a turn, and a sub-MIP at the same
// time. Neither sees what the other finds until both have ended, and HiGHS is
// ignored if the built-in search has settled the part, so timing decides nothing.
func (r *relaxed) besideHiGHS(ctx context.Context, work int, builtin func()) error {
	core, most := r.core(work)
	if core == nil || r.library() == nil {
		builtin()
		return nil
	}
	sub := r.newPart(ctx, core, brief{hint: r.best.Edges, cutoff: infinity, depth: r.depth + 1}, func(_, _ float64) {})
	subCtx, stop := context.WithCancel(ctx)
	defer stop()
	var err error
	r.pool.Both(func() {
		builtin()
		if r.done(ctx) {
			stop()
		}
	}, func() {
		err = sub.solveMIP(subCtx, model.Tuned, mipOptions{warm: true, maxNodes: work / workPerNode})
	})
	if ctx.Err() == nil && r.done(ctx) {
		return nil
	}
	if sub.best.Cost < r.best.Cost {
		r.offer(r.g.ChoiceOf(sub.best.Edges))
	}
	if r.best.Cost < r.solution.Cost {
		r.solution = r.unfolding.SolutionOf(r.plan)
	}
	r.boundTheRest(min(sub.best.Bound, most))
	return err
}

// core returns the largest graph that HiGHS may have, of the best plan and all
// plans up to some cost, or nil if that is too few of them.
func (r *relaxed) core(work int) (core *rungraph.Graph, most float64) {
	// Below this, even a model of a few edges would take HiGHS longer.
	const leastWork = 20_000_000
	if !r.UseHiGHS || r.plan == nil || work < leastWork {
		return nil, 0
	}
	edges := work / workPerEdge
	if !gap.Closed(r.best.Cost, r.solution.Cost) {
		edges = work / workPerEdgeIfInexact
	}
	if edges < len(r.g.Roots) {
		return nil, 0
	}
	bound := r.relaxation.Bound()
	for _, part := range []float64{1, 1.0 / 4, 1.0 / 16} {
		most = bound + part*(r.toBeat()-bound)
		dropped := r.ruledOut(r.relaxation.FixByReducedCost(most))
		if left, _ := r.g.EdgesLeft(dropped); left <= edges {
			return r.g.Without(dropped), most
		}
	}
	return nil, 0
}
