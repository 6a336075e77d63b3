package reduce

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// settleForced finds runs that every plan holds and that several slots can
// read. Each is paid once by a root of its own and is free to its readers,
// which it then no longer ties together.
func settleForced(g *rungraph.Graph) *rungraph.Graph {
	end, must := rungraph.NodeID(len(g.Nodes)), newPostDominators(g)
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
				forced[must.ofSlot(s)] = true
			}
		}
	}
	if !slices.Contains(settled, true) {
		return g
	}
	return g.Settle(settled)
}

// postDominators is a tree in which each node's parent is the nearest node that
// every plan with the node holds too. Its top is one past the last node.
type postDominators struct {
	g      *rungraph.Graph
	parent []rungraph.NodeID
	// jump is a further ancestor, placed so that any ancestor is reached in a
	// logarithmic number of steps (Myers, 1983). A keep can have a million levels.
	jump  []rungraph.NodeID
	depth []int32
}

func newPostDominators(g *rungraph.Graph) *postDominators {
	top := rungraph.NodeID(len(g.Nodes))
	t := &postDominators{g, make([]rungraph.NodeID, top+1), make([]rungraph.NodeID, top+1), make([]int32, top+1)}
	t.jump[top] = top
	for v := top - 1; v >= 0; v-- {
		parent := top
		if g.Nodes[v].Cycle == 0 {
			for _, s := range g.SlotsOf(v) {
				parent = min(parent, t.ofSlot(s))
			}
		}
		t.parent[v], t.jump[v], t.depth[v] = parent, parent, t.depth[parent]+1
		if far := t.jump[parent]; t.depth[parent]-t.depth[far] == t.depth[far]-t.depth[t.jump[far]] {
			t.jump[v] = t.jump[far]
		}
	}
	return t
}

// ofSlot returns the nearest node that all edges of a slot lead to.
func (t *postDominators) ofSlot(s rungraph.Slot) rungraph.NodeID {
	a := t.g.Edges[s.First].To
	for _, e := range t.g.Edges[s.First+1 : s.End] {
		// Ancestors come later in the graph's order, so the earlier node climbs.
		for b := e.To; a != b; {
			a, b = min(a, b), max(a, b)
			if t.jump[a] <= b {
				a = t.jump[a]
			} else {
				a = t.parent[a]
			}
		}
	}
	return a
}
