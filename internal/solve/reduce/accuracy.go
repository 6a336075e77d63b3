package reduce

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// resolveAccuracy drops the edges to approximate runs that no query could use
// there. Then it treats a run as exact if each query that still reaches it
// accepts it in any plan. Few accuracy rows are left after that.
func resolveAccuracy(g *rungraph.Graph) *rungraph.Graph {
	if !slices.ContainsFunc(g.Nodes, func(n rungraph.Node) bool { return n.Approximate }) {
		return g
	}
	if g = without(g, surveyAccuracy(g).useless); g == nil {
		return nil
	}
	binding := surveyAccuracy(g).binding
	return g.WithNodes(func(v rungraph.NodeID, n *rungraph.Node) { n.Approximate = n.Approximate && binding[v] })
}

type accuracySurvey struct {
	useless []bool // by edge
	binding []bool // by node
}

func surveyAccuracy(g *rungraph.Graph) accuracySurvey {
	traits := g.Traits()
	most := g.MostShares(traits)
	survey := accuracySurvey{useless: make([]bool, len(g.Edges)), binding: make([]bool, len(g.Nodes))}
	for e := range g.Edges {
		survey.useless[e] = g.Nodes[g.Edges[e].To].Approximate
	}
	// A node is reached freely, or under an input that stops the query's error.
	type state struct {
		node    rungraph.NodeID
		blocked bool
	}
	for i := range g.Roots {
		r := &g.Roots[i]
		if traits[r.Node]&rungraph.Inexact == 0 {
			continue
		}
		states := []state{{node: r.Node}}
		seen := map[state]bool{}
		sharesBind := false
		for j := 0; j < len(states); j++ {
			for _, s := range g.SlotsOf(states[j].node) {
				for e := s.First; e < s.End; e++ {
					next := state{g.Edges[e].To, states[j].blocked || !s.Passes(r.Accuracy.Metric)}
					if traits[next.node]&rungraph.Inexact == 0 {
						continue
					}
					if g.Nodes[next.node].Approximate {
						parts := g.Parts(r, next.node)
						if next.blocked || parts == 0 {
							survey.binding[next.node] = true
							continue
						}
						survey.useless[e], sharesBind = false, sharesBind || parts < most[r.Node]
					}
					if !seen[next] {
						seen[next], states = true, append(states, next)
					}
				}
			}
		}
		for _, s := range states {
			survey.binding[s.node] = survey.binding[s.node] || sharesBind
		}
	}
	return survey
}
