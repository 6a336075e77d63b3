package costshare

import (
	"context"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// An item is something that a plan pays for once: an edge, or a leaf. Each edge
// of a first slot carries its owner's cost too, since a plan takes only one of
// them. Leaves are numbered after the edges.
type item int32

// A step is one root's copy of a slot. Step 0 is the end of every path.
type step struct {
	// first and end delimit the step's arcs.
	first, end int32
	// sibling is the step of the owner's next slot, or 0.
	sibling int32
}

// unfolding holds a copy of the graph for each flow of each root. No plan passes
// an arc twice, so a root's cheapest plan is its cheapest tree.
type unfolding struct {
	// steps lists readers before producers, except within a cycle. Root i has
	// those from start[i], which is its own, up to start[i+1].
	steps []step
	start []int32
	// next and item are by arc.
	next []int32
	item []item
	// cut is set if some flow was left out.
	cut bool
}

// arcsOf returns the range of a root's arcs.
func (u *unfolding) arcsOf(root int) (first, end int32) {
	return u.steps[u.start[root]].first, u.steps[u.start[root+1]-1].end
}

// Flows branch off until there are this many arcs for each edge, or in all. The
// slots that are left out count as free, which makes the bound weaker.
const (
	arcsPerEdge = 30
	freeArcs    = 100_000
	maxArcs     = 10_000_000
)

type unfolder struct {
	unfolding
	g       *rungraph.Graph
	heights []int32
	// stepOf gives the steps of the nodes of the current flow, and is 0 elsewhere.
	stepOf []int32
	nodes  []rungraph.NodeID
}

// source is a slot at which a flow starts, and the step of the slot before it.
type source struct {
	slot  rungraph.SlotID
	after int32
}

func unfold(ctx context.Context, g *rungraph.Graph) unfolding {
	u := unfolder{g: g, heights: g.ForkHeights(), stepOf: make([]int32, len(g.Nodes))}
	u.steps = []step{{}}
	allowance := min(freeArcs+arcsPerEdge*len(g.Edges), maxArcs)
	for i := range g.Roots {
		r := &g.Roots[i]
		u.start = append(u.start, int32(len(u.steps)))
		u.nodes = append(u.nodes[:0], r.Node)
		flows := u.follow(r, nil)
		for len(flows) > 0 && len(u.next) < allowance && ctx.Err() == nil {
			flows = append(flows[1:], u.follow(r, flows[0])...)
		}
		u.cut = u.cut || len(flows) > 0
	}
	u.start = append(u.start, int32(len(u.steps)))
	return u.unfolding
}

func isLeaf(n *rungraph.Node) bool { return n.First == n.End }

// follow copies one flow and returns those that branch off it.
func (u *unfolder) follow(r *rungraph.Root, sources []source) [][]source {
	g := u.g
	for _, s := range sources {
		u.enter(r, s.slot)
	}
	for i := 0; i < len(u.nodes); i++ {
		n := &g.Nodes[u.nodes[i]]
		for s := n.First; s < n.FlowEnd(); s++ {
			u.enter(r, s)
		}
	}
	slices.Sort(u.nodes)
	next := int32(len(u.steps) + len(sources))
	for _, v := range u.nodes {
		u.stepOf[v], next = next, next+int32(max(g.Nodes[v].FlowEnd()-g.Nodes[v].First, 1))
	}

	var branches [][]source
	index := map[[2]int32]int{}
	branch := func(s rungraph.SlotID) {
		v := g.Slots[s].Owner
		if n := &g.Nodes[v]; s+1 == n.End || !n.Branches() {
			u.cut = u.cut || s+1 < n.End
			return
		}
		key := [2]int32{u.heights[v], int32(s - g.Nodes[v].First)}
		if _, ok := index[key]; !ok {
			index[key], branches = len(branches), append(branches, nil)
		}
		branches[index[key]] = append(branches[index[key]], source{s + 1, int32(len(u.steps) - 1)})
	}
	for _, s := range sources {
		u.steps[s.after].sibling = int32(len(u.steps))
		u.copySlot(r, s.slot)
		branch(s.slot)
	}
	for _, v := range u.nodes {
		n := &g.Nodes[v]
		if isLeaf(n) {
			u.steps = append(u.steps, step{first: int32(len(u.next)), end: int32(len(u.next) + 1)})
			u.next, u.item = append(u.next, 0), append(u.item, item(len(g.Edges))+item(v))
			continue
		}
		u.copySlot(r, n.First)
		for s := n.First + 1; s < n.FlowEnd(); s++ {
			u.steps[len(u.steps)-1].sibling = int32(len(u.steps))
			u.copySlot(r, s)
		}
		branch(n.FlowEnd() - 1)
	}
	for _, v := range u.nodes {
		u.stepOf[v] = 0
	}
	u.nodes = u.nodes[:0]
	return branches
}

// enter adds the producers of a slot to the current flow.
func (u *unfolder) enter(r *rungraph.Root, s rungraph.SlotID) {
	for _, e := range u.g.Edges[u.g.Slots[s].First:u.g.Slots[s].End] {
		n := &u.g.Nodes[e.To]
		if u.stepOf[e.To] == 0 && (n.Cost > 0 || !isLeaf(n)) && !u.g.Forbids(r, e.To) {
			u.stepOf[e.To], u.nodes = -1, append(u.nodes, e.To)
		}
	}
}

func (u *unfolder) copySlot(r *rungraph.Root, s rungraph.SlotID) {
	first := int32(len(u.next))
	for e := u.g.Slots[s].First; e < u.g.Slots[s].End; e++ {
		if to := u.g.Edges[e].To; u.stepOf[to] != 0 || !u.g.Forbids(r, to) {
			u.next, u.item = append(u.next, u.stepOf[to]), append(u.item, item(e))
		}
	}
	u.steps = append(u.steps, step{first: first, end: int32(len(u.next))})
}

// itemCosts returns what a plan pays for each item.
func itemCosts(g *rungraph.Graph) []float64 {
	costs := make([]float64, len(g.Edges)+len(g.Nodes))
	for e := range g.Edges {
		costs[e] = g.Edges[e].Cost
	}
	for v := range g.Nodes {
		n := &g.Nodes[v]
		if isLeaf(n) {
			costs[len(g.Edges)+v] = n.Cost
			continue
		}
		for e := g.Slots[n.First].First; e < g.Slots[n.First].End; e++ {
			costs[e] += n.Cost
		}
	}
	return costs
}
