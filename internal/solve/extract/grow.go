package extract

import "math"

// grow turns the cheapest trees into a plan that shares. It settles the root of
// least price, makes the classes of its tree free, prices the others again, and
// repeats. This is the shortest-path heuristic for Steiner trees of Takahashi and
// Matsuyama (Math. Japonica 24, 1980). One root can change every price, so after
// the given number of steps the rest keep their trees.
//
// Prices only fall, and a class changes its node only for a lower price, so the
// best nodes never form a cycle.
func (d *derivation) grow(weights []float64, steps int) {
	var open []int32
	for _, c := range d.g.roots() {
		if d.price[c] > 0 {
			open = append(open, c)
		}
	}
	for len(open) > 0 && steps > 0 {
		nearest := 0
		for i, c := range open {
			if d.price[c] < d.price[open[nearest]] {
				nearest = i
			}
		}
		steps -= len(open)
		open[nearest], open[len(open)-1] = open[len(open)-1], open[nearest]
		d.makeFree(pop(&open))
		steps -= d.reprice(weights)
	}
}

// makeFree sets the price of a class and of its tree to 0.
func (d *derivation) makeFree(root int32) {
	for todo := []int32{root}; len(todo) > 0; {
		c := pop(&todo)
		if d.price[c] > 0 {
			d.price[c] = 0
			d.queue.push(0, c)
			todo = append(todo, d.g.nodes[d.best[c]].children...)
		}
	}
}

// reprice passes on the prices that fell, and returns the number of steps.
func (d *derivation) reprice(weights []float64) (steps int) {
	for len(d.queue) > 0 {
		price, c := d.queue.pop()
		if price > d.price[c] {
			continue
		}
		for _, p := range d.g.parents[c] {
			n := &d.g.nodes[p]
			steps++
			if weights[p]+price < d.price[n.class] {
				steps += len(n.children)
				d.offer(p, min(weights[p]+sumAt(d.price, n.children), math.MaxFloat64))
			}
		}
	}
	return steps
}
