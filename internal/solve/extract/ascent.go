package extract

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// ascent is dual ascent on landmarks, after Wong's for Steiner arborescences
// (Math. Programming 28, 1984) and LM-cut (Helmert and Domshlak, ICAPS 2009).
// While some root cannot be computed for free, it finds a landmark L with no
// free node, and charges it the price
//
//	y = min reduced[n] over L;   bound += y;   reduced[n] −= y for n in L.
type ascent struct {
	dual
	landmarks []cut
	prices    []float64
}

// A preference says which nodes an ascent keeps out of its landmarks first.
type preference uint8

const (
	// lowNodes gives the landmarks that are nearest to the roots.
	lowNodes preference = iota
	// cheapNodes gives the landmarks of the highest price.
	cheapNodes
)

// ascentWork bounds the nodes that one ascent visits, as a deep graph has as many
// landmarks as nodes. The relaxation finds those that are left.
const ascentWork = 100_000_000

func ascend(ctx context.Context, g *graph, prefer preference) *ascent {
	a := &ascent{dual: dual{reduced: g.costs()}}
	var (
		t     = newTightener(g)
		order = upTo(len(g.nodes))
		open  = g.roots()
		rank  = func(n int32) float64 { return a.reduced[n] }
	)
	if prefer == lowNodes {
		rank = func(n int32) float64 {
			if a.reduced[n] == 0 {
				return 0
			}
			return 1
		}
	}
	before := func(i, j int32) int { return cmp.Or(cmp.Compare(rank(i), rank(j)), int(i-j)) }
	slices.SortFunc(order, before)
	charged := newSet(len(g.nodes))
	for len(open) > 0 && t.work < ascentWork && ctx.Err() == nil {
		batch := open[:min(len(open), maxLanes)]
		open = open[len(batch):]
		landmarks := t.tighten(ctx, singletons(batch), order, nil)
		// Only a root that can be computed for free has a landmark with a free node.
		landmarks = slices.DeleteFunc(landmarks, func(l cut) bool { return a.price(l) == 0 })
		// A small landmark uses up little that others could be charged for.
		slices.SortStableFunc(landmarks, func(a, b cut) int { return len(a.entries) - len(b.entries) })
		charged.clear()
		for _, l := range landmarks {
			open = append(open, l.head)
			if a.price(l) > 0 {
				a.charge(l)
				charged.addAll(l.entries)
			}
		}
		reorder(order, charged, before)
	}
	return a
}

func singletons(classes []int32) []zone {
	zones := make([]zone, len(classes))
	for i := range classes {
		zones[i] = classes[i : i+1]
	}
	return zones
}

func (a *ascent) price(landmark cut) float64 {
	least := math.Inf(1)
	for _, n := range landmark.entries {
		least = min(least, a.reduced[n])
	}
	return least
}

func (a *ascent) charge(landmark cut) {
	price := a.price(landmark)
	a.bound += price
	for _, n := range landmark.entries {
		a.reduced[n] -= price
	}
	a.landmarks = append(a.landmarks, landmark)
	a.prices = append(a.prices, price)
}

// reorder sorts a list that was sorted before a few of its items changed rank.
func reorder(list []int32, changed *set, compare func(a, b int32) int) {
	var moved []int32
	rest := list[:0]
	for _, item := range list {
		if changed.has(item) {
			moved = append(moved, item)
		} else {
			rest = append(rest, item)
		}
	}
	slices.SortFunc(moved, compare)
	// From the back, each moved item makes room for itself and those before it.
	for i, item := range slices.Backward(moved) {
		at, _ := slices.BinarySearchFunc(rest, item, compare)
		copy(list[at+i+1:], rest[at:])
		list[at+i] = item
		rest = rest[:at]
	}
}
