package search

import (
	"context"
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
	unfolding *costshare.Unfolding
	// whole relaxes the unfolding itself. current is the same, or what reduced
	// costs have left of it, or nil if that is nothing.
	whole, current *costshare.Relaxation
	// solution is the problem's best so far.
	solution costshare.Solution
	plans    *improve.Search
	// misses counts the rounds of the plan search since it last found a better solution.
	misses             int
	triedWithoutBudget bool
}

func newRelaxed(ctx context.Context, p *part, u *costshare.Unfolding) *relaxed {
	r := &relaxed{part: p, unfolding: u, whole: u.Relax(ctx, p.pool, p.bytePrice), solution: costshare.NoSolution()}
	r.current, r.plans = r.whole, improve.New(u.Problem, p.pool)
	if p.plan != nil {
		r.solution = u.SolutionOf(p.plan)
	}
	r.raiseTo(r.whole.Bound())
	r.trace("first shares", slog.Int("items", u.Items()), slog.Int("size", u.Size()))
	return r
}

// What reduced costs leave is worth a copy if it is at most such a fraction. While
// the bound is still rising, it must be much less for a fresh start, and somewhat
// less for a restriction. After that a little less will do.
const (
	muchLess     = 0.5
	somewhatLess = 0.7
	littleLess   = 0.9
)

func (r *relaxed) raiseTo(bound float64) { r.raise(r.goal().Bound(bound)) }

// take turns a solution into a plan, if it is the best so far.
func (r *relaxed) take(ctx context.Context, s costshare.Solution) {
	if s.Cost < min(r.solution.Cost, r.best.Cost) {
		r.solution = s
		r.offer(r.planner.Repair(ctx, r.unfolding.Draft(s).Choice))
	}
}

// restrict drops from the current relaxation what reduced costs rule out, if
// that leaves at most a given fraction of it. It reports whether anything is left.
func (r *relaxed) restrict(fraction float64) bool {
	if r.current != nil && r.Off.Runs(reduce.ReducedCost) {
		if fixing := r.current.FixByReducedCost(r.goal().Most()); fixing.Left() <= fraction {
			r.current = r.current.Restrict(fixing, nil)
		}
	}
	if r.current == nil {
		r.raiseTo(infinity)
	}
	return r.current != nil
}

// shrunk returns the graph less the edges that reduced costs rule out, if that
// leaves at most a given fraction of them.
func (r *relaxed) shrunk(fraction float64) *rungraph.Graph {
	if !r.Off.Runs(reduce.ReducedCost) {
		return nil
	}
	rest := r.upTo(r.goal().Most())
	if rest == nil {
		r.raiseTo(infinity)
		return nil
	}
	if float64(len(rest.Edges)) > fraction*float64(len(r.g.Edges)) {
		return nil
	}
	r.trace("reduced costs", slog.Int("left", len(rest.Edges)))
	return rest
}

// upTo returns a subgraph with the best plan and every plan of at most a cost, or nil if there are none.
func (r *relaxed) upTo(most float64) *rungraph.Graph {
	dropped := r.unfolding.RuledOut(r.whole.FixByReducedCost(most))
	if r.plan != nil {
		for _, e := range r.g.EdgesTaken(r.plan) {
			dropped[e] = false
		}
	}
	return r.g.Without(dropped)
}

// inParts returns what reduced costs leave of the graph, if the reductions split
// that into parts of which none is most of it. One tree for several parts would
// multiply their branches.
func (r *relaxed) inParts(ctx context.Context) *rungraph.Graph {
	const mostOfIt = 0.8
	if r.g.Budgeted() || r.current.Problem().Items() <= fewItems {
		return nil
	}
	rest := r.shrunk(littleLess)
	if rest == nil {
		return nil
	}
	reduced := reduce.Graph(ctx, rest, r.Off, silent)
	if reduced != nil && float64(len(reduced.Split()[0].Edges)) > mostOfIt*float64(len(reduced.Edges)) {
		return nil
	}
	return rest
}
