package extract

import "context"

// A class is unshared if no plan reads it twice. Its least cost can then move
// into its readers. Where nothing can be shared, as among the orders of one sum,
// that and dropReplaceable amount to dynamic programming.
//
// A class can be read twice only if two roots reach it, or two children of one
// node. Paths stop short of roots: the two readers of a class each hang from a
// nearest root, so their paths part at the top or at a node on the way. Both
// then reach all that the class does. So give some classes a mark, and collect
// the marks that are reached twice: a class that reaches any other is unshared.

const (
	// leafMarks is the number of marks for leaves. Further leaves reuse them, which
	// only makes more classes seem shared.
	leafMarks = 256
	// maxMarkBits bounds the table of which class reaches which mark, at 32 MB.
	maxMarkBits = 1 << 28
)

// liftUnsharedByLeaves marks the leaves alone, in linear time and memory. That is
// exact for join orders, whose inputs have no table in common.
func (r *reducer) liftUnsharedByLeaves(ctx context.Context) int {
	marks, leaves := filled(r.classes(), none), int32(0)
	for i := range r.nodes {
		if n := &r.nodes[i]; marks[n.class] == none && !r.root[n.class] && r.readsOnlyRoots(n) {
			marks[n.class] = leaves % leafMarks
			leaves++
		}
	}
	return r.liftByMarks(ctx, marks, int(min(leaves, leafMarks)))
}

func (g *graph) readsOnlyRoots(n *node) bool {
	for _, k := range n.children {
		if !g.root[k] {
			return false
		}
	}
	return true
}

// liftUnshared gives every class a mark of its own, if the table fits.
func (r *reducer) liftUnshared(ctx context.Context) int {
	if r.classes() > maxMarkBits/max(r.classes(), 1) {
		return 0
	}
	return r.liftByMarks(ctx, upTo(r.classes()), r.classes())
}

func (r *reducer) liftByMarks(ctx context.Context, marks []int32, distinct int) (lifted int) {
	reach := r.marksReached(ctx, marks, distinct)
	twice := r.reachedTwice(ctx, reach, distinct)
	for c := int32(0); int(c) < r.classes() && ctx.Err() == nil; c++ {
		if r.root[c] || !twice.hasAll(reach[c]) {
			lifted += r.lift(c)
		}
	}
	return lifted
}

// marksReached returns, by class, the marks at or below it.
func (g *graph) marksReached(ctx context.Context, marks []int32, distinct int) []bitset {
	words := wordsFor(distinct)
	reach, space := make([]bitset, g.classes()), make(bitset, words*g.classes())
	g.eachComponent(func(k int32) bool { return !g.root[k] }, func(component []int32) {
		all := space[:words]
		space = space[words:]
		for _, c := range component {
			reach[c] = all
		}
		if ctx.Err() != nil {
			return
		}
		for _, c := range component {
			if marks[c] != none {
				all.add(marks[c])
			}
			for _, n := range g.members[c] {
				for _, k := range g.nodes[n].children {
					if !g.root[k] {
						all.addAll(reach[k])
					}
				}
			}
		}
	})
	return reach
}

// reachedTwice returns the marks that two roots reach, or two children of one node.
func (g *graph) reachedTwice(ctx context.Context, reach []bitset, distinct int) bitset {
	twice, once := make(bitset, wordsFor(distinct)), make(bitset, wordsFor(distinct))
	overlap := func(classes []int32, roots bool) {
		clear(once)
		for _, c := range classes {
			if g.root[c] == roots {
				for i, word := range reach[c] {
					twice[i] |= once[i] & word
					once[i] |= word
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
	return twice
}
