package extract

import (
	"context"
	"math"
)

// ascent is dual ascent on landmarks, after LM-cut (Helmert and Domshlak).
type ascent struct {
	g *graph
	dual
	// height is the price of each class by cheapestPaths on the reduced costs.
	height []float64
	inside *set
	queue  queue
	steps  int
}

// ascend finds landmarks one by one. Each adds the least reduced cost of its
// entries to the bound and takes it off them all, until some plan is free.
func ascend(ctx context.Context, g *graph) dual {
	a := &ascent{g: g, dual: dual{reduced: g.costs()}, inside: newSet(g.classes())}
	a.height = newDerivation(g).cheapestPaths(a.reduced).price
	var (
		entries []int32
		roots   = g.roots()
		// Landmarks can be many and large, so the work is kept linear.
		budget = 1_000_000 + 1000*len(g.nodes)
	)
	for len(roots) > 0 && a.steps < budget && ctx.Err() == nil {
		root := a.highest(roots)
		if a.height[root] == 0 {
			break
		}
		entries = g.entries(entries[:0], a.grow(root), a.inside)
		a.charge(entries)
	}
	return a.dual
}

func (a *ascent) highest(classes []int32) int32 {
	a.steps += len(classes)
	best := classes[0]
	for _, c := range classes[1:] {
		if a.height[c] > a.height[best] {
			best = c
		}
	}
	return best
}

// grow returns a zone with no free entry: it takes in the highest child of any.
// That child is at least as high as the root, so it exists.
func (a *ascent) grow(root int32) zone {
	a.inside.clear()
	a.inside.add(root)
	z := zone{root}
	for i := 0; i < len(z); i++ {
		a.steps += len(a.g.members[z[i]])
		for _, n := range a.g.members[z[i]] {
			if children := a.g.nodes[n].children; a.reduced[n] == 0 && !a.inside.hasAny(children) {
				k := a.highest(children)
				a.inside.add(k)
				z = append(z, k)
			}
		}
	}
	return z
}

func (a *ascent) charge(entries []int32) {
	least := math.Inf(1)
	for _, n := range entries {
		least = min(least, a.reduced[n])
	}
	a.bound += least
	for _, n := range entries {
		a.reduced[n] -= least
		a.lower(n)
	}
	for len(a.queue) > 0 {
		if height, c := a.queue.pop(); height == a.height[c] {
			for _, p := range a.g.parents[c] {
				if height+a.reduced[p] < a.height[a.g.nodes[p].class] {
					a.lower(p)
				}
			}
			a.steps += len(a.g.parents[c])
		}
	}
}

// lower brings the height of a node's class down to what the node offers.
func (a *ascent) lower(i int32) {
	n, height := &a.g.nodes[i], a.reduced[i]
	if len(n.children) > 0 {
		height += a.height[a.highest(n.children)]
	}
	if height < a.height[n.class] {
		a.height[n.class] = height
		a.queue.push(height, n.class)
	}
}
