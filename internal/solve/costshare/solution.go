package costshare

import "slices"

// Solution is a set of items, with the cost of them and of the cheapest trees
// that they allow. It need not list an item that only one tree uses.
type Solution struct {
	// Cost is +Inf if there is no solution.
	Cost   float64
	Bought []Item
}

// NoSolution stands for a solution that was not found.
func NoSolution() Solution { return Solution{Cost: infinity} }

// cart is a solution in the making.
type cart struct {
	p *Problem
	// top is, by chain, the end of its bought items.
	top  []int32
	held float64
}

func (p *Problem) newCart() *cart {
	c := &cart{p: p, top: make([]int32, len(p.chains))}
	for i, chain := range p.chains {
		c.top[i] = chain.first
	}
	return c
}

func (c *cart) has(i int32) bool { return i < c.top[c.p.items[i].chain] }

// extra returns the cost and the bytes that buying an item would add.
func (c *cart) extra(i int32) (cost, held float64) {
	it := &c.p.items[i]
	top := c.top[it.chain]
	switch {
	case i < top:
		return 0, 0
	case top == c.p.chains[it.chain].first:
		return it.costUpTo, it.heldUpTo
	}
	return it.costUpTo - c.p.items[top-1].costUpTo, it.heldUpTo - c.p.items[top-1].heldUpTo
}

func (c *cart) buy(i int32) {
	for top := &c.top[c.p.items[i].chain]; *top <= i; *top++ {
		c.held += c.p.items[*top].held
	}
}

func (c *cart) buyFor(r *root, stakes []term) {
	for _, t := range stakes {
		c.buy(c.p.stakesOf(r)[t])
	}
}

// settle gives each root its cheapest tree among the cart's items, and returns
// the solution of the items that those trees use.
func (c *cart) settle(w *walker) Solution {
	p := c.p
	used, s := p.newCart(), Solution{Cost: p.paid, Bought: slices.Clone(p.bought)}
	for i := range p.roots {
		root := &p.roots[i]
		price := w.prices(root)
		for t, it := range p.stakesOf(root) {
			price[t] = infinity
			if c.has(it) {
				price[t] = 0
			}
		}
		pays, t := w.cheapest(p, root, infinity)
		if t == nil {
			return NoSolution()
		}
		s.Cost += pays
		used.buyFor(root, t.stakes)
	}
	for i, it := range p.items {
		if used.has(int32(i)) {
			s.Cost += it.cost
			s.Bought = append(s.Bought, it.id)
		}
	}
	if used.held > p.budget {
		return NoSolution()
	}
	return s
}

// worthSettling is how far over a limit the heaviest trees may be, for cheaper ones to be looked for.
const worthSettling = 1.05

// RoundTrees buys the items of each root's heaviest tree. It is quick, and
// finds the optimum if the relaxation is whole. It may give up on a solution
// that looks no cheaper than a cost.
func (r *Relaxation) RoundTrees(toBeat float64) Solution {
	p := r.p
	c, cost := p.newCart(), p.paid
	for i := range r.mixes {
		var heaviest weightedTree
		for _, t := range r.mixes[i].trees {
			if t.weight > heaviest.weight {
				heaviest = t
			}
		}
		cost += heaviest.cost
		c.buyFor(&p.roots[i], heaviest.stakes)
	}
	for i := range p.items {
		if c.has(int32(i)) {
			cost += p.items[i].cost
		}
	}
	if cost > toBeat*worthSettling || c.held > p.budget*worthSettling {
		return NoSolution()
	}
	w := scratches.Get().(*scratch)
	defer scratches.Put(w)
	r.work.Add(int64(p.Size()))
	return c.settle(&w.walker)
}

// RoundGreedily plans one root after another, with what is bought free, and any
// other item discounted by its level.
func (r *Relaxation) RoundGreedily() Solution {
	p, c := r.p, r.p.newCart()
	w := scratches.Get().(*scratch)
	defer scratches.Put(w)
	r.work.Add(int64(3 * p.Size()))
	for i := range p.roots {
		root := &p.roots[i]
		price := w.prices(root)
		for t, it := range p.stakesOf(root) {
			const leastPart = 1e-3
			cost, held := c.extra(it)
			price[t] = (cost + r.bytePrice*held) * max(1-r.level[it], leastPart)
			if c.held+held > p.budget {
				price[t] = infinity
			}
		}
		_, t := w.cheapest(p, root, infinity)
		if t == nil {
			return NoSolution()
		}
		c.buyFor(root, t.stakes)
	}
	return c.settle(&w.walker)
}
