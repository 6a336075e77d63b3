package search

import (
	"context"
	"errors"
	"log/slog"

	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/improve"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// relaxed is the search of a part through the problem that cost shares solve,
// which leaves some requirements out. Its bounds hold for the part, and its
// solutions become plans after a check and perhaps a repair.
type relaxed struct {
	*part
	unfolding  *costshare.Unfolding
	relaxation *costshare.Relaxation
	// solution is the problem's best so far.
	solution costshare.Solution
	plans    *improve.Search
	// misses counts the rounds of the plan search since it last found a better solution.
	misses int
	// Each of these remedies for a budget is tried once.
	triedWithoutBudget, restarted bool
	// leftAtLastLook is the fraction of the graph that was left when it was last found to be in one piece.
	leftAtLastLook float64
	// fixed is set once solutions within the gap of the best may have been ruled out.
	fixed bool
}

// relax returns nil if ctx ends first, or if that shows that there is no plan.
func (p *part) relax(ctx context.Context) *relaxed {
	u, err := costshare.Unfold(ctx, p.g)
	if errors.Is(err, costshare.ErrNoTree) {
		p.raise(infinity)
	}
	if err != nil {
		return nil
	}
	p.measureCosts()
	r := &relaxed{part: p, unfolding: u, relaxation: u.Relax(ctx, p.pool, p.bytePrice), solution: costshare.NoSolution(), leftAtLastLook: 1}
	r.plans = improve.New(u.Problem, p.pool)
	if p.plan != nil {
		r.solution = u.SolutionOf(p.plan)
	}
	r.boundTheRest(r.relaxation.Bound())
	// The greedy plan opens nothing that pays only if many read it, and so can cost
	// many times the optimum. Even the first shares see most of that.
	const farOver = 2
	if !r.done(ctx) && r.toBeat() > farOver*r.best.Bound {
		r.take(ctx, r.relaxation.RoundGreedily())
	}
	r.trace("first shares", slog.Int("items", u.Items()), slog.Int("size", u.Size()))
	return r
}

// What is left of a graph is searched afresh if it is at most this fraction of
// it: much less if it is in one piece and its bound is still rising, or else a little less.
const (
	muchLess   = 0.5
	littleLess = 0.9
)

// boundTheRest takes a bound on the solutions that have not been ruled out, and raises
// the part's, which is on all plans. Those that were ruled out cost at least what
// the goal allows, so the part's bound is the lesser of the two.
func (r *relaxed) boundTheRest(bound float64) {
	goal := r.goal()
	if !r.fixed {
		goal.Gap = 0
	}
	r.raise(goal.Bound(bound))
}

// fix finds what reduced costs rule out, of the solutions that are still of interest.
func (r *relaxed) fix() *costshare.Fixing {
	r.fixed = true
	return r.relaxation.FixByReducedCost(r.goal().Most())
}

// take turns a solution into a plan, if it is the best so far.
func (r *relaxed) take(ctx context.Context, s costshare.Solution) {
	if s.Cost < min(r.solution.Cost, r.best.Cost) {
		r.solution = s
		r.offer(r.planner.Repair(ctx, r.unfolding.Draft(s).Choice))
	}
}

// prune drops from the problem what reduced costs rule out.
func (r *relaxed) prune(ctx context.Context) (pruned bool) {
	if r.done(ctx) || !r.Off.Runs(reduce.ReducedCost) {
		return false
	}
	r.unfolding.Prune(r.fix())
	return true
}

// pruneGraph prunes, and returns what is left of the graph, if that is at most a
// given fraction of it.
func (r *relaxed) pruneGraph(ctx context.Context, fraction float64) *rungraph.Graph {
	if !r.prune(ctx) {
		return nil
	}
	dropped := r.ruledOut(nil)
	left, possible := r.g.EdgesLeft(dropped)
	if !possible {
		r.boundTheRest(infinity)
	}
	if !possible || float64(left) > fraction*float64(len(r.g.Edges)) {
		return nil
	}
	r.trace("reduced costs", slog.Int("left", left))
	return r.g.Without(dropped)
}

// ruledOut marks the edges that pruning and a fixing, which may be nil, rule
// out. It spares those of the best plan, so that a fresh start has that plan.
func (r *relaxed) ruledOut(f *costshare.Fixing) []bool {
	dropped := r.unfolding.RuledOut(f)
	if r.plan != nil {
		for _, e := range r.g.EdgesTaken(r.plan) {
			dropped[e] = false
		}
	}
	return dropped
}
