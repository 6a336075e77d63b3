package selection

import (
	"errors"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/memo"
)

// Result is what [Select] found and proved.
type Result struct {
	Status Status
	// Stopped says why the search ended.
	Stopped StopReason
	// Plan is valid if Status is Optimal or Feasible.
	Plan memo.Plan
	// Cost is the plan's cost per second by [costs.PlanCost], and Breakdown
	// its detail. They leave out the set-up costs that [Options.Start] has paid.
	Cost      float64
	Breakdown costs.Breakdown
	// Objective is the plan's cost by the model. It agrees with Cost.
	Objective float64
	// Bound is a cost below which there is no plan.
	Bound float64
	// Changes is set if there is a plan and there was a start plan.
	Changes *Changes
	// Conflict is set if Status is Infeasible.
	Conflict *Conflict
	// Notes say why a result is not proved, and what would help.
	Notes []string
}

// Status says how much a result proves.
type Status uint8

const (
	// Unknown means that the search was stopped before it had a plan.
	Unknown Status = iota
	// Optimal means that cost and bound agree to a relative 1e-9.
	Optimal
	// Feasible means that the plan is valid, and a cheaper one may exist.
	Feasible
	// Infeasible means that no plan exists.
	Infeasible
)

// String returns "unknown", "optimal", "feasible" or "infeasible".
func (s Status) String() string {
	switch s {
	case Optimal:
		return "optimal"
	case Feasible:
		return "feasible"
	case Infeasible:
		return "infeasible"
	default:
		return "unknown"
	}
}

// ErrNoPlanFound is the error that goes with the status Unknown.
var ErrNoPlanFound = errors.New("no plan was found, though one may exist")
