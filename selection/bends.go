package selection

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// The bends of a frontier are the corners of the lower convex hull of all plans,
// drawn as cost against bytes held. They are found by the dichotomic search of
// Aneja and Nair (1979). Given two corners, price a byte at the slope between them,
//
//	price = (cost₁ − cost₂) / (held₂ − held₁),
//
// and minimize cost + price·held with no budget. A plan under the line between
// the two is another corner.

const (
	// maxBends is the most budgets that [Frontier] picks: a table to read at a glance.
	maxBends = 12
	// leastDepth is the part of its cost by which a bend must lie under the line.
	leastDepth = 1e-3
	// bendSearches is about how many searches share the time: two for each bend,
	// and as many again for the points themselves.
	bendSearches = 4 * maxBends
)

// bend is a corner between two others.
type bend struct {
	left, at, right sizedPlan
	depth           float64
}

// bends returns the budgets at the two ends of the frontier, and at its deepest bends.
func (f *frontier) bends(ctx context.Context) ([]float64, error) {
	smallest, cheapest, ok, err := f.ends(ctx)
	if !ok {
		return []float64{math.Inf(1)}, err // which will say why there is no plan
	}
	budgets := []float64{smallest.held, cheapest.held}
	open, err := f.appendBend(ctx, nil, smallest, cheapest)
	for len(open) > 0 && err == nil {
		slices.SortStableFunc(open, func(a, b bend) int { return cmp.Compare(b.depth, a.depth) })
		deepest := open[0]
		if budgets = append(budgets, deepest.at.held); len(budgets) == maxBends {
			break
		}
		if open, err = f.appendBend(ctx, open[1:], deepest.left, deepest.at); err == nil {
			open, err = f.appendBend(ctx, open, deepest.at, deepest.right)
		}
	}
	slices.Sort(budgets)
	return f.worthwhile(budgets), err
}

// ends returns the best of the plans that hold least, and the best of all.
func (f *frontier) ends(ctx context.Context) (smallest, cheapest sizedPlan, ok bool, err error) {
	ctx, cancel := shareTime(ctx, 3)
	defer cancel()
	if cheapest, ok, err = f.bestWithin(ctx, math.Inf(1), 3); !ok {
		return smallest, cheapest, false, err
	}
	share, cancel := shareTime(ctx, 2)
	defer cancel()
	o := f.searchOptions()
	o.Start, o.Progress = cheapest.edges, nil
	least, err := f.solve(share, f.g.PricedByBytes(), o)
	if err != nil || !least.Found() {
		return cheapest, cheapest, err == nil, err
	}
	smallest, ok, err = f.bestWithin(ctx, f.remember(least.Edges).held, 1)
	return smallest, cheapest, ok, err
}

// bestWithin is [frontier.within] in a share of the time, for the plan alone.
func (f *frontier) bestWithin(ctx context.Context, budget float64, shares int) (sizedPlan, bool, error) {
	ctx, cancel := shareTime(ctx, shares)
	defer cancel()
	outcome, err := f.within(ctx, budget)
	if err != nil || !outcome.Found() {
		return sizedPlan{}, false, err
	}
	return f.sized(outcome.Edges), true, nil
}

// appendBend appends the corner between two others, if there is one.
func (f *frontier) appendBend(ctx context.Context, bends []bend, left, right sizedPlan) ([]bend, error) {
	if left.held >= right.held || left.cost <= right.cost || ctx.Err() != nil {
		return bends, nil
	}
	ctx, cancel := shareTime(ctx, bendSearches)
	defer cancel()
	price := (left.cost - right.cost) / (right.held - left.held)
	priced := f.g.WithNodes(func(_ rungraph.NodeID, n *rungraph.Node) { n.Cost += price * n.Held })
	priced.MaxHeld = math.Inf(1)
	o := f.searchOptions()
	o.Start = left.edges
	outcome, err := f.solve(ctx, priced, o)
	if err != nil || !outcome.Found() {
		return bends, err
	}
	f.bounds = append(f.bounds, boundLine{atZero: outcome.Bound, price: price, most: math.Inf(1)})
	at := f.remember(outcome.Edges)
	depth := 1 - at.cost/(left.cost-price*(at.held-left.held))
	if depth >= leastDepth && left.held < at.held && at.held < right.held {
		bends = append(bends, bend{left, at, right, depth})
	}
	return bends, nil
}

// worthwhile drops each of some rising budgets that buys nothing over the one
// before, as where the cheapest plan ties with a smaller one.
func (f *frontier) worthwhile(budgets []float64) []float64 {
	costAt := func(budget float64) float64 { return f.known(f.g.WithRoots(f.g.Roots, budget)).Cost }
	return slices.CompactFunc(budgets, func(a, b float64) bool { return agree(costAt(a), costAt(b)) })
}
