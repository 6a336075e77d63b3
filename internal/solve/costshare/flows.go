package costshare

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// flow is one of a root's flows, as package rungraph defines them.
type flow struct {
	// sources are the slots at which it starts. The root's own flow has none.
	sources []rungraph.SlotID
	// nodes lists what it reaches, producers first.
	nodes []visit
	// branches lists the flows that start at its forks.
	branches []int
	// results follows sources, once the flow is written.
	results []expression
}

type visit struct {
	node rungraph.NodeID
	// entries counts the flow's edges into the node.
	entries int32
}

// tracer finds the flows of one root after another.
type tracer struct {
	g       *rungraph.Graph
	lowest  []rungraph.NodeID
	heights []int32
	// position is a node's place in visits from 1, while its flow is traced.
	position []int32
	visits   []visit
	// copies counts, by node, the current root's flows that reach it.
	copies []int32
	// omitted marks the edges at which flows were cut off. All under them counts
	// as free, which leaves a weaker bound.
	omitted []bool
	// cut is set if one of the current root's was.
	cut bool
	// crossed counts the edges that flows have followed.
	crossed int
}

// trace returns a root's flows, each before its branches. It stops once it has
// crossed the given number of edges in all, and starts no branch past the second.
func (t *tracer) trace(r *rungraph.Root, most, mostForBranches int) []flow {
	t.visits, t.cut = t.visits[:0], false
	flows := []flow{{}}
	for i := 0; i < len(flows); i++ {
		if i > 0 && t.crossed > min(most, mostForBranches) {
			for _, s := range flows[i].sources {
				t.omit(t.g.Slots[s])
			}
			flows[i].sources = nil
			continue
		}
		flows[i].nodes = t.reach(r, flows[i].sources, most)
		flows = t.branch(flows, i)
	}
	return flows
}

// reach returns the nodes of the flow from some slots, or else from the root.
func (t *tracer) reach(r *rungraph.Root, sources []rungraph.SlotID, most int) []visit {
	first := len(t.visits)
	if sources == nil {
		t.enter(r.Node, 1)
	}
	for _, s := range sources {
		t.cross(r, t.g.Slots[s])
	}
	end := first
	for ; end < len(t.visits) && (end == first || t.crossed <= most); end++ {
		v := t.visits[end].node
		if lowest := t.lowest[v]; lowest != rungraph.None && lowest != v {
			t.enter(lowest, 0)
			continue
		}
		for _, s := range t.g.SlotsOf(v) {
			if s.Branch == 0 {
				t.cross(r, s)
			}
		}
	}
	for i, seen := range t.visits[first:] {
		t.position[seen.node] = 0
		if first+i < end {
			t.copies[seen.node]++
			continue
		}
		for _, s := range t.g.SlotsOf(seen.node) {
			t.omit(s)
		}
	}
	t.visits = t.visits[:end]
	nodes := t.visits[first:end:end]
	slices.SortFunc(nodes, func(a, b visit) int { return int(b.node - a.node) })
	return nodes
}

func (t *tracer) cross(r *rungraph.Root, s rungraph.Slot) {
	t.crossed += int(s.End - s.First)
	for _, e := range t.g.Edges[s.First:s.End] {
		if !t.g.Forbids(r, e.To) {
			t.enter(e.To, 1)
		}
	}
}

func (t *tracer) enter(v rungraph.NodeID, entries int32) {
	if t.position[v] == 0 {
		t.visits = append(t.visits, visit{node: v})
		t.position[v] = int32(len(t.visits))
	}
	t.visits[t.position[v]-1].entries += entries
}

// branch appends the flows that start at the forks of one flow.
func (t *tracer) branch(flows []flow, parent int) []flow {
	type key struct{ height, branch int32 }
	var index map[key]int
	for _, seen := range flows[parent].nodes {
		n := &t.g.Nodes[seen.node]
		for s := n.First; n.Fork && s < n.End; s++ {
			slot := t.g.Slots[s]
			if slot.Branch == 0 {
				continue
			}
			if n.Cycle != 0 {
				t.omit(slot)
				continue
			}
			if index == nil {
				index = map[key]int{}
			}
			k := key{t.heights[seen.node], slot.Branch}
			if index[k] == 0 {
				index[k] = len(flows)
				flows[parent].branches = append(flows[parent].branches, len(flows))
				flows = append(flows, flow{})
			}
			flows[index[k]].sources = append(flows[index[k]].sources, s)
		}
	}
	return flows
}

func (t *tracer) omit(s rungraph.Slot) {
	t.cut = true
	if t.omitted == nil {
		t.omitted = make([]bool, len(t.g.Edges))
	}
	for e := s.First; e < s.End; e++ {
		t.omitted[e] = true
	}
}
