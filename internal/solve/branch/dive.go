package branch

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/planselect/planselect/internal/solve/costshare"
)

// Probe is the outcome of a search that need not finish.
type Probe struct {
	Best costshare.Solution
	Work int
	// Exhaustive is set if the rulings allow no solution better than the best.
	Exhaustive bool
}

// Dive looks for a solution that meets a goal under some rulings. It buys the
// items that the relaxation uses most, refines the shares for the rest, and
// repeats, as Caprara, Fischetti and Toth (1999) do for set covers. Once little
// is left, it branches.
func Dive(ctx context.Context, root *costshare.Relaxation, rulings []costshare.Ruling, goal Goal, random *rand.Rand) Probe {
	e := newExplorer(root, goal, nil)
	exhaustive := true
	var fixing *costshare.Fixing
	for r := root; ctx.Err() == nil; {
		parent := r
		if r = parent.Restrict(fixing, rulings); r == nil {
			e.work += parent.Problem().Size()
			break
		}
		r.Refine(ctx, divePasses)
		e.offer(r.RoundTrees(e.goal.Cost))
		if fixing = r.FixByReducedCost(e.goal.Most()); fixing.Bound > e.goal.Most() {
			e.work += r.TakeWork()
			break
		}
		if rulings == nil || random.IntN(4) == 0 {
			e.offer(r.RoundGreedily())
		}
		e.work += r.TakeWork()
		uses := r.Uses(fixing)
		if fractional(uses) <= fewFractional {
			e.explore(ctx, &node{parent: r, fixing: fixing}, e.work+int(diveTail*float64(e.work)))
			exhaustive = exhaustive && len(e.stack) == 0
			break
		}
		rulings, exhaustive = mostUsed(uses, random), false
	}
	return Probe{Best: e.best, Work: e.work, Exhaustive: exhaustive}
}

const (
	divePasses    = 15
	fewFractional = 20
	diveTail      = 1.0
	diveStep      = 0.1
	diveNoise     = 0.2
)

const whole = 0.01

func fractional(uses []costshare.Use) (n int) {
	for _, u := range uses {
		if u.Level > whole && u.Level < 1-whole {
			n++
		}
	}
	return n
}

// mostUsed buys the items that are used in full, and a part of the others.
func mostUsed(uses []costshare.Use, random *rand.Rand) (rulings []costshare.Ruling) {
	total := 0.0
	var rest []costshare.Use
	for _, u := range uses {
		if u.Level >= 1-whole {
			rulings = append(rulings, costshare.Ruling{Item: u.Item, Decision: costshare.Bought})
		} else if u.Level > whole {
			total += u.Level
			u.Level *= 1 + diveNoise*random.Float64()
			rest = append(rest, u)
		}
	}
	slices.SortStableFunc(rest, func(a, b costshare.Use) int { return cmp.Compare(b.Level, a.Level) })
	for _, u := range rest[:min(len(rest), 1+int(diveStep*total))] {
		rulings = append(rulings, costshare.Ruling{Item: u.Item, Decision: costshare.Bought})
	}
	return rulings
}
