package costshare

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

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
			if price[t] = infinity; c.has(it) {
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
			if price[t] = (cost + r.bytePrice*held) * max(1-r.level[it], leastPart); c.held+held > p.budget {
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

// Draft is the edges of a solution's trees. It need not be a valid plan.
type Draft struct {
	// Choice is empty in the slots that no flow reached.
	Choice rungraph.Choice
	// Disputed is a slot in which trees take different edges, or None. In such a
	// slot the first root with a latency bound or a required candidate has its way.
	Disputed rungraph.SlotID
}

// Draft returns the edges of a solution's trees.
func (u *Unfolding) Draft(s Solution) Draft {
	p, g, c := u.Problem, u.g, u.newCart()
	for _, id := range s.Bought {
		c.buy(int32(id))
	}
	var w walker
	chosen := make([]int32, len(g.Edges))
	for i := range p.roots {
		root := &p.roots[i]
		price := w.prices(root)
		for t, it := range p.stakesOf(root) {
			switch {
			case c.has(it):
				price[t] = 0
			case p.items[it].listed:
				price[t] = infinity
			default:
				price[t] = p.items[it].cost
			}
		}
		_, t := w.cheapest(p, root, infinity)
		if t == nil {
			continue
		}
		rank := int32(len(p.roots) - i)
		if root.limit < infinity || len(g.Roots[i].Required) > 0 {
			rank += int32(len(p.roots))
		}
		for _, o := range t.options {
			if e := p.edges[o]; e != rungraph.None {
				chosen[e] = max(chosen[e], rank)
			}
		}
	}
	d := Draft{Choice: g.NewChoice(), Disputed: rungraph.None}
	for s, slot := range g.Slots {
		var highest int32
		for e := slot.First; e < slot.End; e++ {
			if chosen[e] > 0 && highest > 0 {
				d.Disputed = rungraph.SlotID(s)
			}
			if chosen[e] > highest || slot.End-slot.First == 1 {
				d.Choice[s], highest = e, chosen[e]
			}
		}
	}
	return d
}

// Use is how far a relaxation uses an item.
type Use struct {
	Item Item
	// Level is from 0 to 1. Price has the item's bytes at the price of a byte.
	Level, Price float64
	// ReducedCost is what buying the item adds to the bound, at least.
	ReducedCost float64
}

// Uses lists the open items that a fixing leaves undecided.
func (r *Relaxation) Uses(f *Fixing) []Use {
	uses := make([]Use, 0, len(r.p.items))
	for _, chain := range r.p.chains {
		// Levels that go together are worth their sum.
		price := 0.0
		for i := chain.first; i < chain.end; i++ {
			if i > chain.first && math.Abs(r.level[i]-r.level[i-1]) > 1e-9 {
				price = 0
			}
			price += r.p.priceOf(i, r.bytePrice)
			if f.items[i] == Open {
				uses = append(uses, Use{r.p.items[i].id, min(r.level[i], 1), price, f.penalties[i]})
			}
		}
	}
	return uses
}

// Levels returns the level of each node's item in a relaxation of u's own
// problem, or 0 for a node that is in no item.
func (u *Unfolding) Levels(r *Relaxation) []float64 {
	levels, uses := make([]float64, len(u.ofNode)), r.uses()
	for v, i := range u.ofNode {
		if i != none {
			levels[v] = uses[i]
		}
	}
	return levels
}

// SolutionOf returns the items that a plan's nodes and edges belong to, at the plan's cost.
func (u *Unfolding) SolutionOf(c rungraph.Choice) Solution {
	g, s := u.g, Solution{Cost: u.g.Cost(c)}
	nodes, _ := g.Selected(c)
	for _, v := range nodes {
		s.Bought = append(s.Bought, Item(u.ofNode[v]))
		for _, e := range c[g.Nodes[v].First:g.Nodes[v].End] {
			s.Bought = append(s.Bought, Item(u.ofEdge[e]))
		}
	}
	slices.Sort(s.Bought)
	s.Bought = slices.DeleteFunc(slices.Compact(s.Bought), func(i Item) bool { return i == none })
	return s
}
