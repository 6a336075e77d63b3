package rungraph

// copier copies sets of nodes of one graph into graphs of their own.
type copier struct {
	g *Graph
	// usable is by edge, and nil if all are.
	usable []bool
	// free marks the nodes whose readers are to read a settled leaf. Looking at the
	// producer of each edge itself would miss the cache.
	free       []bool
	renumbered []NodeID
}

// newCopier takes the nodes to settle, which may be nil.
func newCopier(g *Graph, usable, settled []bool) copier {
	c := copier{g: g, usable: usable, free: make([]bool, len(g.Nodes)), renumbered: make([]NodeID, len(g.Nodes))}
	copy(c.free, settled)
	for v := range g.Nodes {
		c.free[v] = c.free[v] || g.Nodes[v].Kind == Settled
	}
	return c
}

// copy needs nodes to hold every producer that they read, but for settled ones.
func (c copier) copy(nodes []NodeID, roots []Root, edges int) *Graph {
	g, slots := c.g, 0
	for i, v := range nodes {
		c.renumbered[v] = NodeID(i)
		slots += len(g.SlotsOf(v))
	}
	out := &Graph{Memo: g.Memo, Contexts: g.Contexts, Roots: roots, MaxHeld: g.MaxHeld}
	out.Nodes, out.Slots, out.Edges = make([]Node, 0, len(nodes)+1), make([]Slot, 0, slots), make([]Edge, 0, edges)
	leaf, needsLeaf := NodeID(len(nodes)), false
	for _, v := range nodes {
		n := g.Nodes[v]
		n.First = SlotID(len(out.Slots))
		for _, s := range g.SlotsOf(v) {
			first := EdgeID(len(out.Edges))
			for e := s.First; e < s.End; e++ {
				if c.usable != nil && !c.usable[e] {
					continue
				}
				edge := g.Edges[e]
				if c.free[edge.To] {
					edge.To, needsLeaf = leaf, true
				} else {
					edge.To = c.renumbered[edge.To]
				}
				out.Edges = append(out.Edges, edge)
			}
			s.Owner, s.First, s.End = c.renumbered[v], first, EdgeID(len(out.Edges))
			out.Slots = append(out.Slots, s)
		}
		n.End = SlotID(len(out.Slots))
		out.Nodes = append(out.Nodes, n)
		out.Cyclic = out.Cyclic || n.Cycle != 0
	}
	if needsLeaf {
		out.Nodes = append(out.Nodes, Node{Kind: Settled, Candidate: None})
	}
	for i := range roots {
		roots[i].Node = c.renumbered[roots[i].Node]
	}
	return out
}
