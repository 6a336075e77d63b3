package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// maxPrices is how many prices of a byte are tried.
const maxPrices = 12

// solveWithinBudget is solve, but first puts a price on bytes in place of the
// budget. That gives a plan and a bound that cost shares alone would miss.
func (s *solver) solveWithinBudget(ctx context.Context, g *rungraph.Graph, hint []rungraph.EdgeID, report func(Progress)) (Outcome, error) {
	if !g.Budgeted() || !s.Off.Runs(reduce.BytePrice) || s.Effort == Greedy {
		return s.solve(ctx, g, hint, report)
	}
	priced, err := s.priceBytes(ctx, g)
	if err != nil || priced.closed() || s.Effort == AnyPlan && priced.Found() {
		return priced, err
	}
	if priced.Found() {
		hint = priced.Edges
	}
	o, err := s.solve(ctx, g, hint, report)
	if priced.Cost < o.Cost {
		o.Edges, o.Cost = priced.Edges, priced.Cost
	}
	o.Bound = min(max(o.Bound, priced.Bound), o.Cost)
	return o, err
}

// tradeOff is what one plan costs and holds.
type tradeOff struct{ cost, held float64 }

// priceBytes starts with a price at which only bytes matter, and then none. It
// goes on with the price at which the last plans over and within the budget tie.
func (s *solver) priceBytes(ctx context.Context, g *rungraph.Graph) (Outcome, error) {
	quick := &solver{Options: Options{Off: s.Off}, workers: s.workers}
	free, most, best := g.WithRoots(g.Roots, math.Inf(1)), mostCost(g), unknown
	var over, within tradeOff
	price := 1e6 * cmp.Or(most, 1) / max(g.MaxHeld, 1)
	for try := 0; try < maxPrices && ctx.Err() == nil; try++ {
		charged := free.WithNodes(func(_ rungraph.NodeID, n *rungraph.Node) { n.Cost += price * n.Held })
		o, err := quick.solve(ctx, charged, nil, nil)
		// Both terms can be far larger than their difference.
		const rounding = 1e-11
		if best.Bound = max(best.Bound, o.Bound*(1-rounding)-price*g.MaxHeld*(1+rounding)); best.Bound > most {
			return infeasible, err
		}
		if err != nil || !o.Found() {
			return best, err
		}
		c := g.ChoiceOf(o.Edges)
		plan := tradeOff{g.Cost(c), g.Held(c)}
		if try > 1 && (plan == over || plan == within) {
			break
		}
		if !g.WithinBudget(plan.held) {
			over = plan
		} else if within = plan; plan.cost < best.Cost {
			best.Edges, best.Cost = o.Edges, plan.cost
		}
		switch {
		case !best.Found() || s.Effort == AnyPlan:
			return best, nil
		case try == 0:
			price = 0
		case over.held > 0 && within.cost > over.cost:
			price = (within.cost - over.cost) / (over.held - within.held)
		default:
			return best, nil
		}
	}
	return best, nil
}

// mostCost returns the cost of everything, which no plan exceeds.
func mostCost(g *rungraph.Graph) (total float64) {
	costs := g.Costs()
	for _, cost := range slices.Concat(costs.Node, costs.Edge) {
		total += cost
	}
	return total
}
