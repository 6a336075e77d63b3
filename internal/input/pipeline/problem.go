// Package pipeline takes the paths on a command line to a memo, and keeps what
// the files said beyond the memo for the reports.
package pipeline

import (
	"github.com/planselect/planselect/internal/input/egraph"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// Problem is a memo with its background. Only Memo is always set.
type Problem struct {
	Memo *memo.Memo
	// Queries follows the memo's queries, if they came from PromQL.
	Queries []promql.Query
	// Baseline is nil where it has no meaning.
	Baseline *promql.Baseline
	Skipped  []promql.Skipped
	Assumed  []promql.Assumption
	// Notes name the files that were passed over, and the like.
	Notes []string
	// Workload and Built are the front end's input and output, if it ran.
	Workload *promql.Workload
	Built    *promql.Problem
	// Graph is set if the memo is an e-graph.
	Graph *egraph.Graph
}

// SkippedWarnings returns a line for each expression that was skipped.
func SkippedWarnings(skipped []promql.Skipped) []string {
	lines := make([]string, len(skipped))
	for i, skip := range skipped {
		lines[i] = skip.Source + ": skipped: " + skip.Reason
	}
	return lines
}

// Lint returns what is legal in a memo file and almost surely a mistake. A memo
// that we built is not the user's to mend, and has no findings.
func (p *Problem) Lint() []string {
	if p.Workload != nil || p.Graph != nil {
		return nil
	}
	var warnings []string
	for _, finding := range p.Memo.Lint() {
		warnings = append(warnings, finding.Message)
	}
	return warnings
}
