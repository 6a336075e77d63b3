package rungraph

// A flow is a piece of a plan that enters no node twice. It starts at a root
// and goes on through every slot whose [Slot.Branch] is 0. The other slots of a
// fork start flows of their own, one for each branch and fork height:
//
//	        ┌ branch 0 → sum[5m]   → windows     the root's flow
//	divide ─┤
//	        └ branch 1 → count[5m] → windows     a second flow
//
// In a cycle a fork has no height, and its other slots start no flow.

// ForkHeights returns, for each node, the most forks on a path of a flow from
// it. So two forks of one height in a flow never depend on one node.
func (g *Graph) ForkHeights() []int32 {
	heights := make([]int32, len(g.Nodes))
	if !g.HasForks() {
		return heights
	}
	g.BottomUp(g.AllNodes(), func(v NodeID) bool {
		n, height := &g.Nodes[v], int32(0)
		for _, s := range g.SlotsOf(v) {
			if s.Branch != 0 {
				continue
			}
			for _, e := range g.Edges[s.First:s.End] {
				height = max(height, heights[e.To])
			}
		}
		if n.Fork && n.Cycle == 0 {
			height++
		}
		changed := height != heights[v]
		heights[v] = height
		return changed
	})
	return heights
}

// Solitary marks the nodes that have at most one reader in any plan.
func (g *Graph) Solitary() []bool { return g.enteredByOneFlow(true) }

// Private marks the nodes that only one flow can reach. They are solitary, and
// so is everything above them.
func (g *Graph) Private() []bool { return g.enteredByOneFlow(false) }

// enteredByOneFlow labels each slot with its flow. A node that is entered under
// one label only is marked, and hands the label on. Any other node starts new
// labels if restart is set, and has nothing marked under it if not.
func (g *Graph) enteredByOneFlow(restart bool) []bool {
	const unread, mixed = 0, -1
	type branch struct{ label, height, number int32 }
	var (
		heights  []int32
		entered  = make([]int32, len(g.Nodes))
		marked   = make([]bool, len(g.Nodes))
		branches = map[branch]int32{}
		labels   int32
	)
	fresh := func() int32 {
		labels++
		return labels
	}
	branchLabel := func(v NodeID, own, number int32) int32 {
		if heights == nil {
			heights = g.ForkHeights()
		}
		b := branch{own, heights[v], number}
		if branches[b] == unread {
			branches[b] = fresh()
		}
		return branches[b]
	}
	for v := range NodeID(len(g.Nodes)) {
		own, cyclic := entered[v], g.Nodes[v].Cycle != 0
		marked[v] = own != mixed && !cyclic
		if own == unread || !marked[v] && restart {
			own = fresh()
		}
		for _, s := range g.SlotsOf(v) {
			label := own
			switch {
			case !marked[v] && !restart:
				label = mixed
			case s.Branch != 0 && cyclic:
				label = fresh()
			case s.Branch != 0:
				label = branchLabel(v, own, s.Branch)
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
	return marked
}
