package costshare

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

const none = -1

// itemMap says who pays for each node and edge of a graph: the option that uses
// it, if only one flow can, or else an item. Whatever a plan must take together
// is one item: a node with the only edge into it, and with the only edge of a slot.
type itemMap struct {
	// ofNode and ofEdge hold an item's index, or none.
	ofNode, ofEdge []int32
	// staked marks the nodes at which an item begins, and so where its stakes go.
	staked []bool
	// lowest is, for a level in a chain of several, the chain's lowest level. It is
	// None for any other node.
	lowest []rungraph.NodeID
}

// mapItems adds the items of g to p.
func mapItems(g *rungraph.Graph, p *Problem) itemMap {
	m := itemMap{
		ofNode: slices.Repeat([]int32{none}, len(g.Nodes)), ofEdge: slices.Repeat([]int32{none}, len(g.Edges)),
		staked: make([]bool, len(g.Nodes)), lowest: slices.Repeat([]rungraph.NodeID{rungraph.None}, len(g.Nodes)),
	}
	m.addChains(g, p)
	private, entering := g.Private(), g.InDegrees()
	for v := range rungraph.NodeID(len(g.Nodes)) {
		n, held := &g.Nodes[v], 0.0
		if g.Budgeted() {
			held = n.Held
		}
		if m.ofNode[v] == none && (!private[v] || held > 0) {
			m.ofNode[v], m.staked[v] = p.addItem(item{id: Item(len(p.items))}, false), true
		}
		if i := m.ofNode[v]; i != none {
			p.items[i].cost += n.Cost
			p.items[i].held += held
			p.items[i].listed = p.items[i].listed || held > 0
		}
		if !private[v] {
			m.addEdges(g, p, v, entering)
		}
	}
	return m
}

// addEdges gives items to the edges of a node that several flows reach.
func (m *itemMap) addEdges(g *rungraph.Graph, p *Problem, v rungraph.NodeID, entering []int32) {
	for _, s := range g.SlotsOf(v) {
		for e := s.First; e < s.End; e++ {
			edge := &g.Edges[e]
			follows := entering[edge.To] == 1 && edge.To > v && m.ofNode[edge.To] == none
			switch {
			case s.End-s.First == 1:
				m.ofEdge[e] = m.ofNode[v]
			case edge.Cost > 0 || follows:
				m.ofEdge[e] = p.addItem(item{id: Item(len(p.items))}, false)
			default:
				continue
			}
			p.items[m.ofEdge[e]].cost += edge.Cost
			if follows {
				m.ofNode[edge.To] = m.ofEdge[e]
			}
		}
	}
}

// addChains makes a chain of the levels of each keep. A root then needs a stake
// only in the levels that it can enter at, and not in all beneath them, which
// would be quadratic where each query has a keep of its own.
func (m *itemMap) addChains(g *rungraph.Graph, p *Problem) {
	isLevel := func(v rungraph.NodeID) bool { return g.Nodes[v].Kind == rungraph.Level && g.Nodes[v].Cycle == 0 }
	above := slices.Repeat([]rungraph.NodeID{rungraph.None}, len(g.Nodes))
	for v := range rungraph.NodeID(len(g.Nodes)) {
		if isLevel(v) && isLevel(g.EdgesOf(v)[0].To) {
			above[g.EdgesOf(v)[0].To] = v
		}
	}
	for lowest := rungraph.NodeID(len(g.Nodes)) - 1; lowest >= 0; lowest-- {
		if above[lowest] == rungraph.None || m.lowest[lowest] != rungraph.None {
			continue
		}
		for v := lowest; v != rungraph.None; v = above[v] {
			m.ofNode[v] = p.addItem(item{id: Item(len(p.items)), listed: true}, v != lowest)
			m.staked[v], m.lowest[v] = true, lowest
		}
	}
}
