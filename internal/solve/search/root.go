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

// boundAndShrink refines the shares, and rounds them to plans, until better
// shares would not help. If much of the graph can be ruled out before then, it
// returns the rest, which often falls into parts. It also stops, once, if the
// budget seems not to bind.
func (r *relaxed) boundAndShrink(ctx context.Context) *rungraph.Graph {
	last := stage{bound: r.relaxation.Bound()}
	for passes := 0; passes < lastPasses && !r.done(ctx); {
		length := max(passes/2, firstPasses)
		passes += length
		now := r.runStage(ctx, length, last)
		r.trace("cost shares", slog.Int("passes", passes), slog.Int("size", r.unfolding.Size()))
		if !r.done(ctx) && r.bytePriceLags(now) {
			last = r.restartAtHighBytePrice(ctx)
			continue
		}
		if r.budgetLooksSlack() {
			return nil
		}
		if rest := r.pruneForFreshStart(ctx, now); rest != nil {
			return rest
		}
		if r.planLags(ctx, now) && r.improve(ctx, r.relaxation) {
			if rest := r.pruneForFreshStart(ctx, now); rest != nil {
				return rest
			}
		}
		if r.stalled(now) {
			return nil
		}
		last = now
	}
	return nil
}

// stage is the state of the shares after some passes.
type stage struct {
	bound float64
	// rise is what the stage added to the bound, or less if there is not that much
	// left to add. nextRise is a guess at what the next will add.
	rise, nextRise float64
}

func (r *relaxed) gapAbove(s stage) float64 { return min(r.toBeat(), r.ceiling) - s.bound }

// planLags reports whether a better plan may do more for the gap than better shares.
func (r *relaxed) planLags(ctx context.Context, s stage) bool {
	mayPay := r.misses == 0 && !r.defendsStart() && r.searchesPlans(r.relaxation)
	return mayPay && !r.risesFast(s) && !r.done(ctx)
}

// risesFast reports whether the next stage is likely to close much of the gap.
func (r *relaxed) risesFast(s stage) bool {
	const muchOfIt = 0.3
	return s.nextRise >= muchOfIt*r.gapAbove(s)
}

// stalled reports whether branching will do more for the gap than better shares.
func (r *relaxed) stalled(s stage) bool {
	// A poor plan makes any rise look small, so only so much of the gap counts.
	const stalledRise, mostGap = 0.05, 0.2
	return s.rise <= stalledRise*min(r.gapAbove(s), mostGap*math.Abs(s.bound))
}

// runStage refines the shares, and rounds them to plans.
func (r *relaxed) runStage(ctx context.Context, passes int, last stage) stage {
	moving := r.refine(ctx, passes-1)
	if r.done(ctx) {
		return last
	}
	// One more pass shows how far the price of a byte still moves the bound.
	drift, priceBefore := 0.0, r.relaxation.BytePrice()
	moving = moving && r.relaxation.Refine(ctx, 1)
	r.bytePrice = r.relaxation.BytePrice()
	if r.g.Budgeted() {
		drift = math.Abs(r.bytePrice-priceBefore) * r.g.MaxHeld
	}
	now := stage{bound: r.relaxation.Bound()}
	if moving {
		now.rise = drift + min(math.Abs(now.bound-last.bound), math.Abs(r.relaxation.Estimate()-now.bound))
	}
	// Rises shrink about geometrically.
	now.nextRise = now.rise
	if now.rise < last.rise {
		now.nextRise *= now.rise / last.rise
	}
	r.boundTheRest(now.bound)
	if !r.done(ctx) {
		r.take(ctx, r.relaxation.RoundTrees(r.toBeat()))
	}
	if !r.done(ctx) {
		r.take(ctx, r.relaxation.RoundGreedily())
	}
	return now
}

// refine runs some passes, and reports whether the shares are still moving. A
// search that need not close the gap may be over after a few, so it looks in between.
func (r *relaxed) refine(ctx context.Context, passes int) bool {
	const passesPerLook = 3
	for mayEndEarly := r.Gap > 0 || r.cutoff < r.best.Cost; mayEndEarly && passes > passesPerLook; passes -= passesPerLook {
		moving := r.relaxation.Refine(ctx, passesPerLook)
		r.boundTheRest(r.relaxation.Bound())
		if !moving || r.done(ctx) {
			return false
		}
	}
	return r.relaxation.Refine(ctx, passes)
}

// pruneForFreshStart drops what reduced costs rule out. It returns the rest of the
// graph if that is worth a fresh start: if it is much less, at once or after the
// reductions, or falls into parts. A budget would keep it in one piece.
func (r *relaxed) pruneForFreshStart(ctx context.Context, now stage) *rungraph.Graph {
	if r.g.Budgeted() {
		r.prune(ctx)
		return nil
	}
	// A trial of the reductions costs several passes, and the next stage would outdate it.
	most := littleLess * r.leftAtLastLook
	if r.risesFast(now) {
		most = min(most, muchLess)
	}
	rest := r.pruneGraph(ctx, most)
	if rest == nil {
		return nil
	}
	r.leftAtLastLook = float64(len(rest.Edges)) / float64(len(r.g.Edges))
	if r.leftAtLastLook <= muchLess {
		return rest
	}
	return r.inParts(ctx, rest, muchLess*float64(len(r.g.Edges)))
}
