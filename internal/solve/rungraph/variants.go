package rungraph

import (
	"math"
	"slices"
)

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
