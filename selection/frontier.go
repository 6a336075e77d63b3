package selection

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/search"
	"github.com/planselect/planselect/memo"
)

// Point is the best plan within one budget.
type Point struct {
	// Budget caps the bytes that the plan holds. +Inf is no cap.
	Budget float64
	Result
}

// Frontier returns what [Select] gives at each budget, in place of the memo's
// own, from the least budget up. It is quicker than separate calls, and a larger
// budget never has a dearer plan.
//
// With no budgets it picks them itself: the least at which there is a plan, what
// the cheapest plan of all holds, and the sharpest bends between the two.
//
// The time limit covers the whole call, and is shared among the budgets. Of a
// start plan, only the set-up costs that it has paid count. A point with no plan
// is no error, unless none has one. The error is then that of the largest budget.
func Frontier(ctx context.Context, m *memo.Memo, budgets []float64, o Options) ([]Point, error) {
	ctx, cancel := limitTime(ctx, o.TimeLimit)
	defer cancel()
	j, err := newSurvey(m, o)
	if err != nil {
		return nil, err
	}
	for _, budget := range budgets {
		if _, err := m.WithMaxHeldBytes(budget); err != nil {
			return nil, err
		}
	}
	g, err := j.build(ctx, j.off, nil)
	if err != nil {
		return nil, err
	}
	f := &frontier{job: j, g: g}
	budgets = slices.Compact(slices.Sorted(slices.Values(budgets)))
	switch {
	case len(budgets) == 0:
		budgets, err = f.bends(ctx)
	case len(budgets) > 1:
		// Its plan answers every budget that it fits in, and its bound holds for all.
		first, cancel := shareTime(ctx, len(budgets)+1)
		defer cancel()
		_, err = f.within(first, budgets[len(budgets)-1])
	}
	if err != nil {
		return nil, err
	}
	return f.points(ctx, budgets)
}

// frontier remembers every plan and bound that its searches have found.
type frontier struct {
	*job
	g      *rungraph.Graph
	plans  []sizedPlan
	bounds []boundLine
}

type sizedPlan struct {
	edges      []rungraph.EdgeID
	cost, held float64
}

// boundLine says that a plan that holds h bytes, up to some most, costs at least
// atZero − price·h.
type boundLine struct{ atZero, price, most float64 }

func (f *frontier) points(ctx context.Context, budgets []float64) ([]Point, error) {
	points := make([]Point, len(budgets))
	var lastErr error
	for i, budget := range budgets {
		share, cancel := shareTime(ctx, len(budgets)-i)
		r, err := f.resultWithin(share, budget)
		cancel()
		if err != nil && r.Stopped == 0 {
			return nil, err
		}
		points[i], lastErr = Point{budget, r}, err
	}
	return points, lastErr
}

func (f *frontier) resultWithin(ctx context.Context, budget float64) (Result, error) {
	outcome, err := f.within(ctx, budget)
	if err != nil {
		return Result{}, err
	}
	j := *f.job
	if j.m, err = f.m.WithMaxHeldBytes(budget); err != nil {
		return Result{}, err
	}
	g := f.g.WithRoots(f.g.Roots, budget)
	g.Memo = j.m
	return j.resultOf(ctx, g, outcome)
}

// within returns the best plan within a budget. It searches only if what is known
// leaves a gap.
func (f *frontier) within(ctx context.Context, budget float64) (search.Outcome, error) {
	g := f.g.WithRoots(f.g.Roots, budget)
	known := f.known(g)
	closed, stopped := gap.Within(known.Cost, known.Bound, max(f.Gap, tolerance/2)), ctx.Err() != nil
	if closed || stopped && known.Found() {
		return known, nil
	}
	o := f.searchOptions()
	o.Start = known.Edges
	outcome, err := f.solve(ctx, g, o)
	if err != nil {
		return outcome, err
	}
	f.bounds = append(f.bounds, boundLine{atZero: outcome.Bound, most: budget})
	if outcome.Found() {
		f.remember(outcome.Edges)
	}
	return f.known(g), nil
}

// known returns the best plan and bound so far within the budget of g.
func (f *frontier) known(g *rungraph.Graph) search.Outcome {
	best := search.Outcome{Cost: math.Inf(1)}
	for _, p := range f.plans {
		if g.WithinBudget(p.held) && p.cost < best.Cost {
			best.Edges, best.Cost = p.edges, p.cost
		}
	}
	for _, line := range f.bounds {
		switch {
		case line.price == 0 && g.MaxHeld <= line.most:
			best.Bound = max(best.Bound, line.atZero)
		case line.price > 0:
			// The search's tolerance is a part of atZero, which can be far above the cost.
			best.Bound = max(best.Bound, line.atZero*(1-gap.Tolerance)-line.price*g.MaxHeld)
		}
	}
	best.Bound = min(best.Bound, best.Cost)
	return best
}

func (f *frontier) remember(edges []rungraph.EdgeID) sizedPlan {
	p := f.sized(edges)
	f.plans = append(f.plans, p)
	return p
}

func (f *frontier) sized(edges []rungraph.EdgeID) sizedPlan {
	choice := f.g.ChoiceOf(edges)
	return sizedPlan{edges, f.g.Cost(choice), f.g.Held(choice)}
}
