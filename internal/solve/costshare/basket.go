package costshare

import "slices"

// Basket is a set of bought items under edit, with a table of what buying or
// selling each one would change: the gain and loss tables of Resende and Werneck
// (2007), for trees of any shape. A flip prices again only the roots that have a
// stake in the item.
//
// A root may use an item that is not bought, by paying for all of it alone. Such
// a root is short. Each root has a weight, by which its part of the tables counts.
//
// It suits a problem with no latency limit, no chain of several items and no wide tree.
type Basket struct {
	p *Problem
	// Items follows the problem's.
	Items []BasketItem
	// Cost is that of the bought items and the roots' trees. Least is what it would be
	// if no root needed any other item. Held counts the bytes of the bought items.
	Cost, Least, Held float64
	// Short lists the roots that are short.
	Short []int32
	Work  int

	roots []basketRoot
	// price and change are by stake. change is its part of its item's.
	price, change []float64
	// holders lists the stakes of item i from holderStart[i], and rootOf gives their roots.
	holders, holderStart, rootOf []int32
	w                            walker
}

// BasketItem is an item and its line of the tables.
type BasketItem struct {
	Cost, Held float64
	Bought     bool
	// Change is what flipping the item would add to the weighted prices of the
	// roots' trees: a loss if it is bought, and the negative of a gain if not.
	Change float64
	// alone is what a root pays for the item if it is not bought.
	alone float64
}

type basketRoot struct {
	pays, weight float64
	// shortAt is its position in Short, or none.
	shortAt int32
}

// SuitsBasket reports whether a [Basket] can hold the problem.
func (p *Problem) SuitsBasket() bool {
	// A root is measured again for each stake on its tree, so trees must be narrow.
	const widest = 64
	unsuited := func(r root) bool { return r.limit < infinity || p.widthOf(&r) > widest }
	return len(p.chains) == len(p.items) && !slices.ContainsFunc(p.roots, unsuited)
}

// widthOf returns the most stakes on any tree of a root.
func (p *Problem) widthOf(r *root) float64 {
	widths := slices.Repeat([]float64{1}, r.terms())
	for c, choice := range p.choicesOf(r) {
		most := 0.0
		for o := choice.first; o < choice.end; o++ {
			width := 0.0
			for _, t := range p.operandsOf(&p.options[o]) {
				width += widths[t]
			}
			most = max(most, width)
		}
		widths[r.stakes.len()+c] = most
	}
	return widths[len(widths)-1]
}

// NewBasket returns a basket with the items of a solution that the problem has.
func (p *Problem) NewBasket(start Solution) *Basket {
	b := &Basket{
		p: p, Items: make([]BasketItem, len(p.items)), Cost: p.paid, Least: p.paid, roots: make([]basketRoot, len(p.roots)),
		price: make([]float64, len(p.stakes)), change: make([]float64, len(p.stakes)),
	}
	b.indexHolders()
	bought := slices.Sorted(slices.Values(start.Bought))
	for i, it := range p.items {
		b.Items[i] = BasketItem{Cost: it.cost, alone: it.cost}
		if p.budgeted() && it.held > 0 {
			// No root can pay for bytes alone, so this price rules such a basket out.
			b.Items[i].Held, b.Items[i].alone = it.held, it.cost+start.Cost
		}
		b.setPrices(i)
		if _, has := slices.BinarySearch(bought, it.id); has {
			b.toggle(i)
		}
	}
	for i := range p.roots {
		b.roots[i] = basketRoot{weight: 1, shortAt: none}
		b.Least += p.options[p.choices[p.roots[i].choices.end-1].first].floor
		b.update(int32(i))
	}
	return b
}

func (b *Basket) indexHolders() {
	p := b.p
	b.holders, b.rootOf, b.holderStart = make([]int32, len(p.stakes)), make([]int32, len(p.stakes)), make([]int32, len(p.items)+1)
	for i, it := range p.items {
		b.holderStart[i+1] = b.holderStart[i] + it.holders
	}
	next := slices.Clone(b.holderStart)
	for r, root := range p.roots {
		for s := root.stakes.first; s < root.stakes.end; s++ {
			b.holders[next[p.stakes[s]]], b.rootOf[s] = s, int32(r)
			next[p.stakes[s]]++
		}
	}
}

func (b *Basket) holdersOf(i int) []int32 { return b.holders[b.holderStart[i]:b.holderStart[i+1]] }

// Budget returns the most that the bought items may hold.
func (b *Basket) Budget() float64 { return b.p.budget }

// ItemsOf lists the items in which a root has stakes.
func (b *Basket) ItemsOf(root int32) []int32 { return b.p.stakesOf(&b.p.roots[root]) }

// Flip buys an item or sells it.
func (b *Basket) Flip(i int) {
	b.toggle(i)
	last := int32(none)
	for _, s := range b.holdersOf(i) {
		if b.rootOf[s] != last {
			last = b.rootOf[s]
			b.update(last)
		}
	}
}

func (b *Basket) toggle(i int) {
	it, sign := &b.Items[i], 1.0
	it.Bought = !it.Bought
	if !it.Bought {
		sign = -1
	}
	b.Cost += sign * it.Cost
	b.Least += sign * it.Cost
	b.Held += sign * it.Held
	b.setPrices(i)
}

func (b *Basket) setPrices(i int) {
	price := b.Items[i].alone
	if b.Items[i].Bought {
		price = 0
	}
	for _, s := range b.holdersOf(i) {
		b.price[s] = price
	}
}

// update prices a root's tree, and sets the root's part of the tables.
func (b *Basket) update(index int32) {
	p, w, root, state := b.p, &b.w, &b.p.roots[index], &b.roots[index]
	w.setPrices(root, b.price)
	pays := w.measure(p, root)
	b.Cost += pays - state.pays
	state.pays = pays
	w.collect(p, root)
	w.measureRegrets(p, root, infinity, pays, nil)

	// A stake's gain is what its cheapest tree would save if the stake were free.
	change := w.regret[:root.stakes.len()]
	for t, regret := range change {
		change[t] = -positive(w.value[t] - regret)
	}
	// A stake on the tree has a loss, which takes another look at the root.
	items, short := p.stakesOf(root), false
	for _, t := range w.found.stakes {
		if it := &b.Items[items[t]]; it.Bought {
			w.value[t] = it.alone
			change[t] = w.measure(p, root) - pays
			w.value[t] = 0
		} else {
			short = true
		}
	}
	for t, old := range b.change[root.stakes.first:root.stakes.end] {
		if change[t] != old {
			b.Items[items[t]].Change += state.weight * (change[t] - old)
		}
	}
	copy(b.change[root.stakes.first:], change)
	b.setShort(index, short)
	b.Work += int(root.options)*(2+len(w.found.stakes))/2 + 10
}

func (b *Basket) setShort(root int32, short bool) {
	switch at := b.roots[root].shortAt; {
	case short && at == none:
		b.roots[root].shortAt = int32(len(b.Short))
		b.Short = append(b.Short, root)
	case !short && at != none:
		last := b.Short[len(b.Short)-1]
		b.Short[at], b.roots[last].shortAt = last, at
		b.Short, b.roots[root].shortAt = b.Short[:len(b.Short)-1], none
	}
}

// Stress adds one to the weight of each root that is short.
func (b *Basket) Stress() {
	for _, index := range b.Short {
		stakes := b.p.roots[index].stakes
		b.roots[index].weight++
		for s := stakes.first; s < stakes.end; s++ {
			b.Items[b.p.stakes[s]].Change += b.change[s]
		}
		b.Work += stakes.len() / 2
	}
}

// Solution returns the bought items with those that short roots use, priced afresh.
func (b *Basket) Solution() Solution {
	c := b.p.newCart()
	for i, it := range b.Items {
		if it.Bought {
			c.buy(int32(i))
		}
	}
	for _, index := range b.Short {
		root := &b.p.roots[index]
		b.w.setPrices(root, b.price)
		_, t := b.w.cheapest(b.p, root, infinity)
		c.buyFor(root, t.stakes)
	}
	b.Work += b.p.Size()
	return c.settle(&b.w)
}
