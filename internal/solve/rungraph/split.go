package rungraph

import (
	"cmp"
	"math"
	"slices"
)

// Split returns the independent parts of the graph, largest first. A budget
// ties together all that holds bytes, and the other parts have none.
func (g *Graph) Split() []*Graph {
	if len(g.Roots) == 1 {
		return []*Graph{g}
	}
	leader := g.AllNodes()
	find := func(v NodeID) NodeID {
		for leader[v] != v {
			leader[v] = leader[leader[v]]
			v = leader[v]
		}
		return v
	}
	unite := func(u, v NodeID) {
		a, b := find(u), find(v)
		leader[max(a, b)] = min(a, b)
	}
	holder := NodeID(None)
	for v := range NodeID(len(g.Nodes)) {
		for _, e := range g.EdgesOf(v) {
			if g.Nodes[e.To].Kind != Settled {
				unite(v, e.To)
			}
		}
		if g.Nodes[v].Held > 0 && g.Budgeted() {
			if holder != None {
				unite(holder, v)
			}
			holder = v
		}
	}

	type part struct {
		nodes []NodeID
		roots []Root
		edges int
	}
	var parts []*part
	partOf := make([]*part, len(g.Nodes))
	for _, r := range g.Roots {
		l := find(r.Node)
		if partOf[l] == nil {
			partOf[l] = &part{}
			parts = append(parts, partOf[l])
		}
		partOf[l].roots = append(partOf[l].roots, r)
	}
	if len(parts) == 1 {
		return []*Graph{g}
	}
	for v := range NodeID(len(g.Nodes)) {
		if p := partOf[find(v)]; p != nil {
			p.nodes, p.edges = append(p.nodes, v), p.edges+len(g.EdgesOf(v))
		}
	}
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(b.edges, a.edges) })

	c := copier{g: g, renumbered: make([]NodeID, len(g.Nodes))}
	graphs := make([]*Graph, len(parts))
	for i, p := range parts {
		graphs[i] = c.copy(p.nodes, p.roots, p.edges)
		if holder == None || p != partOf[find(holder)] {
			graphs[i].MaxHeld = math.Inf(1)
		}
	}
	return graphs
}

// WithRoots returns the graph with other roots and another budget. The roots
// must be nodes that nothing reads.
func (g *Graph) WithRoots(roots []Root, maxHeld float64) *Graph {
	changed := *g
	changed.Roots, changed.MaxHeld = roots, maxHeld
	if len(roots) == len(g.Roots) {
		return &changed
	}
	return changed.Without(nil)
}

// WithNodes returns the graph with edited copies of its nodes.
func (g *Graph) WithNodes(edit func(NodeID, *Node)) *Graph {
	changed := *g
	changed.Nodes = slices.Clone(g.Nodes)
	for v := range changed.Nodes {
		edit(NodeID(v), &changed.Nodes[v])
	}
	return &changed
}

// PricedByBytes returns the graph with no budget, in which a plan costs the bytes that it holds.
func (g *Graph) PricedByBytes() *Graph {
	priced := g.WithNodes(func(_ NodeID, n *Node) { n.Cost = n.Held })
	priced.MaxHeld, priced.Edges = math.Inf(1), slices.Clone(g.Edges)
	for e := range priced.Edges {
		priced.Edges[e].Cost = 0
	}
	return priced
}
