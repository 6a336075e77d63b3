package costs

import (
	"errors"
	"fmt"
	"time"

	"github.com/planselect/planselect/memo"
)

// Breakdown is the price of a valid plan. Costs are per second.
type Breakdown struct {
	Total float64
	// Setup is the part of Total that sets candidates up.
	Setup     float64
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
	// Storage pays for holding HeldBytes.
	Storage float64
	// Setup is the candidate's set-up cost, divided evenly among its runs.
	Setup     float64
	HeldBytes float64
	// Keep is how far back the run's readers look.
	Keep time.Duration
}

// Total returns the run's whole cost.
func (c RunCost) Total() float64 { return c.Compute + c.Read + c.Storage + c.Setup }

// QueryOutcome is what a plan delivers to one query.
type QueryOutcome struct {
	// Cost is the query's part of the total: the cost of each run that it depends
	// on, divided evenly among the queries that do. What only a pin needs is in no
	// query's part.
	Cost    float64
	Latency time.Duration
	// Accuracy is the error bound that the query's runs give together.
	Accuracy memo.Accuracy
}

// PlanCost checks that plan is a valid answer to every query of m, with all
// their requirements, and prices it. A plan of another memo must go through
// [memo.Memo.Carry] first: if it is labelled, PlanCost refuses it otherwise.
func PlanCost(m *memo.Memo, plan memo.Plan) (Breakdown, error) {
	if m == nil {
		return Breakdown{}, errors.New("no memo")
	}
	if err := checkStructure(m, plan); err != nil {
		return Breakdown{}, fmt.Errorf("invalid plan: %w", err)
	}
	outcomes, readers, err := checkRequirements(m, plan)
	if err != nil {
		return Breakdown{}, fmt.Errorf("invalid plan: %w", err)
	}
	b := Breakdown{Runs: priceRuns(m, plan), Queries: outcomes}
	for id, run := range b.Runs {
		b.Total += run.Total()
		b.Setup += run.Setup
		b.HeldBytes += run.HeldBytes
		for _, q := range readers[id] {
			b.Queries[q].Cost += run.Total() / float64(len(readers[id]))
		}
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
		c, rate := m.Candidate(run.Candidate), run.Context.Rate()
		cost.Compute = rate * c.Cost
		for i, producer := range run.Inputs {
			in := &c.Inputs[i]
			read, _ := in.Read(m.Candidate(plan.Runs[producer].Candidate))
			cost.Read += rate * max(in.Times, 1) * read
			keep(producer, in.Keep+run.Context.Schedule.Span())
		}
		cost.HeldBytes = c.Storage.Bytes + c.Storage.BytesPerSecond*max(cost.Keep, memo.MinKeep).Seconds()
		cost.Storage = cost.HeldBytes * c.Storage.Price
	}
	divideSetup(m, plan, runs)
	return runs
}

func divideSetup(m *memo.Memo, plan memo.Plan, runs []RunCost) {
	runsOf := map[memo.CandidateID]float64{}
	for _, run := range plan.Runs {
		if m.Candidate(run.Candidate).Setup > 0 {
			runsOf[run.Candidate]++
		}
	}
	for id, run := range plan.Runs {
		if setup := m.Candidate(run.Candidate).Setup; setup > 0 {
			runs[id].Setup = setup / runsOf[run.Candidate]
		}
	}
}
