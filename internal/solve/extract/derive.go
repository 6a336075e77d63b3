package extract

import "math"

// derivation gives every class of a pruned graph a node, with no cycle, by
// Knuth's generalization of Dijkstra's algorithm (Inf. Processing Letters 6, 1977).
type derivation struct {
	g *graph
	// best holds a node per class, and price what the class costs by it.
	best  []int32
	price []float64
	// order lists the classes, children of best nodes first.
	order []int32

	waiting []int32
	below   []float64
	queue   queue
}

func newDerivation(g *graph) *derivation {
	return &derivation{g: g, best: make([]int32, g.classes()), price: make([]float64, g.classes()),
		waiting: make([]int32, len(g.nodes)), below: make([]float64, len(g.nodes))}
}

// cheapestTrees prices a node at its weight plus the sum over its children.
// That counts a shared class many times, so a price is an upper bound.
func (d *derivation) cheapestTrees(weights []float64) *derivation { return d.run(weights, true) }

// cheapestPaths prices a node at its weight plus its dearest child, so a price
// is a lower bound. Planners call it h-max.
func (d *derivation) cheapestPaths(weights []float64) *derivation { return d.run(weights, false) }

func (d *derivation) run(weights []float64, sum bool) *derivation {
	g := d.g
	for c := range d.price {
		d.price[c] = math.Inf(1)
	}
	clear(d.below)
	for i := range g.nodes {
		d.waiting[i] = int32(len(g.nodes[i].children))
		if d.waiting[i] == 0 {
			d.offer(int32(i), weights[i])
		}
	}
	for d.order = d.order[:0]; len(d.queue) > 0; {
		price, c := d.queue.pop()
		if price > d.price[c] {
			continue
		}
		d.order = append(d.order, c)
		for _, p := range g.parents[c] {
			if sum {
				d.below[p] += price
			} else {
				d.below[p] = price
			}
			d.waiting[p]--
			if d.waiting[p] == 0 {
				// Tree costs double with each level of a deep DAG.
				d.offer(p, min(weights[p]+d.below[p], math.MaxFloat64))
			}
		}
	}
	return d
}

func (d *derivation) offer(n int32, price float64) {
	if c := d.g.nodes[n].class; price < d.price[c] {
		d.price[c], d.best[c] = price, n
		d.queue.push(price, c)
	}
}

// plan is a set of nodes that computes the roots, with one node per class and
// no cycle.
type plan struct {
	nodes []int32
	cost  float64
}

func (p plan) costs(g *graph) []float64 {
	costs := make([]float64, len(p.nodes))
	for i, n := range p.nodes {
		costs[i] = g.nodes[n].cost
	}
	return costs
}

// planOf returns the nodes that the roots use, given a node for every class.
func (g *graph) planOf(choice []int32) plan {
	var p plan
	seen := make([]bool, g.classes())
	for todo := g.roots(); len(todo) > 0; {
		c := pop(&todo)
		if !seen[c] {
			seen[c] = true
			n := &g.nodes[choice[c]]
			p.nodes, p.cost = append(p.nodes, choice[c]), p.cost+n.cost
			todo = append(todo, n.children...)
		}
	}
	return p
}
