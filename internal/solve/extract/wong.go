package extract

import (
	"context"
	"slices"
)

// isSteiner reports whether no node has two children. A plan is then a Steiner
// arborescence: paths that lead from the roots to leaves, and may merge.
func (g *graph) isSteiner() bool {
	return !slices.ContainsFunc(g.nodes, func(n node) bool { return len(n.children) > 1 })
}

// ascendSteiner is Wong's own ascent, for a Steiner graph. A root's zone is what
// it reaches by free nodes, which takes no pass over the whole graph. The root
// with the fewest entries goes first, as in Pajor, Uchoa and Werneck (Math.
// Programming Computation 10, 2018).
func ascendSteiner(ctx context.Context, g *graph) *ascent {
	a := &ascent{dual: dual{reduced: g.costs()}}
	w := &zoneWalk{g: g, inside: newSet(g.classes()), open: slices.Clone(g.root)}
	var bySize queue
	for _, root := range g.roots() {
		bySize.push(0, root)
	}
	for len(bySize) > 0 && w.work < ascentWork && ctx.Err() == nil {
		_, root := bySize.pop()
		entries, ok := w.entries(root, a.reduced)
		if !ok {
			w.open[root] = false
			continue
		}
		// The sizes in the queue are those last seen, so one may have grown since.
		size := float64(len(entries))
		if len(bySize) == 0 || size <= 1.25*bySize[0].key {
			a.charge(cut{head: root, entries: slices.Sorted(slices.Values(entries))})
		}
		bySize.push(size, root)
	}
	return a
}

// zoneWalk follows free nodes down from a root.
type zoneWalk struct {
	g *graph
	// open marks the roots that still have landmarks of their own.
	open   []bool
	inside *set
	zone   zone
	dear   []int32
	work   int
}

// entries returns those of a root's zone, valid until the next call. It reports
// false if the zone holds a free leaf, or an open root, whose landmarks serve both.
func (w *zoneWalk) entries(root int32, reduced []float64) (_ []int32, ok bool) {
	w.inside.clear()
	w.inside.add(root)
	w.zone, w.dear = append(w.zone[:0], root), w.dear[:0]
	for i := 0; i < len(w.zone); i++ {
		members := w.g.members[w.zone[i]]
		w.work += len(members)
		for _, n := range members {
			switch children := w.g.nodes[n].children; {
			case reduced[n] > 0:
				w.dear = append(w.dear, n)
			case len(children) == 0, children[0] != root && w.open[children[0]]:
				return nil, false
			case !w.inside.has(children[0]):
				w.inside.add(children[0])
				w.zone = append(w.zone, children[0])
			}
		}
	}
	return slices.DeleteFunc(w.dear, func(n int32) bool { return w.inside.hasAny(w.g.nodes[n].children) }), true
}
