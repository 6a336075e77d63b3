// Package diagram draws a plan for Graphviz or Mermaid, as the plan command
// does. Arrows follow the data, from runs to queries. Shared runs are blue, and
// kept or precomputed ones green. Names stay text, whatever they hold.
package diagram

import (
	"errors"
	"io"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/text/dag"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// DOT writes the plan that [selection.Select] found for m, in Graphviz's
// language. It is an error if the result holds no valid plan of m.
func DOT(w io.Writer, m *memo.Memo, result selection.Result) error {
	p, err := picture(m, result)
	if err != nil {
		return err
	}
	return p.WriteDOT(w)
}

// Mermaid is [DOT] for a Mermaid flowchart.
func Mermaid(w io.Writer, m *memo.Memo, result selection.Result) error {
	p, err := picture(m, result)
	if err != nil {
		return err
	}
	return p.WriteMermaid(w)
}

func picture(m *memo.Memo, result selection.Result) (dag.Picture, error) {
	if _, err := costs.PlanCost(m, result.Plan); err != nil {
		return dag.Picture{}, err
	}
	// The result's own costs are drawn, since they know which set-ups a start plan has paid.
	if len(result.Breakdown.Runs) != len(result.Plan.Runs) {
		return dag.Picture{}, errors.New("the result's Breakdown is not that of its plan")
	}
	p := dag.Picture{
		Caption: "Cost " + human.Cost(result.Breakdown.Total) + " a second",
		Runs:    dag.Runs(m, result.Plan, result.Breakdown),
	}
	for q := range result.Plan.Roots {
		p.Queries = append(p.Queries, dag.Query{Name: m.Query(memo.QueryID(q)).Name, Root: &result.Plan.Roots[q]})
	}
	return p, nil
}
