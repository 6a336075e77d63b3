package branch

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/planselect/planselect/internal/solve/costshare"
)

// Dive looks for a solution that meets a goal under a fixing and some rulings. It buys the
// items that the relaxation uses most, refines the shares for the rest, and
// repeats, as Caprara, Fischetti and Toth (1999) do for set covers. Once little
// is left, it branches.
func Dive(ctx context.Context, root *costshare.Relaxation, fixing *costshare.Fixing, rulings []costshare.Ruling,
	goal Goal, allowance int, random *rand.Rand) (best costshare.Solution, work int) {
	e := newExplorer(root, goal, nil)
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
		if random.IntN(4) == 0 {
			e.offer(r.RoundGreedily())
		}
		e.work += r.TakeWork()
		uses := r.Uses(fixing)
		if fractional(uses) <= fewFractional {
			e.explore(ctx, &node{parent: r, fixing: fixing}, max(allowance, e.work+int(diveTail*float64(allowance))))
			break
		}
		rulings = mostUsed(uses, diveStep*max(1, float64(e.work)/float64(allowance)), random)
	}
	return e.best, e.work
}

const (
	divePasses    = 15
	fewFractional = 20
	diveTail      = 0.5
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
func mostUsed(uses []costshare.Use, part float64, random *rand.Rand) (rulings []costshare.Ruling) {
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
	for _, u := range rest[:min(len(rest), 1+int(part*total))] {
		rulings = append(rulings, costshare.Ruling{Item: u.Item, Decision: costshare.Bought})
	}
	return rulings
}
