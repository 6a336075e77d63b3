package improve

import (
	"context"

	"github.com/planselect/planselect/internal/solve/branch"
	"github.com/planselect/planselect/internal/solve/costshare"
)

// A dive keeps each item of the best solution with a chance between these.
const (
	leastKept = 0.2
	mostKept  = 0.8
	// bias raises that chance for the items that the relaxation uses, and lowers it for the others.
	bias = 0.3
)

// dive is one step of a large neighbourhood search (Shaw, 1998). The first keeps
// nothing, and looks only among the items that the relaxation or the best solution uses.
func dive(ctx context.Context, r *costshare.Relaxation, a attempt) result {
	chance := leastKept + (mostKept-leastKept)*a.random.Float64()
	var rulings []costshare.Ruling
	for _, u := range a.uses {
		switch has := a.has(u.Item); {
		case a.first && !has && u.Level == 0:
			rulings = append(rulings, costshare.Ruling{Item: u.Item, Decision: costshare.Banned})
		case !a.first && has && a.random.Float64() < chance*(1+bias*(2*u.Level-1)):
			rulings = append(rulings, costshare.Ruling{Item: u.Item, Decision: costshare.Bought})
		}
	}
	best, work := branch.Dive{Fixing: a.fixing, Rulings: rulings, Goal: a.goal, Allowance: a.allowance, Random: a.random}.Run(ctx, r)
	return result{best, work}
}
