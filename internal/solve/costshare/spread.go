package costshare

import (
	"cmp"
	"context"
	"slices"
)

// firstSpreads is how often the first shares are spread.
const firstSpreads = 4

// splitCosts finds first shares: it splits each cost equally, and spreads the
// shares a few times.
func (r *Relaxation) splitCosts(ctx context.Context, bytePrice float64) {
	spreadTimes := func(n int) {
		for ; n > 0 && ctx.Err() == nil; n-- {
			r.spread()
		}
	}
	r.splitSlackEqually()
	if r.p.budgeted() {
		if bytePrice == 0 {
			spreadTimes(firstSpreads / 2)
			bytePrice = r.guessBytePrice()
		}
		r.bytePrice = bytePrice
		r.splitSlackEqually()
	}
	spreadTimes(firstSpreads)
}

// splitSlackEqually gives each item's slack to the stakes at or above it.
func (r *Relaxation) splitSlackEqually() {
	p, each := r.p, r.slacks(func(s int) float64 { return r.stakes[s].share })
	for _, chain := range p.chains {
		holders, sum := 0.0, 0.0
		for _, it := range p.items[chain.first:chain.end] {
			holders += float64(it.holders)
		}
		for i := chain.first; i < chain.end && holders > 0; i++ {
			sum += each[i] / holders
			holders -= float64(p.items[i].holders)
			each[i] = sum
		}
	}
	for s, i := range p.stakes {
		r.stakes[s].share += each[i]
		if !r.stakes[s].active {
			r.activate(int32(s))
		}
	}
}

// guessBytePrice supposes that the budget is worth a part of what a solution
// would cost without it, or of what bytes can save at most, if that is less. The
// shares must have no price on bytes yet. A pass can double or halve the guess.
func (r *Relaxation) guessBytePrice() float64 {
	const budgetWorth = 0.5
	p, cost, saving := r.p, r.Bound(), 0.0
	var w walker
	for i := range p.roots {
		root := &p.roots[i]
		r.setShares(&w, root)
		saving -= w.measure(p, root)
		for t, it := range p.stakesOf(root) {
			if p.items[it].heldUpTo > 0 {
				w.value[t] = infinity
			}
		}
		saving += w.measure(p, root)
	}
	worth := min(cost, saving)
	if !(worth > 0 && worth < infinity) {
		worth = slices.MaxFunc(p.options, func(a, b option) int { return cmp.Compare(a.cost, b.cost) }).cost
	}
	return min(max(budgetWorth*worth/max(p.budget, 1), minBytePrice), maxBytePrice)
}

// spread sets the share of each stake that has no flow to what its root needs
// there, and then scales the shares of each item to its price. It is a step of
// dual adjustment, in the spirit of Erlenkotter's (1978) for facility location.
//
// A pass moves shares only where there is flow, and a root finds one new tree in
// a pass. With hundreds of options it would learn of too low a share one at a
// time, while other shares lay idle. Spreading corrects them all at once.
// Before there are flows, it never lowers the bound.
func (r *Relaxation) spread() {
	p := r.p
	var entered [maxBlocks][]int32
	r.inNumberedBlocks(len(p.roots), func(w *scratch, block, first, end int) {
		for i := first; i < end; i++ {
			entered[block] = r.askForNeeds(w, i, entered[block])
		}
	})
	r.activateAll(&entered)
	r.inBlocks(len(p.chains), func(w *scratch, first, end int) {
		for c := first; c < end; c++ {
			r.scaleShares(w, c)
		}
	})
	r.work.Add(int64(2 * p.Size()))
	r.spreadAt = r.passWork
}

// askForNeeds sets the shares of a root's stakes with no flow to those at which
// no tree through them is cheaper than its mix. It lists those that become active.
func (r *Relaxation) askForNeeds(w *scratch, index int, entered []int32) []int32 {
	p, root, m := r.p, &r.p.roots[index], &r.mixes[index]
	r.setShares(&w.walker, root)
	target := 0.0
	for _, t := range m.trees {
		target += t.weight * priceOf(t.cost, t.stakes, w.value)
	}
	if len(m.trees) == 0 && root.limit < infinity {
		target = w.pays(p, root, infinity)
	}
	least := w.measure(p, root)
	if len(m.trees) == 0 {
		target = max(target, least)
	}
	w.measureRegrets(p, root, infinity, target, nil)
	for t, regret := range w.regret[:root.stakes.len()] {
		s, through := root.stakes.first+int32(t), least+regret
		switch k := &r.stakes[s]; {
		case k.flow > 0:
		case through >= target:
			r.stakes[s].share *= needed(target, through, p.floors[s])
		case root.limit == infinity: // or else the cheaper tree may be too slow
			r.stakes[s].share += target - through
			if !k.active {
				r.setPenalty(s)
				k.active = true
				entered = append(entered, s)
			}
		}
	}
	return entered
}

// needed returns the part of its share that a stake must keep, so that its root
// still pays v. The trees through the stake have a price of at least t, of which
// at least f is not shares. If every stake of such a tree keeps
//
//	max(0, v − f) / (t − f)
//
// then the tree does not fall below v.
func needed(v, t, f float64) float64 {
	switch {
	case f >= v || t == infinity:
		return 0
	case t > v:
		return (v - f) / (t - f)
	}
	return 1
}

// scaleShares makes the shares of a chain's items add up to their prices. A
// level's shares may draw on what the levels below it leave.
func (r *Relaxation) scaleShares(w *scratch, c int) {
	p, chain := r.p, r.p.chains[c]
	w.totals, w.factors = resized(w.totals, chain.len()), resized(w.factors, chain.len())
	totals, factors := w.totals, w.factors
	clear(totals)
	for _, s := range r.activeOf(c) {
		totals[r.stakes[s].item-chain.first] += r.stakes[s].share
	}
	// Going up, a level takes what it asks for, as far as there is any.
	available := 0.0
	for i, total := range totals {
		available += p.priceOf(chain.first+int32(i), r.bytePrice)
		factors[i] = 1
		if total > available {
			factors[i], totals[i] = available/total, available
		}
		available -= totals[i]
	}
	// Going down, a level's slack is what neither it nor those above it take.
	w.slack = resized(w.slack, chain.len())
	drawn, above := 0.0, 0.0
	for i := len(totals) - 1; i >= 0; i-- {
		left := p.priceOf(chain.first+int32(i), r.bytePrice) - totals[i] - drawn
		above += totals[i]
		drawn, w.slack[i] = positive(-left), 0
		if left > 0 && above > rounding*left {
			w.slack[i] = left / above
		}
	}
	growth := 1.0
	for i := range factors {
		growth += w.slack[i]
		factors[i] *= growth
	}
	for _, s := range r.activeOf(c) {
		r.setShare(s, r.stakes[s].share*factors[r.stakes[s].item-chain.first])
	}
	r.dropInactive(c)
	raise(&r.chains[c].stale)
}

// slacks returns the part of each item's price that no share accounts for. In a
// chain it is the part that neither the item's shares nor those above need.
func (r *Relaxation) slacks(shareOf func(stake int) float64) []float64 {
	slack := make([]float64, len(r.p.items))
	for s, i := range r.p.stakes {
		slack[i] += shareOf(s)
	}
	for _, chain := range r.p.chains {
		drawn := 0.0
		for i := chain.end - 1; i >= chain.first; i-- {
			left := r.p.priceOf(i, r.bytePrice) - slack[i] - drawn
			slack[i], drawn = positive(left), positive(-left)
		}
	}
	return slack
}
