package search

import (
	"context"
	"log/slog"
	"math"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Shares are refined in stages, each half as long as all before it.
const (
	firstPasses = 15
	lastPasses  = 320
)

// What a stage added to the bound, as a part of the gap that is left, decides what comes next.
const (
	// Under slowRise, a better plan may do more for the gap than better shares.
	slowRise = 0.3
	// Under stalledRise, branching will.
	stalledRise = 0.05
)

// boundAndShrink refines the shares, and rounds them to plans, until better
// shares would not help. If much of the graph can be ruled out before then, it
// returns the rest, which often falls into parts. It also stops, once, if the
// budget seems not to bind.
func (r *relaxed) boundAndShrink(ctx context.Context) *rungraph.Graph {
	bound, lastRise := r.relaxation.Bound(), 0.0
	for passes := 0; !r.done(ctx); {
		length := max(passes/2, firstPasses)
		passes += length
		s := r.runStage(ctx, length)
		rise := min(math.Abs(s.bound-bound)+s.drift, s.room)
		// Rises shrink about geometrically.
		nextRise := rise
		if rise < lastRise {
			nextRise *= rise / lastRise
		}
		bound, lastRise = s.bound, rise
		r.trace("cost shares", slog.Int("passes", passes), slog.Int("size", r.unfolding.Size()))
		if r.budgetLooksSlack() {
			return nil
		}
		rest := r.shrink(ctx)
		planLags := nextRise < slowRise*r.gapAbove(bound) && r.misses == 0 && !r.defendsStart()
		if rest == nil && planLags && !r.done(ctx) && r.searchesPlans(r.relaxation) && r.improve(ctx, r.relaxation) {
			rest = r.shrink(ctx)
		}
		// A poor plan makes any rise look small, so only so much of the gap counts.
		const mostGap = 0.2
		if rest != nil || rise <= stalledRise*min(r.gapAbove(bound), mostGap*math.Abs(bound)) || passes >= lastPasses {
			return rest
		}
	}
	return nil
}

func (r *relaxed) gapAbove(bound float64) float64 { return min(r.toBeat(), r.ceiling) - bound }

// stage is the state of the shares after some passes.
type stage struct {
	bound float64
	// room is about how much higher any shares could take the bound. drift is the
	// part of that which is due to a price of bytes that is still moving.
	room, drift float64
}

// runStage refines the shares, and rounds them to plans.
func (r *relaxed) runStage(ctx context.Context, passes int) stage {
	moving := true
	// A search that need not close the gap may be over after a few passes.
	const passesPerLook = 3
	for ; (r.Gap > 0 || r.cutoff < r.best.Cost) && passes > passesPerLook && moving; passes -= passesPerLook {
		moving = r.relaxation.Refine(ctx, passesPerLook)
		if r.raiseTo(r.relaxation.Bound()); r.done(ctx) {
			return stage{}
		}
	}
	moving = moving && r.relaxation.Refine(ctx, passes-1)
	lastPrice := r.relaxation.BytePrice()
	moving = moving && r.relaxation.Refine(ctx, 1)
	s := stage{bound: r.relaxation.Bound()}
	r.bytePrice = r.relaxation.BytePrice()
	if r.g.Budgeted() {
		s.drift = math.Abs(r.bytePrice-lastPrice) * r.g.MaxHeld
	}
	if moving {
		s.room = math.Abs(r.relaxation.Estimate()-s.bound) + s.drift
	}
	if r.raiseTo(s.bound); !r.done(ctx) {
		r.take(ctx, r.relaxation.RoundTrees(r.toBeat()))
	}
	if !r.done(ctx) {
		r.take(ctx, r.relaxation.RoundGreedily())
	}
	return s
}

// shrink drops what reduced costs rule out. It returns the rest of the graph if
// that is worth a fresh start, which it is not while a budget keeps it in one piece.
func (r *relaxed) shrink(ctx context.Context) *rungraph.Graph {
	if r.g.Budgeted() {
		return r.shrunk(ctx, 0)
	}
	return r.shrunk(ctx, muchLess)
}
