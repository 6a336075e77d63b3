package rungraph

import "github.com/planselect/planselect/memo"

// A flow is a piece of a plan that enters no node twice. It starts at a root
// and goes on through every slot, except that at a fork it takes the first slot
// only. The other slots start flows of their own, one per input and fork height.

// markForks sets [Node.Fork]. Slots that can reach one node can reach one leaf,
// so it compares sets of leaves. Each group of leaves gets one of 64 bits, and
// a clash only marks a fork too many.
func (g *Graph) markForks() {
	leaves, bit := make([]uint64, len(g.Nodes)), map[memo.GroupID]uint64{}
	g.BottomUp(g.AllNodes(), func(v NodeID) bool {
		n, all := &g.Nodes[v], uint64(0)
		if n.First == n.End {
			group := g.Memo.Candidate(n.Candidate).Group
			if bit[group] == 0 {
				bit[group] = 1 << (len(bit) % 64)
			}
			all = bit[group]
		}
		for _, s := range g.SlotsOf(v) {
			var under uint64
			for _, e := range g.Edges[s.First:s.End] {
				under |= leaves[e.To]
			}
			n.Fork, all = n.Fork || all&under != 0, all|under
		}
		all, leaves[v] = leaves[v], all
		return all != leaves[v]
	})
}

// FlowEnd returns the end of the slots through which a flow goes on.
func (n *Node) FlowEnd() SlotID {
	if n.Fork {
		return n.First + 1
	}
	return n.End
}

// Branches reports whether the other slots start flows. In a cycle they do not,
// since a fork there has no height.
func (n *Node) Branches() bool { return n.Fork && n.Cycle == 0 }

// ForkHeights returns, for each node, the most branchings on a path of a flow from
// it. So two forks of one height in a flow never depend on one node.
func (g *Graph) ForkHeights() []int32 {
	heights := make([]int32, len(g.Nodes))
	g.BottomUp(g.AllNodes(), func(v NodeID) bool {
		n, height := &g.Nodes[v], int32(0)
		for _, s := range g.Slots[n.First:n.FlowEnd()] {
			for _, e := range g.Edges[s.First:s.End] {
				height = max(height, heights[e.To])
			}
		}
		if n.Branches() {
			height++
		}
		height, heights[v] = heights[v], height
		return height != heights[v]
	})
	return heights
}

// Solitary marks the nodes that have at most one reader in any plan.
//
// It labels each slot with its flow. A node that is entered under one label
// only is solitary, and hands the label on. Any other starts new labels.
func (g *Graph) Solitary() []bool {
	const unread, mixed = 0, -1
	type branch struct{ label, height, input int32 }
	var (
		heights  = g.ForkHeights()
		entered  = make([]int32, len(g.Nodes))
		solitary = make([]bool, len(g.Nodes))
		branches = map[branch]int32{}
		labels   int32
	)
	for v := range NodeID(len(g.Nodes)) {
		own := entered[v]
		solitary[v] = own != mixed && g.Nodes[v].Cycle == 0
		for i, s := range g.SlotsOf(v) {
			label := own
			if !solitary[v] || own == unread {
				labels++
				label = labels
			} else if i > 0 && g.Nodes[v].Fork {
				b := branch{own, heights[v], int32(i)}
				if label = branches[b]; label == unread {
					labels++
					label, branches[b] = labels, labels
				}
			}
			for _, e := range g.Edges[s.First:s.End] {
				if entered[e.To] == unread {
					entered[e.To] = label
				} else if entered[e.To] != label {
					entered[e.To] = mixed
				}
			}
		}
	}
	return solitary
}
