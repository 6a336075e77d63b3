package extract

import (
	"cmp"
	"context"
	"slices"
)

// Each reduction returns how many things it changed, for the trace.

// A class rule looks at one class. The rules run together from the leaves up,
// so a subgraph that nothing else reads folds away in one sweep.
var classRules = []struct {
	pass  Pass
	apply func(*reducer, int32) int
}{
	{DropDominated, (*reducer).dropDominated},
	{LiftCosts, (*reducer).liftCost},
	{BypassClasses, (*reducer).bypass},
}

// A need rule uses the classes that every plan of a class must contain.
var needRules = []struct {
	pass  Pass
	apply func(*reducer, context.Context, *needs) int
}{
	{PromoteNeeded, (*reducer).promoteNeeded},
	{DropCircular, (*reducer).dropCircular},
	{DropReplaceable, (*reducer).dropReplaceable},
}

// reducer shrinks a graph without changing its optimum. A plan for the graph,
// together with the decided nodes, is a plan for the graph it came from, and
// costs paid more there.
type reducer struct {
	*graph
	passes Pass

	paid    float64
	decided []int32 // origins
	effects map[Pass]int

	marked *set // of classes
}

func newReducer(g *graph, passes Pass) *reducer {
	return &reducer{graph: g, passes: passes, effects: map[Pass]int{}, marked: newSet(g.classes())}
}

// minGain is the share of the graph that a round of reductions must remove for
// another to follow, since each takes linear time.
const minGain = 0.005

// reduce leaves the graph pruned even if ctx ends. It reports whether there is a plan.
func (r *reducer) reduce(ctx context.Context) bool {
	if !r.prune() {
		return false
	}
	for ctx.Err() == nil && len(r.nodes) > 0 {
		before := r.size()
		r.applyClassRules(ctx)
		r.apply(ctx, LiftUnsharedByLeaves, (*reducer).liftUnsharedByLeaves)
		r.apply(ctx, LiftUnshared, (*reducer).liftUnshared)
		r.applyNeedRules(ctx)
		r.apply(ctx, DetachRoots, (*reducer).detachRoots)
		if float64(before-r.size()) < minGain*float64(before) {
			// One node less can leave a class with no choice, which is cheap to see.
			r.applyClassRules(ctx)
			break
		}
	}
	return true
}

func (r *reducer) apply(ctx context.Context, pass Pass, rule func(*reducer, context.Context) int) {
	if r.passes.has(pass) && ctx.Err() == nil {
		r.effects[pass] += rule(r, ctx)
	}
}

func (r *reducer) applyClassRules(ctx context.Context) {
	effects := make([]int, len(classRules))
	for c := int32(0); int(c) < r.classes() && ctx.Err() == nil; c++ {
		for i, rule := range classRules {
			members := r.live(&r.members[c])
			if r.passes.has(rule.pass) && len(members) > 0 {
				effects[i] += rule.apply(r, c)
			}
		}
	}
	for i, rule := range classRules {
		r.effects[rule.pass] += effects[i]
	}
	r.prune()
}

func (r *reducer) applyNeedRules(ctx context.Context) {
	needs, ok := findNeeds(ctx, r.graph)
	if !ok {
		return
	}
	for _, rule := range needRules {
		if r.passes.has(rule.pass) {
			r.effects[rule.pass] += rule.apply(r, ctx, needs)
		}
	}
	r.prune()
}

// maxRivals bounds the siblings that a node is compared with, so that a huge
// class does not take quadratic time.
const maxRivals = 256

// dropDominated drops a node if a sibling costs no more and reads no other class.
func (r *reducer) dropDominated(c int32) int {
	members := r.members[c]
	if len(members) < 2 {
		return 0
	}
	for _, n := range members {
		slices.Sort(r.nodes[n].children)
	}
	slices.SortFunc(members, func(i, j int32) int {
		a, b := &r.nodes[i], &r.nodes[j]
		if order := cmp.Or(cmp.Compare(a.cost, b.cost), len(a.children)-len(b.children)); order != 0 {
			return order
		}
		return cmp.Or(slices.Compare(a.children, b.children), int(a.origin-b.origin))
	})
	kept := members[:1]
	covered := func(rival int32) bool { return r.marked.hasAll(r.nodes[rival].children) }
	for _, n := range members[1:] {
		r.marked.clear()
		r.marked.addAll(r.nodes[n].children)
		if covered(kept[len(kept)-1]) || slices.ContainsFunc(kept[:min(len(kept)-1, maxRivals)], covered) {
			r.nodes[n].dropped = true
		} else {
			kept = append(kept, n)
		}
	}
	r.members[c] = kept
	return len(members) - len(kept)
}

// liftCost lifts a root, or a class that only one class reads.
func (r *reducer) liftCost(c int32) int {
	parents := r.live(&r.parents[c])
	if r.root[c] || !slices.ContainsFunc(parents, func(p int32) bool { return r.nodes[p].class != r.nodes[parents[0]].class }) {
		return r.lift(c)
	}
	return 0
}

// lift takes the least cost of a class off its nodes. A root pays it at once.
// Any other class passes it to its readers, of which no plan may have two.
func (r *reducer) lift(c int32) int {
	least := r.nodes[r.members[c][0]].cost
	for _, n := range r.members[c] {
		least = min(least, r.nodes[n].cost)
	}
	if least == 0 {
		return 0
	}
	for _, n := range r.members[c] {
		r.nodes[n].cost -= least
	}
	if r.root[c] {
		r.paid += least
		return 1
	}
	for _, p := range r.parents[c] {
		r.nodes[p].cost += least
	}
	return 1
}

// A bypass may add maxNewEdges to the graph, and rewrite readers of up to
// maxRewritten children. Both keep a sweep linear.
const (
	maxNewEdges  = 32
	maxRewritten = 256
)

// bypass decides a class whose only node is free. Its readers read that node's
// children instead.
func (r *reducer) bypass(c int32) int {
	only, parents := &r.nodes[r.members[c][0]], r.live(&r.parents[c])
	wide := func(p int32) bool { return len(r.nodes[p].children) > maxRewritten }
	if len(r.members[c]) > 1 || only.cost > 0 || len(parents)*(len(only.children)-1) > maxNewEdges || slices.ContainsFunc(parents, wide) {
		return 0
	}
	for _, p := range parents {
		reader := &r.nodes[p]
		at := slices.Index(reader.children, c)
		reader.children = slices.Delete(reader.children, at, at+1)
		for _, k := range only.children {
			if !slices.Contains(reader.children, k) {
				reader.children, r.parents[k] = append(reader.children, k), append(r.parents[k], p)
			}
			reader.dropped = reader.dropped || k == reader.class
		}
	}
	for _, k := range only.children {
		r.root[k] = r.root[k] || r.root[c]
	}
	r.decided = append(r.decided, only.origin)
	only.dropped, r.root[c], r.parents[c] = true, false, nil
	return 1
}

// detachRoots removes each edge to a root that lies on no cycle: the root is
// paid for in any case. This is what lets a graph fall into parts.
func (r *reducer) detachRoots(context.Context) int {
	before := r.size()
	component := r.components()
	for i := range r.nodes {
		n := &r.nodes[i]
		n.children = slices.DeleteFunc(n.children, func(k int32) bool { return r.root[k] && component[k] != component[n.class] })
	}
	removed := before - r.size()
	r.index()
	r.prune()
	return removed
}
