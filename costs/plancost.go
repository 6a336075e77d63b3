package costs

import (
	"errors"
	"fmt"
	"time"

	"github.com/planselect/planselect/memo"
)

// Breakdown is the price of a valid plan. Costs are per second.
type Breakdown struct {
	Total     float64
	HeldBytes float64
	// Runs follows the plan's runs. Their totals add up to Total.
	Runs []RunCost
	// Queries follows the memo's queries.
	Queries []QueryOutcome
}

// RunCost is what one run costs per second.
type RunCost struct {
	Compute float64
	// Read pays for the edges from the run's producers.
	Read float64
	// Storage pays for holding HeldBytes, the results of the last Keep.
	Storage   float64
	HeldBytes float64
	Keep      time.Duration
}

// Total returns the run's whole cost.
func (c RunCost) Total() float64 { return c.Compute + c.Read + c.Storage }

// QueryOutcome is what a plan delivers to one query.
type QueryOutcome struct {
	Latency time.Duration
	// Accuracy is the error bound that the query's runs give together.
	Accuracy memo.Accuracy
}

// PlanCost checks that plan is a valid answer to every query of m, with all
// their requirements, and prices it.
func PlanCost(m *memo.Memo, plan memo.Plan) (Breakdown, error) {
	if m == nil {
		return Breakdown{}, errors.New("no memo")
	}
	if err := checkStructure(m, plan); err != nil {
		return Breakdown{}, fmt.Errorf("invalid plan: %w", err)
	}
	outcomes, err := checkRequirements(m, plan)
	if err != nil {
		return Breakdown{}, fmt.Errorf("invalid plan: %w", err)
	}
	b := Breakdown{Runs: priceRuns(m, plan), Queries: outcomes}
	for _, run := range b.Runs {
		b.Total += run.Total()
		b.HeldBytes += run.HeldBytes
	}
	if b.HeldBytes > m.MaxHeldBytes()*budgetSlack {
		return Breakdown{}, fmt.Errorf("invalid plan: it holds %g bytes, over the limit of %g", b.HeldBytes, m.MaxHeldBytes())
	}
	return b, nil
}

// budgetSlack forgives the rounding of a sum of bytes.
const budgetSlack = 1 + 1e-11

func priceRuns(m *memo.Memo, plan memo.Plan) []RunCost {
	runs := make([]RunCost, len(plan.Runs))
	keep := func(producer memo.RunID, d time.Duration) {
		if m.Candidate(plan.Runs[producer].Candidate).Placement.Materialization == memo.Kept {
			runs[producer].Keep = max(runs[producer].Keep, d)
		}
	}
	for q, root := range plan.Roots {
		keep(root, m.Query(memo.QueryID(q)).Schedule.Span())
	}
	// Readers come first in this order, so a run's keep is final on its turn.
	for id := len(runs) - 1; id >= 0; id-- {
		run, cost := plan.Runs[id], &runs[id]
		c, schedule := m.Candidate(run.Candidate), run.Context.Schedule
		cost.Compute = schedule.Rate() * c.Cost
		for i, producer := range run.Inputs {
			read, _ := c.Inputs[i].Read(m.Candidate(plan.Runs[producer].Candidate))
			cost.Read += schedule.Rate() * read
			keep(producer, c.Inputs[i].Keep+schedule.Span())
		}
		cost.HeldBytes = c.Storage.BytesPerSecond * cost.Keep.Seconds()
		cost.Storage = cost.HeldBytes * c.Storage.Price
	}
	return runs
}
