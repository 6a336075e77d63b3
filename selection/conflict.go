package selection

import (
	"strings"

	"github.com/planselect/planselect/memo"
)

// Conflict is a set of demands that no plan meets together.
type Conflict struct {
	Demands []Demand
	// Irreducible is set if dropping any one demand leaves a plan for the
	// rest. It is unset only if a time limit or a missing solver left that open.
	Irreducible bool
}

// Error describes each demand.
func (c *Conflict) Error() string {
	lines := make([]string, len(c.Demands))
	for i, d := range c.Demands {
		lines[i] = d.Description
	}
	return "infeasible: " + strings.Join(lines, "; ")
}

// Demand is one query, or one requirement, in a conflict.
type Demand struct {
	Kind DemandKind
	// Query is -1 for HeldBytes and Readers.
	Query memo.QueryID
	// Candidate is -1 except for Readers and Required.
	Candidate memo.CandidateID
	// Nearest, if positive, is the nearest value that resolves the conflict on
	// its own: seconds, bytes or an epsilon.
	Nearest     float64
	Description string
}

// DemandKind names what a demand asks for.
type DemandKind string

// The kinds of demand.
const (
	// Answer asks that the query be answered at all.
	Answer     DemandKind = "query"
	Accuracy   DemandKind = "accuracy"
	MaxLatency DemandKind = "max_latency"
	Readers    DemandKind = "readers"
	HeldBytes  DemandKind = "max_held_bytes"
	// Required stands for an entry of [Options.Require].
	Required DemandKind = "required"
)
