package search

import (
	"context"
	"log/slog"
	"math"

	"github.com/planselect/planselect/internal/solve/costshare"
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
}

func newRelaxed(ctx context.Context, p *part, u *costshare.Unfolding) *relaxed {
	r := &relaxed{part: p, unfolding: u, whole: u.Relax(ctx, p.pool, p.bytePrice), solution: costshare.NoSolution()}
	r.current = r.whole
	if p.plan != nil {
		r.solution = u.SolutionOf(p.plan)
	}
	r.raiseTo(r.whole.Bound())
	r.trace("first shares", slog.Int("items", u.Items()), slog.Int("size", u.Size()))
	return r
}

// What is left of a graph is searched afresh if it is at most this fraction of
// it: much less while the bound is still rising, a little less once it is not.
const (
	muchLess   = 0.5
	littleLess = 0.9
)

// Shares are refined in stages, each half as long as all before it.
const (
	firstPasses = 15
	lastPasses  = 320
)

// boundAndShrink refines the shares, and rounds them to plans, until better
// shares would not help. If much of the graph can be ruled out before then, it
// returns the rest, which often falls into parts.
func (r *relaxed) boundAndShrink(ctx context.Context) *rungraph.Graph {
	for passes, settled := 0, false; !settled && !r.done(ctx); {
		stage := max(passes/2, firstPasses)
		passes += stage
		settled = r.refine(ctx, stage) || passes >= lastPasses
		r.trace("cost shares", slog.Int("passes", passes), slog.Int("size", r.current.Problem().Size()))
		switch {
		case r.done(ctx):
		case r.g.Budgeted():
			// A budget keeps the graph in one piece, so a fresh start would gain nothing.
			settled = !r.restrict() || settled
		default:
			if rest := r.shrunk(muchLess); rest != nil {
				return rest
			}
		}
	}
	return nil
}

// refine runs one stage, and reports whether the shares have settled.
func (r *relaxed) refine(ctx context.Context, passes int) bool {
	moving := r.current.Refine(ctx, passes-1)
	lastPrice := r.current.BytePrice()
	moving = moving && r.current.Refine(ctx, 1)
	bound := r.current.Bound()
	r.raiseTo(bound)
	r.bytePrice = r.current.BytePrice()
	if !r.done(ctx) {
		r.take(ctx, r.current.RoundTrees(r.toBeat()))
	}
	if !r.done(ctx) {
		r.take(ctx, r.current.RoundGreedily())
	}
	// If most of the gap lies above the relaxation, better shares cannot close it.
	unsettled := math.Abs(r.current.Estimate() - bound)
	if r.g.Budgeted() {
		unsettled += float64(passes) * math.Abs(r.bytePrice-lastPrice) * r.g.MaxHeld
	}
	return !moving || unsettled < min(min(r.toBeat(), r.ceiling)-bound, bound/settledPart)/10
}

const settledPart = 20.0

func (r *relaxed) raiseTo(bound float64) { r.raise(r.goal().Bound(bound)) }

// take turns a solution into a plan, if it is the best so far.
func (r *relaxed) take(ctx context.Context, s costshare.Solution) {
	if s.Cost < min(r.solution.Cost, r.best.Cost) {
		r.solution = s
		r.offer(r.planner.Repair(ctx, r.unfolding.Draft(s).Choice))
	}
}

// restrict drops from the current relaxation what reduced costs rule out, and
// reports whether anything is left.
func (r *relaxed) restrict() bool {
	if r.current != nil && r.Off.Runs(reduce.ReducedCost) {
		r.current = r.current.Restrict(r.current.FixByReducedCost(r.goal().Most()), nil)
	}
	if r.current == nil {
		r.raiseTo(infinity)
	}
	return r.current != nil
}

// shrunk returns the graph less the edges that reduced costs rule out, if that
// leaves at most a given fraction of them. It keeps the best plan's.
func (r *relaxed) shrunk(fraction float64) *rungraph.Graph {
	if !r.Off.Runs(reduce.ReducedCost) {
		return nil
	}
	g := r.g
	dropped := r.unfolding.RuledOut(r.whole.FixByReducedCost(r.goal().Most()))
	if r.plan != nil {
		for _, e := range g.EdgesTaken(r.plan) {
			dropped[e] = false
		}
	}
	rest := g.Without(dropped)
	if rest == nil {
		r.raiseTo(infinity)
		return nil
	}
	if float64(len(rest.Edges)) > fraction*float64(len(g.Edges)) {
		return nil
	}
	r.trace("reduced costs", slog.Int("left", len(rest.Edges)))
	return rest
}
