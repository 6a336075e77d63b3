package costshare

import "slices"

// Decision says whether solutions hold an item.
type Decision int8

// The decisions.
const (
	Open Decision = iota
	Bought
	Banned
)

// Fixing is what all solutions of one problem up to some cost have in common.
type Fixing struct {
	// Bound is the relaxation's.
	Bound float64
	// items is by item, and usable by option.
	items  []Decision
	usable []bool
	// left counts the usable options.
	left int
	// penalties holds what buying each item adds to the bound, at least.
	penalties []float64
}

// FixByReducedCost finds the items and options that are in no solution of at
// most a cost, and the items that are in all of them.
//
// Every solution costs the bound, plus the slack of each item that it buys, plus
// the regret of each root's tree. So whatever adds more than the gap is ruled out.
func (r *Relaxation) FixByReducedCost(most float64) *Fixing {
	p, pays := r.p, r.payments()
	f := &Fixing{Bound: r.boundFrom(pays), items: make([]Decision, len(p.items)), usable: make([]bool, len(p.options))}
	if f.Bound > most || f.Bound == infinity {
		f.items = slices.Repeat([]Decision{Banned}, len(p.items))
		return f
	}
	room := most - f.Bound + rounding*(most+r.bytePrice*min(p.budget, 1e300))
	share, detours := r.leastShares(pays)
	slack, copies := r.slacks(func(s int) float64 { return share[s] }), p.copiesInRoot()
	f.penalties = r.penalties(slack, detours, copies)
	for i, penalty := range f.penalties {
		if penalty > room || p.items[i].heldUpTo > p.budget {
			f.items[i] = Banned
		}
	}
	// One root at a time may now be charged the slack of the items on its tree.
	for s, i := range p.stakes {
		share[s] += slack[i] / float64(copies[s])
		if f.items[i] == Banned {
			share[s] = infinity
		}
	}
	var forced [maxBlocks][]int32
	r.inNumberedBlocks(len(p.roots), func(w *scratch, block, first, end int) {
		for i := first; i < end; i++ {
			root := &p.roots[i]
			w.setPrices(root, share)
			if least := w.measure(p, root); least < infinity {
				w.measureRegrets(p, root, room+pays[i]-least, infinity, func(o int32) { f.usable[o] = true })
				forced[block] = w.appendForced(forced[block], p, root, f.usable)
			}
		}
	})
	for _, i := range slices.Concat(forced[:]...) {
		f.items[i] = Bought
	}
	for _, usable := range f.usable {
		if usable {
			f.left++
		}
	}
	r.work.Add(int64(3 * p.Size()))
	return f
}

// leastShares returns lower shares at which the roots pay the same, and by how
// much the cheapest tree through each stake was dearer than that.
func (r *Relaxation) leastShares(pays []float64) (share, detours []float64) {
	p := r.p
	share, detours = make([]float64, len(p.stakes)), make([]float64, len(p.stakes))
	r.inBlocks(len(p.roots), func(w *scratch, first, end int) {
		for i := first; i < end; i++ {
			root := &p.roots[i]
			r.setShares(&w.walker, root)
			least := w.measure(p, root)
			w.measureRegrets(p, root, infinity, pays[i], nil)
			for t, regret := range w.regret[:root.stakes.len()] {
				s := int(root.stakes.first) + t
				share[s] = r.stakes[s].share * needed(pays[i], least+regret, p.floors[s])
				detours[s] = positive(least + regret - pays[i])
			}
		}
	})
	return share, detours
}

// copiesInRoot counts, for each stake, its root's stakes in the same item.
func (p *Problem) copiesInRoot() []int32 {
	copies, count := make([]int32, len(p.stakes)), make([]int32, len(p.items))
	for i := range p.roots {
		root := &p.roots[i]
		items := p.stakesOf(root)
		for _, it := range items {
			count[it]++
		}
		for k, it := range items {
			copies[int(root.stakes.first)+k] = count[it]
		}
		for _, it := range items {
			count[it] = 0
		}
	}
	return copies
}

// penalties returns what buying each item adds to the bound: the slack at and
// below it, or its price less what the roots would gain if it alone were free.
func (r *Relaxation) penalties(slack, detours []float64, copies []int32) []float64 {
	p := r.p
	penalties := make([]float64, len(p.items))
	for s, i := range p.stakes {
		gain := r.stakes[s].share
		if copies[s] == 1 {
			gain = positive(gain - detours[s])
		}
		penalties[i] -= gain
	}
	for _, chain := range p.chains {
		if i := chain.first; chain.len() == 1 {
			penalties[i] = max(penalties[i]+p.priceOf(i, r.bytePrice), slack[i])
			continue
		}
		sum := 0.0
		for i := chain.first; i < chain.end; i++ {
			sum += slack[i]
			penalties[i] = sum
		}
	}
	return penalties
}

// appendForced appends the items that a root reaches through choices with one usable option.
func (w *walker) appendForced(items []int32, p *Problem, r *root, usable []bool) []int32 {
	stakes, choices := p.stakesOf(r), p.choicesOf(r)
	for w.stack = append(w.stack[:0], term(r.terms()-1)); len(w.stack) > 0; {
		t := int(w.stack[len(w.stack)-1])
		w.stack = w.stack[:len(w.stack)-1]
		if t < len(stakes) {
			items = append(items, stakes[t])
			continue
		}
		choice := choices[t-len(stakes)]
		of := usable[choice.first:choice.end]
		if only := slices.Index(of, true); only >= 0 && !slices.Contains(of[only+1:], true) {
			w.stack = append(w.stack, p.operandsOf(&p.options[int(choice.first)+only])...)
		}
	}
	return items
}
