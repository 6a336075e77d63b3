package extract

import (
	"cmp"
	"context"
	"slices"
)

// maxNeeds bounds the needs kept for a class. Any subset of them is sound.
const maxNeeds = 32

// needs holds, for each class, classes that lie at or below it in every plan.
type needs struct {
	of    [][]int32
	trees *derivation
}

// findNeeds solves needs(c) = {c} ∪ ⋂ over c's nodes of ⋃ over their children
// of needs(child). It starts from one node per class and only removes, so the
// sets mean nothing if ctx ends first.
func findNeeds(ctx context.Context, g *graph) (_ *needs, ok bool) {
	ns := &needs{of: make([][]int32, g.classes()), trees: newDerivation(g).cheapestTrees(g.costs())}
	marked := newSet(g.classes())
	var list []int32
	for _, c := range ns.trees.order {
		marked.clear()
		list = append(list[:0], c)
		for _, k := range g.nodes[ns.trees.best[c]].children {
			for _, need := range ns.of[k] {
				if len(list) < maxNeeds && !marked.has(need) {
					marked.add(need)
					list = append(list, need)
				}
			}
		}
		ns.of[c] = slices.Clone(list)
	}

	queued := filled(len(g.nodes), true)
	todo := make([]int32, 0, len(g.nodes))
	for _, c := range ns.trees.order {
		todo = append(todo, g.members[c]...)
	}
	for ; len(todo) > 0 && ctx.Err() == nil; todo = todo[1:] {
		queued[todo[0]] = false
		n := &g.nodes[todo[0]]
		c, before := n.class, len(ns.of[n.class])
		if before == 1 {
			continue
		}
		ns.mark(marked, n)
		ns.of[c] = slices.DeleteFunc(ns.of[c], func(need int32) bool { return need != c && !marked.has(need) })
		if len(ns.of[c]) == before {
			continue
		}
		for _, p := range g.parents[c] {
			if !queued[p] {
				queued[p], todo = true, append(todo, p)
			}
		}
	}
	return ns, len(todo) == 0
}

// mark sets marked to the classes that lie below n in every plan.
func (ns *needs) mark(marked *set, n *node) {
	marked.clear()
	for _, k := range n.children {
		marked.addAll(ns.of[k])
	}
}

// promoteNeeded makes a root of every class that a root needs.
func (r *reducer) promoteNeeded(_ context.Context, ns *needs) int {
	before := len(r.roots())
	for _, c := range slices.Backward(ns.trees.order) {
		if r.root[c] {
			for _, need := range ns.of[c] {
				r.root[need] = true
			}
		}
	}
	return len(r.roots()) - before
}

// dropCircular drops a node whose children need its own class. Unlike cutting
// cycles, this loses no plan.
func (r *reducer) dropCircular(_ context.Context, ns *needs) (dropped int) {
	for i := range r.nodes {
		n := &r.nodes[i]
		if slices.ContainsFunc(n.children, func(k int32) bool { return slices.Contains(ns.of[k], n.class) }) {
			n.dropped = true
			dropped++
		}
	}
	return dropped
}

// dropReplaceable drops a node that costs at least as much as a sibling plus
// the cheapest trees for what that sibling reads and the node does not need.
// The nodes of those trees are never dropped.
func (r *reducer) dropReplaceable(ctx context.Context, ns *needs) (dropped int) {
	var rivals []int32
	for c := 0; c < r.classes() && ctx.Err() == nil; c++ {
		members := r.live(&r.members[c])
		rivals = append(rivals[:0], members...)
		slices.SortStableFunc(rivals, func(a, b int32) int { return cmp.Compare(r.nodes[a].cost, r.nodes[b].cost) })
		rivals = rivals[:min(len(rivals), maxRivals)]
		for _, n := range members {
			if n != ns.trees.best[c] && r.replaceable(n, rivals, ns) {
				r.nodes[n].dropped = true
				dropped++
			}
		}
	}
	return dropped
}

func (r *reducer) replaceable(i int32, rivals []int32, ns *needs) bool {
	n := &r.nodes[i]
	ns.mark(r.marked, n)
	for _, j := range rivals {
		rival := &r.nodes[j]
		if rival.cost > n.cost {
			break
		}
		cost := rival.cost
		for _, k := range rival.children {
			if !r.marked.has(k) {
				cost += ns.trees.price[k]
			}
		}
		if cost <= n.cost && j != i && !rival.dropped {
			return true
		}
	}
	return false
}
