package rungraph

import "slices"

// AllNodes returns the IDs of all nodes, in order.
func (g *Graph) AllNodes() []NodeID {
	nodes := make([]NodeID, len(g.Nodes))
	for v := range nodes {
		nodes[v] = NodeID(v)
	}
	return nodes
}

// BottomUp calls update on producers before their readers. The nodes must be in
// the graph's order. On a cycle it repeats until no call reports a change.
func (g *Graph) BottomUp(nodes []NodeID, update func(NodeID) bool) {
	for end := len(nodes); end > 0; {
		first, cycle := end-1, g.cycleOf(nodes[end-1])
		for cycle != 0 && first > 0 && g.Nodes[nodes[first-1]].Cycle == cycle {
			first--
		}
		if cycle == 0 {
			update(nodes[first])
		} else {
			g.updateUntilStable(nodes[first:end], up, update)
		}
		end = first
	}
}

// TopDown is [Graph.BottomUp] with readers before their producers. Its update
// reports whether it changed something for the node's producers.
func (g *Graph) TopDown(nodes []NodeID, update func(NodeID) bool) {
	for first := 0; first < len(nodes); {
		end, cycle := first+1, g.cycleOf(nodes[first])
		for cycle != 0 && end < len(nodes) && g.Nodes[nodes[end]].Cycle == cycle {
			end++
		}
		if cycle == 0 {
			update(nodes[first])
		} else {
			g.updateUntilStable(nodes[first:end], down, update)
		}
		first = end
	}
}

func (g *Graph) cycleOf(v NodeID) int32 {
	if !g.Cyclic {
		return 0
	}
	return g.Nodes[v].Cycle
}

// direction is the way in which a change spreads: up to readers, or down to producers.
type direction bool

const up, down direction = true, false

// updateUntilStable is the Bellman-Ford algorithm. It first sweeps back and forth,
// which needs no memory and settles most cycles. A path that zigzags through the
// order would take a sweep for each step, so it then follows the changes by a queue.
func (g *Graph) updateUntilStable(nodes []NodeID, spread direction, update func(NodeID) bool) {
	const sweeps = 16
	backward := spread == up
	for range sweeps {
		if !sweep(nodes, backward, update) {
			return
		}
		backward = !backward
	}
	affected, idle := g.affectedBy(nodes, spread), map[NodeID]bool{}
	for queue := slices.Clone(nodes); len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		idle[v] = true
		if !update(v) {
			continue
		}
		for _, next := range affected[v] {
			if idle[next] {
				idle[next] = false
				queue = append(queue, next)
			}
		}
	}
}

func sweep(nodes []NodeID, backward bool, update func(NodeID) bool) (changed bool) {
	for i, v := range nodes {
		if backward {
			v = nodes[len(nodes)-1-i]
		}
		if update(v) {
			changed = true
		}
	}
	return changed
}

// affectedBy lists the nodes to which a change at each of some nodes spreads.
func (g *Graph) affectedBy(nodes []NodeID, spread direction) map[NodeID][]NodeID {
	affected := make(map[NodeID][]NodeID, len(nodes))
	for _, v := range nodes {
		for _, e := range g.EdgesOf(v) {
			if spread == up {
				affected[e.To] = append(affected[e.To], v)
			} else {
				affected[v] = append(affected[v], e.To)
			}
		}
	}
	return affected
}

// AtOrUnder marks the marked edges and all that they lead to.
func (g *Graph) AtOrUnder(marked []bool) []bool {
	under, reached := slices.Clone(marked), make([]bool, len(g.Nodes))
	g.TopDown(g.AllNodes(), func(v NodeID) (changed bool) {
		for e, end := g.edgeRange(v); e < end; e++ {
			under[e] = under[e] || reached[v]
			if to := g.Edges[e].To; under[e] && !reached[to] {
				reached[to], changed = true, true
			}
		}
		return changed
	})
	return under
}

// Walker lists what a node reaches, in time that does not depend on the rest
// of the graph.
type Walker struct {
	g    *Graph
	seen []bool
}

// NewWalker returns a walker of g.
func NewWalker(g *Graph) *Walker { return &Walker{g, make([]bool, len(g.Nodes))} }

// Reach returns from and the nodes that it reaches through accepted nodes, in
// the graph's order.
func (w *Walker) Reach(from NodeID, accept func(NodeID) bool) []NodeID {
	nodes := []NodeID{from}
	w.seen[from] = true
	for i := 0; i < len(nodes); i++ {
		for _, e := range w.g.EdgesOf(nodes[i]) {
			if !w.seen[e.To] && accept(e.To) {
				w.seen[e.To] = true
				nodes = append(nodes, e.To)
			}
		}
	}
	for _, v := range nodes {
		w.seen[v] = false
	}
	slices.Sort(nodes)
	return nodes
}
