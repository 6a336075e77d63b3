package reduce

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
)

// steerToRequired follows a query down for as long as only one slot can lead to
// a candidate that it requires, and drops that slot's other edges.
func steerToRequired(g *rungraph.Graph) *rungraph.Graph {
	if !slices.ContainsFunc(g.Roots, func(r rungraph.Root) bool { return len(r.Required) > 0 }) {
		return g
	}
	n, traits, walker := len(g.Nodes), g.Traits(), rungraph.NewWalker(g)
	s := steering{g, g.Solitary(), make([]bool, n), make([]bool, n), make([]bool, n), make([]bool, len(g.Edges))}
	for _, r := range g.Roots {
		if len(r.Required) == 0 {
			continue
		}
		nodes := walker.Reach(r.Node, func(v rungraph.NodeID) bool { return traits[v]&rungraph.Guarded != 0 })
		for _, id := range r.Required {
			s.steer(nodes, id)
		}
	}
	return without(g, s.dropped)
}

type steering struct {
	g *rungraph.Graph
	// A node is obliged if a reader needs the candidate under it, and excused if another does not.
	solitary, leads, obliged, excused []bool
	dropped                           []bool
}

// steer takes a root's node, and then all under it that may lead to the candidate.
func (s steering) steer(nodes []rungraph.NodeID, id memo.CandidateID) {
	g := s.g
	g.Leading(id, nodes, s.leads)
	s.obliged[nodes[0]] = true
	for _, v := range nodes {
		only := s.onlyWay(v, id)
		for slot := g.Nodes[v].First; slot < g.Nodes[v].End; slot++ {
			for e := g.Slots[slot].First; e < g.Slots[slot].End; e++ {
				switch to := g.Edges[e].To; {
				case !s.leads[to]:
					s.dropped[e] = s.dropped[e] || slot == only
				case slot == only:
					s.obliged[to] = true
				default:
					s.excused[to] = true
				}
			}
		}
	}
	for _, v := range nodes {
		s.leads[v], s.obliged[v], s.excused[v] = false, false, false
	}
}

// onlyWay returns the slot through which every plan with the node must reach the candidate, or None.
func (s steering) onlyWay(v rungraph.NodeID, id memo.CandidateID) rungraph.SlotID {
	n, only := &s.g.Nodes[v], rungraph.SlotID(rungraph.None)
	if !s.obliged[v] || s.excused[v] || !s.solitary[v] || n.IsRunOf(id) {
		return rungraph.None
	}
	for slot := n.First; slot < n.End; slot++ {
		if !s.g.SlotLeads(slot, s.leads) {
			continue
		}
		if only != rungraph.None {
			return rungraph.None
		}
		only = slot
	}
	return only
}
