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
	sets, holder := g.connect(nil)
	find := sets.find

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
			p.nodes = append(p.nodes, v)
			p.edges += len(g.EdgesOf(v))
		}
	}
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(b.edges, a.edges) })

	c := newCopier(g, nil, nil)
	graphs := make([]*Graph, len(parts))
	for i, p := range parts {
		graphs[i] = c.copy(p.nodes, p.roots, p.edges)
		if holder == None || p != partOf[find(holder)] {
			graphs[i].MaxHeld = math.Inf(1)
		}
	}
	return graphs
}

// LargestPart counts the edges of the largest part that the graph would have if
// some nodes tied nothing to their readers.
func (g *Graph) LargestPart(loose []NodeID) float64 {
	sets, _ := g.connect(loose)
	edges := make([]int, len(g.Nodes))
	for v := range NodeID(len(g.Nodes)) {
		edges[sets.find(v)] += len(g.EdgesOf(v))
	}
	return float64(slices.Max(edges))
}

// connect unites each node with its producers, but for loose and settled ones.
// Under a budget it also unites all that hold bytes, and returns one of those, or None.
func (g *Graph) connect(loose []NodeID) (sets nodeSets, holder NodeID) {
	sets, holder = g.AllNodes(), None
	for v := range NodeID(len(g.Nodes)) {
		for _, e := range g.EdgesOf(v) {
			if g.Nodes[e.To].Kind != Settled && !slices.Contains(loose, e.To) {
				sets.unite(v, e.To)
			}
		}
		if g.Nodes[v].Held > 0 && g.Budgeted() {
			if holder != None {
				sets.unite(holder, v)
			}
			holder = v
		}
	}
	return sets, holder
}

// nodeSets is a union-find forest: each node's parent, which for a set's first node is itself.
type nodeSets []NodeID

func (s nodeSets) find(v NodeID) NodeID {
	for s[v] != v {
		s[v] = s[s[v]]
		v = s[v]
	}
	return v
}

func (s nodeSets) unite(u, v NodeID) {
	a, b := s.find(u), s.find(v)
	s[max(a, b)] = min(a, b)
}
