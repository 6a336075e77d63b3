package rungraph

import (
	"iter"
	"slices"
	"sort"
)

// Choice is a plan on a graph: an edge for each slot, or None. Only the slots
// of the nodes that the roots reach through it count.
type Choice []EdgeID

// NewChoice returns a choice that fills no slot.
func (g *Graph) NewChoice() Choice { return slices.Repeat(Choice{None}, len(g.Slots)) }

// Selected returns the nodes of a plan, producers first. It reports false if
// the plan has a cycle or leaves a slot empty.
func (g *Graph) Selected(c Choice) ([]NodeID, bool) {
	k := Checker{g: g, state: make([]visit, len(g.Nodes))}
	for i := range g.Roots {
		if !k.collect(g.Roots[i].Node, c) {
			return nil, false
		}
	}
	return k.nodes, true
}

// Grounded marks the nodes under which a choice fills every slot and has no cycle.
func (g *Graph) Grounded(c Choice) []bool {
	grounded := make([]bool, len(g.Nodes))
	lacking := func(e EdgeID) bool { return e == None || !grounded[g.Edges[e].To] }
	g.BottomUp(g.AllNodes(), func(v NodeID) bool {
		was := grounded[v]
		grounded[v] = !slices.ContainsFunc(c[g.Nodes[v].First:g.Nodes[v].End], lacking)
		return grounded[v] != was
	})
	return grounded
}

// Cost returns the model's objective for a complete, acyclic plan.
func (g *Graph) Cost(c Choice) float64 {
	nodes, _ := g.Selected(c)
	total := 0.0
	for _, v := range nodes {
		n := &g.Nodes[v]
		total += n.Cost
		for _, e := range c[n.First:n.End] {
			total += g.Edges[e].Cost
		}
	}
	return total
}

// EdgesTaken lists the edges of a complete, acyclic plan.
func (g *Graph) EdgesTaken(c Choice) []EdgeID {
	nodes, _ := g.Selected(c)
	edges := make([]EdgeID, 0, len(nodes))
	for _, v := range nodes {
		edges = append(edges, c[g.Nodes[v].First:g.Nodes[v].End]...)
	}
	return edges
}

// Origins returns the edges of a plan as those of the graph that [Build]
// returned. The origins of the parts of a graph together are a plan for it.
func (g *Graph) Origins(c Choice) []EdgeID {
	origins := g.EdgesTaken(c)
	for i, e := range origins {
		origins[i] = g.Edges[e].Origin
	}
	slices.Sort(origins)
	return origins
}

// ChoiceOf returns the choice of those edges whose origin is in a sorted list.
func (g *Graph) ChoiceOf(origins []EdgeID) Choice {
	c := g.NewChoice()
	for s, slot := range g.Slots {
		// The origins of a slot's edges rise, and no other slot has one between.
		edges := g.Edges[slot.First:slot.End]
		if i, _ := slices.BinarySearch(origins, edges[0].Origin); i < len(origins) {
			j := sort.Search(len(edges), func(j int) bool { return edges[j].Origin >= origins[i] })
			if j < len(edges) && edges[j].Origin == origins[i] {
				c[s] = slot.First + EdgeID(j)
			}
		}
	}
	return c
}

// Costs yields the cost of each node and edge.
func (g *Graph) Costs() iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for v := range g.Nodes {
			if !yield(g.Nodes[v].Cost) {
				return
			}
		}
		for e := range g.Edges {
			if !yield(g.Edges[e].Cost) {
				return
			}
		}
	}
}
