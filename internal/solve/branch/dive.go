package branch

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/planselect/planselect/internal/solve/costshare"
)

// Dive looks for a solution that meets a goal. It buys the items that the
// relaxation uses most, refines the shares for the rest, and repeats, as Caprara,
// Fischetti and Toth (1999) do for set covers. Once little is left, it branches.
type Dive struct {
	// Fixing and Rulings restrict the problem first.
	Fixing  *costshare.Fixing
	Rulings []costshare.Ruling
	Goal    Goal
	// Allowance is the work that it should take. Past that, its steps grow.
	Allowance int
	Random    *rand.Rand
}

const (
	// A step refines for divePasses, and buys diveStep of what is used in part.
	divePasses = 15
	diveStep   = 0.1
	// diveNoise is the most that chance adds to an item's level, so that dives differ.
	diveNoise = 0.2
	// With fewFractional items used in part, branching takes over.
	fewFractional = 20
	// A level within whole of 0 or 1 counts as that.
	whole = 0.01
)

// Run returns the best solution that the dive finds, and its work.
func (d Dive) Run(ctx context.Context, root *costshare.Relaxation) (best costshare.Solution, work int) {
	e, fixing, rulings := newExplorer(root, d.Goal, nil), d.Fixing, d.Rulings
	for step, parent := 0, root; ctx.Err() == nil; step++ {
		r := parent.Restrict(fixing, rulings)
		if r == nil {
			e.work += parent.Problem().Size()
			break
		}
		r.Refine(ctx, divePasses)
		e.offer(r.RoundTrees(e.goal.Cost))
		if step%4 == 1 { // it is too slow for every step
			e.offer(r.RoundGreedily())
		}
		fixing = r.FixByReducedCost(e.goal.Most())
		e.work += r.TakeWork()
		if fixing.Bound > e.goal.Most() {
			break
		}
		uses := r.Uses(fixing)
		if fractional(uses) <= fewFractional {
			e.explore(ctx, &node{parent: r, fixing: fixing}, max(d.Allowance, e.work+d.Allowance/2))
			break
		}
		overrun := max(1, float64(e.work)/float64(d.Allowance))
		parent, rulings = r, mostUsed(uses, diveStep*overrun, d.Random)
	}
	return e.best, e.work
}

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
