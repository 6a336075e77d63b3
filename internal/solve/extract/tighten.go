package extract

import (
	"cmp"
	"slices"
)

// tightener moves a zone found in a solution's support so that it has few
// entries in the whole graph, and dear ones. Otherwise the next solution would
// step round the new row through some node that this one does not use.
type tightener struct {
	g      *graph
	values []float64
	// order has the nodes in use first, and the others by reduced cost.
	order []int32

	allowed                 *set // of nodes
	inside, reached, doomed *set // of classes
	// waiting counts the children of each node that are not reached.
	waiting []int32
	trail   []int32
}

func newTightener(g *graph, values, reduced []float64) *tightener {
	t := &tightener{g: g, values: values, order: make([]int32, len(g.nodes)), allowed: newSet(len(g.nodes)),
		inside: newSet(g.classes()), reached: newSet(g.classes()), doomed: newSet(g.classes()), waiting: make([]int32, len(g.nodes))}
	for i := range t.order {
		t.order[i] = int32(i)
	}
	slices.SortStableFunc(t.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(reduced[a], reduced[b]))
	})
	return t
}

// tighten allows one node after another, unless a class of z could then be
// computed. The nodes refused are the new entries. Of the nodes in use, only
// entries of z can be among them, so the new row is broken as much as the old.
func (t *tightener) tighten(z zone) zone {
	g := t.g
	for _, s := range []*set{t.allowed, t.inside, t.reached, t.doomed} {
		s.clear()
	}
	t.inside.addAll(z)
	t.doomed.addAll(z)
	for i := range g.nodes {
		t.waiting[i] = int32(len(g.nodes[i].children))
	}
	for _, i := range t.order {
		n := &g.nodes[i]
		if t.values[i] > negligible && t.inside.has(n.class) && !t.inside.hasAny(n.children) {
			continue
		}
		if t.waiting[i] > 0 || t.reach(n.class) {
			t.allowed.add(i)
		}
	}
	return t.unreached(z.head())
}

// unreached grows a zone from head, until each of its entries has every child
// reached, and so is a node that was refused.
func (t *tightener) unreached(head int32) zone {
	g, tight := t.g, zone{head}
	t.inside.clear()
	t.inside.add(head)
	for i := 0; i < len(tight); i++ {
		for _, n := range g.members[tight[i]] {
			if children := g.nodes[n].children; t.waiting[n] > 0 && !t.inside.hasAny(children) {
				k := children[slices.IndexFunc(children, func(k int32) bool { return !t.reached.has(k) })]
				t.inside.add(k)
				tight = append(tight, k)
			}
		}
	}
	return tight
}

// reach computes a class and all that the allowed nodes make of it. If that
// includes a doomed class it is undone, and the first is doomed too.
func (t *tightener) reach(class int32) bool {
	if t.doomed.has(class) {
		return false
	}
	if !t.reached.add(class) {
		return true
	}
	t.trail = append(t.trail[:0], class)
	done, ok := 0, true
	for ; done < len(t.trail) && ok; done++ {
		for _, p := range t.g.parents[t.trail[done]] {
			if t.waiting[p]--; t.waiting[p] == 0 && t.allowed.has(p) {
				if c := t.g.nodes[p].class; t.reached.add(c) {
					t.trail, ok = append(t.trail, c), ok && !t.doomed.has(c)
				}
			}
		}
	}
	if ok {
		return true
	}
	for i, c := range t.trail {
		if t.reached.remove(c); i < done {
			for _, p := range t.g.parents[c] {
				t.waiting[p]++
			}
		}
	}
	t.doomed.add(class)
	return false
}
