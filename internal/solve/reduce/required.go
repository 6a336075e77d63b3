package reduce

import (
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
)

// steerToRequired follows a query down for as long as only one slot can lead to
// a candidate that it requires, and drops that slot's other edges. Bounds then
// see the requirement, which they would otherwise ignore.
func steerToRequired(g *rungraph.Graph) *rungraph.Graph {
	var dropped, solitary []bool
	for i := range g.Roots {
		for _, id := range g.Roots[i].Required {
			if dropped == nil {
				dropped, solitary = make([]bool, len(g.Edges)), g.Solitary()
			}
			steer(g, g.Roots[i].Node, id, solitary, dropped)
		}
	}
	return without(g, dropped)
}

func steer(g *rungraph.Graph, root rungraph.NodeID, id memo.CandidateID, solitary, dropped []bool) {
	leads := g.Leading(id, g.AllNodes(), make([]bool, len(g.Nodes)))
	// A node is obliged if every plan that selects it meets the candidate under it.
	obliged, excused := make([]bool, len(g.Nodes)), make([]bool, len(g.Nodes))
	obliged[root] = true
	for v := range rungraph.NodeID(len(g.Nodes)) {
		only, ways := rungraph.SlotID(rungraph.None), 0
		if n := &g.Nodes[v]; obliged[v] && !excused[v] && solitary[v] && !n.IsRunOf(id) {
			for s := n.First; s < n.End; s++ {
				if g.SlotLeads(s, leads) {
					only, ways = s, ways+1
				}
			}
		}
		for s := g.Nodes[v].First; s < g.Nodes[v].End; s++ {
			for e := g.Slots[s].First; e < g.Slots[s].End; e++ {
				switch to := g.Edges[e].To; {
				case ways != 1 || s != only:
					excused[to] = true
				case leads[to]:
					obliged[to] = true
				default:
					dropped[e] = true
				}
			}
		}
	}
}
