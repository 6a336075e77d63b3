package rungraph

import (
	"slices"

	"github.com/planselect/planselect/memo"
)

// Trait is a way in which a query's requirements can touch a node.
type Trait uint8

const (
	// Inexact nodes are, or can read, an approximate run.
	Inexact Trait = 1 << iota
	// Guarded nodes are, or can read, a guarded run.
	Guarded
	// Timed nodes can add latency to a query that bounds it.
	Timed
)

// Traits returns the traits of each node. A node with none serves any reader,
// whatever is chosen under it.
func (g *Graph) Traits() []Trait {
	traits, all := make([]Trait, len(g.Nodes)), g.AllNodes()
	var present Trait
	for v := range g.Nodes {
		if g.Nodes[v].Approximate {
			traits[v] |= Inexact
		}
		if g.Nodes[v].Guarded {
			traits[v] |= Guarded
		}
		present |= traits[v]
	}
	bounded := g.underLatencyBounds(all)
	if present == 0 && bounded == nil {
		return traits
	}
	g.BottomUp(all, func(v NodeID) bool {
		if g.Nodes[v].Kind == Pin {
			return false
		}
		t, slow := traits[v], g.Nodes[v].Latency > 0
		for _, e := range g.EdgesOf(v) {
			t |= traits[e.To]
			slow = slow || e.Latency > 0
		}
		if slow {
			t |= Timed
		}
		if bounded == nil || !bounded[v] {
			t &^= Timed
		}
		changed := t != traits[v]
		traits[v] = t
		return changed
	})
	return traits
}

// underLatencyBounds marks the nodes that a root with a latency bound reaches.
// It returns nil if there is no such root.
func (g *Graph) underLatencyBounds(all []NodeID) []bool {
	if !g.HasLatencyBounds() {
		return nil
	}
	bounded := make([]bool, len(g.Nodes))
	for _, r := range g.Roots {
		bounded[r.Node] = r.MaxLatency > 0
	}
	g.TopDown(all, func(v NodeID) (changed bool) {
		for _, e := range g.EdgesOf(v) {
			if bounded[v] && !bounded[e.To] {
				bounded[e.To], changed = true, true
			}
		}
		return changed
	})
	return bounded
}

// HasLatencyBounds reports whether some root has one.
func (g *Graph) HasLatencyBounds() bool {
	return slices.ContainsFunc(g.Roots, func(r Root) bool { return r.MaxLatency > 0 })
}

// TooMany is a count of approximate runs that no target allows.
const TooMany = memo.MaxApproximations + 1

// MostApproximations bounds, for each node, the approximate runs that a plan can put at
// or under it, counted once per path.
func (g *Graph) MostApproximations(traits []Trait) []int {
	most := make([]int, len(g.Nodes))
	for v := NodeID(len(g.Nodes)) - 1; v >= 0; v-- {
		if traits[v]&Inexact == 0 {
			continue
		}
		n := &g.Nodes[v]
		if n.Approximate {
			most[v] = 1
		}
		if n.Cycle != 0 {
			most[v] = TooMany
		}
		for _, s := range g.SlotsOf(v) {
			under := 0
			for _, e := range g.Edges[s.First:s.End] {
				under = max(under, most[e.To])
			}
			most[v] = min(most[v]+under, TooMany)
		}
	}
	return most
}

// IsRunOf reports whether the node is a run of a required candidate.
func (n *Node) IsRunOf(id memo.CandidateID) bool { return n.Guarded && n.Candidate == id }

// Leading marks in leads those of the nodes that are, or can read, a run of a
// required candidate, and returns leads.
func (g *Graph) Leading(id memo.CandidateID, nodes []NodeID, leads []bool) []bool {
	g.BottomUp(nodes, func(v NodeID) bool {
		was := leads[v]
		leads[v] = g.Nodes[v].IsRunOf(id) || slices.ContainsFunc(g.EdgesOf(v), func(e Edge) bool { return leads[e.To] })
		return leads[v] != was
	})
	return leads
}

// SlotLeads reports whether an edge of a slot enters a marked node.
func (g *Graph) SlotLeads(s SlotID, leads []bool) bool {
	return slices.ContainsFunc(g.Edges[g.Slots[s].First:g.Slots[s].End], func(e Edge) bool { return leads[e.To] })
}
