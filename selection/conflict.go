package selection

import (
	"strconv"
	"strings"

	"github.com/planselect/planselect/memo"
)

// Conflict is a set of demands that no plan meets together.
type Conflict struct {
	Demands []Demand
	// Irreducible is set if dropping any one demand leaves a plan for the
	// rest. It is unset only if a time limit left that open, or if the conflict is
	// one of pins on candidates that are not kept.
	Irreducible bool
}

// Error describes the first demands and the last, and counts any between.
func (c *Conflict) Error() string {
	const shown = 10
	var lines []string
	for i, d := range c.Demands {
		switch hidden := len(c.Demands) - shown; {
		case i < shown-1 || i == len(c.Demands)-1:
			lines = append(lines, d.Description)
		case i == shown-1:
			lines = append(lines, strconv.Itoa(hidden)+" more")
		}
	}
	return "infeasible: " + strings.Join(lines, "; ")
}

// Demand is one query, or one requirement, in a conflict.
type Demand struct {
	Kind DemandKind
	// Query is -1 for HeldBytes, Readers and Pinned.
	Query memo.QueryID
	// Candidate is -1 except for Readers, Required and Pinned.
	Candidate memo.CandidateID
	// Nearest, if positive, is the nearest value at which the whole memo has a
	// plan: seconds, bytes or an epsilon. If another conflict rules that out, it
	// is the nearest that resolves this one.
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
	// Pinned stands for a candidate that every plan must have.
	Pinned DemandKind = "pinned"
)
