package reduce

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// settleForced finds runs that every plan holds and that several slots can
// read. Each is paid once by a root of its own and is free to its readers,
// which it then no longer ties together.
func settleForced(g *rungraph.Graph) *rungraph.Graph {
	// Every route from a node passes its successor: a post-dominator.
	end := rungraph.NodeID(len(g.Nodes))
	successor := make([]rungraph.NodeID, len(g.Nodes))
	common := func(s rungraph.Slot) rungraph.NodeID {
		a := g.Edges[s.First].To
		for _, e := range g.Edges[s.First+1 : s.End] {
			for b := e.To; a != b; {
				if a > b {
					a, b = b, a
				}
				a = successor[a]
			}
		}
		return a
	}
	for v := end - 1; v >= 0; v-- {
		successor[v] = end
		if g.Nodes[v].Cycle == 0 {
			for _, s := range g.SlotsOf(v) {
				successor[v] = min(successor[v], common(s))
			}
		}
	}

	forced := make([]bool, len(g.Nodes)+1)
	for _, r := range g.Roots {
		forced[r.Node] = true
	}
	traits, solitary := g.Traits(), g.Solitary()
	settled := make([]bool, len(g.Nodes))
	for v := range end {
		if n := &g.Nodes[v]; forced[v] && n.Cycle == 0 && n.Kind != rungraph.Settled {
			settled[v] = traits[v] == 0 && !solitary[v]
			for _, s := range g.SlotsOf(v) {
				forced[common(s)] = true
			}
		}
	}
	if !slices.Contains(settled, true) {
		return g
	}
	return g.Settle(settled)
}
