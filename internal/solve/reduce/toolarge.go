package reduce

import (
	"math"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// dropTooLarge drops an edge to a node that alone is over the budget. And it
// lifts a budget within which everything fits, since that would only keep the
// graph from falling into parts.
func dropTooLarge(g *rungraph.Graph) *rungraph.Graph {
	if !g.Budgeted() {
		return g
	}
	total := 0.0
	for v := range g.Nodes {
		total += g.Nodes[v].Held
	}
	if g.WithinBudget(total) {
		return g.WithRoots(g.Roots, math.Inf(1))
	}
	dropped := make([]bool, len(g.Edges))
	for e := range g.Edges {
		dropped[e] = !g.WithinBudget(g.Nodes[g.Edges[e].To].Held)
	}
	return withoutIfWorthIt(g, dropped)
}
