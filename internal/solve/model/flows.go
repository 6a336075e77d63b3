package model

import (
	"container/heap"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// A flow is one of package rungraph's, with a column for each edge. All of it
// that enters a node, over however many routes, is at most the node's x: that
// is what the plain rows lack, where k routes at 1/k each pay for only 1/k of
// the node. The routes may be summed because no plan takes two of them.
type flow struct{ sources []source }

// source is an amount of flow at a slot: a sum of columns.
type source struct {
	slot   rungraph.SlotID
	amount []Column
	// whole is set if the amount is all of the owner's x.
	whole bool
}

type inflow struct {
	amount []Column
	edges  int
	// wholeEdges lists the entering edges whose flow is all of their y.
	wholeEdges []rungraph.EdgeID
}

type flowBuilder struct {
	m        *Model
	into     [][]rungraph.EdgeID
	solitary []bool
	heights  []int32
	// implied marks the edges whose row B follows from a flow row.
	implied []bool
	inflows []inflow
	waiting nodeHeap
	// allowance is how many more edges flows may cross. Beyond it the plain
	// rows stand alone, which is weaker and still exact.
	allowance int
}

const (
	crossingsPerEdge = 20
	freeCrossings    = 100_000
	// maxSum is the longest sum that is carried on without a column of its own.
	maxSum = 24
)

func (m *Model) addFlows(into [][]rungraph.EdgeID, solitary []bool) (implied []bool) {
	g := m.g
	b := flowBuilder{
		m: m, into: into, solitary: solitary, heights: g.ForkHeights(),
		implied: make([]bool, len(g.Edges)), inflows: make([]inflow, len(g.Nodes)),
		allowance: freeCrossings + crossingsPerEdge*len(g.Edges),
	}
	for i := range g.Roots {
		r := &g.Roots[i]
		var flows []*flow
		for s := g.Nodes[r.Node].First; s < g.Nodes[r.Node].End; s++ {
			flows = append(flows, &flow{sources: []source{{s, []Column{One}, true}}})
		}
		for j := 0; j < len(flows) && b.allowance > 0; j++ {
			flows = append(flows, b.follow(r, flows[j])...)
		}
	}
	return b.implied
}

// follow writes one flow and returns those that branch off it.
func (b *flowBuilder) follow(r *rungraph.Root, f *flow) []*flow {
	g := b.m.g
	type branch struct{ height, number int32 }
	var branches []*flow
	var cyclic []passage
	index := map[branch]*flow{}
	for _, s := range f.sources {
		b.spread(r, s)
	}
	for len(b.waiting) > 0 {
		v := heap.Pop(&b.waiting).(rungraph.NodeID)
		n := &g.Nodes[v]
		if n.Cycle != 0 {
			// More may yet arrive, so the amount is a column that is defined last.
			c := b.m.addColumn(familyFlow, 1)
			cyclic = append(cyclic, passage{v, c})
			for s := n.First; s < n.End; s++ {
				if g.Slots[s].Branch == 0 {
					b.spread(r, source{slot: s, amount: []Column{c}})
				}
			}
			continue
		}
		amount, whole := b.enter(v)
		for s := n.First; s < n.End; s++ {
			if g.Slots[s].Branch == 0 {
				b.spread(r, source{s, amount, whole})
				continue
			}
			key := branch{b.heights[v], g.Slots[s].Branch}
			if index[key] == nil {
				index[key] = &flow{}
				branches = append(branches, index[key])
			}
			index[key].sources = append(index[key].sources, source{s, amount, whole})
		}
	}
	for _, p := range cyclic {
		b.conserve(p)
	}
	return branches
}

// passage is the amount of a flow at a node in a cycle.
type passage struct {
	node   rungraph.NodeID
	amount Column
}

// (flow) Σ flow into v = f[v] ≤ x[v].
func (b *flowBuilder) conserve(p passage) {
	m := b.m
	m.add(1, b.inflows[p.node].amount...)
	m.add(-1, p.amount)
	m.equals("flow", 0)
	m.add(1, p.amount)
	m.add(-1, m.X[p.node])
	m.atMost("flow", 0)
	b.inflows[p.node] = inflow{}
}

// spread sends an amount through a slot's edges.
func (b *flowBuilder) spread(r *rungraph.Root, from source) {
	s := b.m.g.Slots[from.slot]
	b.allowance -= int(s.End - s.First)
	if s.End-s.First == 1 && len(from.amount) <= maxSum {
		b.arrive(r, s.First, from.amount, from.whole)
		return
	}
	portions := b.m.divide(familyFlow, "flow", s, from.amount, from.whole)
	for i := range portions {
		b.arrive(r, s.First+rungraph.EdgeID(i), portions[i:i+1], from.whole)
	}
}

func (b *flowBuilder) arrive(r *rungraph.Root, e rungraph.EdgeID, amount []Column, whole bool) {
	g, to := b.m.g, b.m.g.Edges[e].To
	if g.Forbids(r, to) {
		b.m.add(1, amount...)
		b.m.atMost("forbid", 0)
		return
	}
	if g.Nodes[to].Kind == rungraph.Settled {
		return
	}
	in := &b.inflows[to]
	in.edges++
	if in.edges == 1 {
		heap.Push(&b.waiting, to)
	}
	in.amount = append(in.amount, amount...)
	if whole {
		in.wholeEdges = append(in.wholeEdges, e)
	}
}

// (flow) Σ flow into v ≤ x[v]. It returns the amount that goes on.
func (b *flowBuilder) enter(v rungraph.NodeID) (amount []Column, whole bool) {
	m, in := b.m, b.inflows[v]
	b.inflows[v] = inflow{}
	if len(in.wholeEdges) == len(b.into[v]) && (b.solitary[v] || in.edges == 1) {
		return m.X[v : v+1], true
	}
	if in.edges > 1 {
		m.add(1, in.amount...)
		m.add(-1, m.X[v])
		m.atMost("flow", 0)
		for _, e := range in.wholeEdges {
			b.implied[e] = true
		}
	}
	return in.amount, false
}

// nodeHeap yields readers before their producers.
type nodeHeap []rungraph.NodeID

func (h nodeHeap) Len() int           { return len(h) }
func (h nodeHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h nodeHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *nodeHeap) Push(v any)        { *h = append(*h, v.(rungraph.NodeID)) }

func (h *nodeHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
