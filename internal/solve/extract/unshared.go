package extract

import "context"

// maxReachBits bounds the table of which class reaches which, at 32 MB.
const maxReachBits = 1 << 28

// liftUnshared moves the least cost of each class that no plan reads twice into
// its readers. Where nothing can be shared, as among the orders of one sum,
// this and dropReplaceable amount to dynamic programming.
func (r *reducer) liftUnshared(ctx context.Context) {
	if r.classes() > maxReachBits/max(r.classes(), 1) {
		return
	}
	shared := r.maybeShared(ctx)
	for c := int32(0); int(c) < r.classes() && ctx.Err() == nil; c++ {
		if r.root[c] || !shared.has(c) {
			r.lift(c)
		}
	}
}

// maybeShared returns the classes that two roots reach, or two children of one
// node. Paths stop short of roots: the two readers of a class each hang from a
// nearest root, so their paths part at the top or at a node on the way.
func (g *graph) maybeShared(ctx context.Context) bitset {
	words := (g.classes() + 63) / 64
	table := make(bitset, words*g.classes())
	reach := func(c int32) bitset { return table[int(c)*words:][:words] }
	g.eachComponent(func(k int32) bool { return !g.root[k] }, func(component []int32) {
		all := reach(component[0])
		for _, c := range component {
			all.add(c)
			for _, n := range g.members[c] {
				for _, k := range g.nodes[n].children {
					if !g.root[k] && ctx.Err() == nil {
						all.addAll(reach(k))
					}
				}
			}
		}
		for _, c := range component[1:] {
			copy(reach(c), all)
		}
	})

	shared, seen := make(bitset, words), make(bitset, words)
	overlap := func(classes []int32, roots bool) {
		clear(seen)
		for _, c := range classes {
			if g.root[c] == roots {
				for i, word := range reach(c) {
					shared[i] |= seen[i] & word
					seen[i] |= word
				}
			}
		}
	}
	overlap(g.roots(), true)
	for i := range g.nodes {
		if children := g.nodes[i].children; len(children) > 1 && ctx.Err() == nil {
			overlap(children, false)
		}
	}
	return shared
}
