package search

import (
	"context"

	"github.com/planselect/planselect/internal/solve/progress"
	"github.com/planselect/planselect/internal/solve/reduce"
)

// budgetLooksSlack reports whether the shares put next to no price on the budget.
func (r *relaxed) budgetLooksSlack() bool {
	const negligible = 1e-4
	return !r.triedWithoutBudget && r.g.Budgeted() && r.Off.Runs(reduce.SlackBudget) && r.bytePrice*r.g.MaxHeld <= negligible*r.best.Bound
}

// searchWithoutBudget solves the part as if it had no budget, and takes the plan
// if it fits all the same. A budget ties all queries together and weakens the
// reductions, so this is far quicker. The bound holds in any case.
func (r *relaxed) searchWithoutBudget(ctx context.Context) error {
	p := r.part
	r.triedWithoutBudget = true
	b := brief{hint: p.best.Edges, cutoff: p.cutoff, depth: p.depth + 1, giveWay: p.giveWay}
	b.report = func(now progress.State) { p.post(infinity, min(now.Bound, p.cutoff)) }
	free, err := p.solve(ctx, p.g.WithRoots(p.g.Roots, infinity), b)
	if c := p.g.ChoiceOf(free.Edges); free.Found() && p.planner.Checker().Valid(c) {
		p.offer(c)
	}
	p.raise(free.Bound)
	p.trace("without the budget")
	return err
}

// bytePriceLags reports whether the price of a byte is far below where the plans
// say that it belongs. That happens if a query with no room for a view costs
// orders of magnitude more: the price can halve in a pass, but rises only by a
// part of the overdraft.
func (r *relaxed) bytePriceLags(now stage) bool {
	const farBelow = 100
	return r.g.Budgeted() && !r.restarted && farBelow*max(now.bound, r.bytePrice*r.g.MaxHeld) < min(r.toBeat(), r.ceiling)
}

// restartAtHighBytePrice starts the shares again, with the budget worth half of the best plan.
func (r *relaxed) restartAtHighBytePrice(ctx context.Context) stage {
	r.restarted = true
	r.relaxation = r.unfolding.Relax(ctx, r.pool, min(r.toBeat(), r.ceiling)/2/max(r.g.MaxHeld, 1))
	return stage{bound: r.relaxation.Bound()}
}
