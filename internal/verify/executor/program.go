package executor

import (
	"fmt"
	"time"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// Program is all that the executor takes from a plan.
type Program struct {
	// Steps follows the plan's runs, and Roots the memo's queries.
	Steps []Step
	Roots []memo.RunID
}

// Step is one run.
type Step struct {
	Operator promql.Operator
	Inputs   []memo.RunID
	// Shared is set if one result serves all the queries of an evaluation.
	Shared bool
	// Keep is how long the plan pays to hold the step's results. A read from
	// further back is an error.
	Keep time.Duration
}

// Compile checks a plan and returns its program.
func Compile(m *memo.Memo, plan memo.Plan) (Program, error) {
	breakdown, err := costs.PlanCost(m, plan)
	if err != nil {
		return Program{}, err
	}
	program := Program{Roots: plan.Roots}
	for id, run := range plan.Runs {
		c := m.Candidate(run.Candidate)
		payload, ok := c.Payload.(promql.Payload)
		if !ok {
			return Program{}, fmt.Errorf("%q is not an operator of the PromQL front end", c.Op)
		}
		program.Steps = append(program.Steps, Step{
			Operator: payload.Operator,
			Inputs:   run.Inputs,
			Shared:   run.Context.Kind != memo.QueryContext,
			Keep:     breakdown.Runs[id].Keep,
		})
	}
	return program, nil
}
