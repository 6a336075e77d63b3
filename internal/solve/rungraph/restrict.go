package rungraph

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/scc"
)

// Without returns the graph less the dropped edges, and less all that this
// leaves unreachable or impossible to compute. It returns nil if a root is.
func (g *Graph) Without(dropped []bool) *Graph {
	rest, _ := g.restrict(dropped, nil, g.reorder(dropped))
	return rest
}

// Settle returns the graph with the marked nodes as roots of their own, and
// their readers reading a free leaf instead. Every plan must hold them.
func (g *Graph) Settle(settled []bool) *Graph {
	rest, _ := g.restrict(nil, settled, g.reorder(nil))
	return rest
}

// ordering lists nodes readers first, and numbers their cycles.
type ordering struct {
	nodes []NodeID
	cycle []int32 // by node; nil if there is no cycle
}

func (g *Graph) reorder(dropped []bool) ordering {
	if g.Cyclic {
		return g.order(dropped)
	}
	return ordering{nodes: g.AllNodes()}
}

type remainingEdges struct {
	g       *Graph
	dropped []bool
}

func (r remainingEdges) Out(v int32) (int32, int32) {
	first, end := r.g.edgeRange(NodeID(v))
	return int32(first), int32(end)
}

func (r remainingEdges) Head(e int32) int32 {
	if r.dropped != nil && r.dropped[e] {
		return None
	}
	return int32(r.g.Edges[e].To)
}

func (g *Graph) order(dropped []bool) ordering {
	o := ordering{nodes: make([]NodeID, 0, len(g.Nodes))}
	var cycles int32
	scc.Each(remainingEdges{g, dropped}, len(g.Nodes), func(component []int32) {
		if len(component) > 1 {
			cycles++
			if o.cycle == nil {
				o.cycle = make([]int32, len(g.Nodes))
			}
		}
		for _, v := range slices.Backward(component) {
			o.nodes = append(o.nodes, NodeID(v))
			if len(component) > 1 {
				o.cycle[v] = cycles
			}
		}
	})
	slices.Reverse(o.nodes)
	return o
}

// EdgesLeft counts the edges that [Graph.Without] would keep. It reports false if
// that would return nil.
func (g *Graph) EdgesLeft(dropped []bool) (int, bool) {
	r := g.remainder(dropped, g.reorder(dropped))
	return r.edges, r.stuck == None
}

// remainder is what dropping some edges leaves of a graph.
type remainder struct {
	// stuck is the index of a root that has no plan, or None.
	stuck int
	// reached is by node, and usable by edge.
	reached, usable []bool
	edges           int
}

func (g *Graph) remainder(dropped []bool, o ordering) remainder {
	computable := g.computable(dropped, o)
	r := remainder{stuck: slices.IndexFunc(g.Roots, func(r Root) bool { return !computable[r.Node] })}
	if r.stuck != None {
		return r
	}
	r.reached, r.usable = make([]bool, len(g.Nodes)), make([]bool, len(g.Edges))
	for _, root := range g.Roots {
		r.reached[root.Node] = true
	}
	// Readers come first, so only an edge within a cycle can call for another sweep.
	swept := make([]bool, len(g.Nodes))
	var late []NodeID
	follow := func(v NodeID) {
		for e, end := g.edgeRange(v); e < end; e++ {
			to := g.Edges[e].To
			if dropped != nil && dropped[e] || !computable[to] {
				continue
			}
			if swept[to] && !r.reached[to] {
				late = append(late, to)
			}
			r.usable[e], r.reached[to] = true, true
			r.edges++
		}
	}
	for _, v := range o.nodes {
		swept[v] = true
		if r.reached[v] {
			follow(v)
		}
		for len(late) > 0 {
			next := late[len(late)-1]
			late = late[:len(late)-1]
			follow(next)
		}
	}
	return r
}

// restrict copies what is left of g in the given order. If a root has no plan,
// it returns nil and the index of that root.
func (g *Graph) restrict(dropped, settled []bool, o ordering) (*Graph, int) {
	r := g.remainder(dropped, o)
	if r.stuck != None {
		return nil, r.stuck
	}
	roots := slices.Clone(g.Roots)
	for v, ok := range settled {
		if ok {
			roots = append(roots, Root{Node: NodeID(v), Query: None})
		}
	}
	nodes := slices.DeleteFunc(o.nodes, func(v NodeID) bool { return !r.reached[v] || g.Nodes[v].Kind == Settled })
	rest := newCopier(g, r.usable, settled).copy(nodes, roots, r.edges)
	rest.Cyclic = false
	for i, v := range nodes {
		rest.Nodes[i].Cycle = 0
		if o.cycle != nil && o.cycle[v] != 0 {
			rest.Nodes[i].Cycle, rest.Cyclic = o.cycle[v], true
		}
	}
	return rest, None
}

// computable marks the nodes that some acyclic choice of edges grounds.
func (g *Graph) computable(dropped []bool, o ordering) []bool {
	computable := make([]bool, len(g.Nodes))
	fillable := func(s Slot) bool {
		for e := s.First; e < s.End; e++ {
			if (dropped == nil || !dropped[e]) && computable[g.Edges[e].To] {
				return true
			}
		}
		return false
	}
	update := func(v NodeID) bool {
		if computable[v] || slices.ContainsFunc(g.SlotsOf(v), func(s Slot) bool { return !fillable(s) }) {
			return false
		}
		computable[v] = true
		return true
	}
	if o.cycle != nil {
		g.updateUntilStable(o.nodes, up, update)
		return computable
	}
	for _, v := range slices.Backward(o.nodes) {
		update(v)
	}
	return computable
}
