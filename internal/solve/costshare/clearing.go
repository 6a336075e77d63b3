package costshare

import "math"

const (
	// Penalties stay within these multiples of the item's price.
	minPenalty = 1e-6
	maxPenalty = 3.0
	// A penalty grows only up to these multiples of what its root pays, or of an
	// equal share of its item, whichever is more.
	penaltyPerPayment    = 0.5
	penaltyPerEqualShare = 2.0
	// It changes by penaltyStep when one residual is lopsided times the other.
	penaltyStep = 1.2
	lopsided    = 2.0
	// Those steps shrink to a quarter over calmAfter passes.
	calmAfter = 100.0
)

// clearer is the memory for clearing one chain.
type clearer struct {
	bids  []bid
	sums  []pool
	pools []pool
}

// A stake's price at a level is max(0, amount − penalty·level).
type bid struct {
	amount, penalty float64
	// item counts from the chain's lowest.
	item int32
}

// pool is neighbouring items that have one level: excess ÷ slope.
type pool struct {
	excess, slope, held float64
	items               int32
}

// clearItems gives each item whose flows have changed a new level and new shares.
func (r *Relaxation) clearItems() {
	budgeted := r.p.budgeted()
	if budgeted {
		r.priceBytes()
	}
	r.inBlocks(len(r.chains), func(w *scratch, first, end int) {
		work := (end - first) / 8
		for c := first; c < end; c++ {
			state := &r.chains[c]
			repriced := budgeted && r.holdsBytes(c)
			if !repriced && !state.stale.Load() {
				continue
			}
			work += 3*state.active.len() + r.p.chains[c].len()
			if repriced && r.idle(c) {
				clear(r.level[r.p.chains[c].first:r.p.chains[c].end])
				r.scaleShares(w, c)
				continue
			}
			r.setLevels(&w.clearer, c)
			state.stale.Store(r.clearShares(c))
		}
		r.work.Add(int64(work))
	})
}

func (r *Relaxation) holdsBytes(chain int) bool {
	return r.p.items[r.p.chains[chain].end-1].heldUpTo > 0
}

// idle reports whether a chain has no flow. Its shares then just follow the price
// of a byte. If they had a say in it, they would hold up a price that is too high.
func (r *Relaxation) idle(chain int) bool {
	for _, s := range r.activeOf(chain) {
		if r.stakes[s].flow > 0 {
			return false
		}
	}
	return true
}

// The price of a byte never reaches 0, so that an item that costs only bytes keeps its shares.
const minBytePrice, maxBytePrice = 1e-120, 1e120

// priceBytes moves the price of a byte towards that at which the levels fill
// the budget, by one step of Newton's method:
//
//	λ ← λ + (Σ held·level − budget) / Σ (held² / slope)
func (r *Relaxation) priceBytes() {
	var helds, slopes [maxBlocks]float64
	r.inNumberedBlocks(len(r.chains), func(w *scratch, block, first, end int) {
		held, slope, work := 0.0, 0.0, 0
		for c := first; c < end; c++ {
			if !r.holdsBytes(c) || r.idle(c) {
				continue
			}
			work += r.chains[c].active.len()
			for _, pool := range r.setLevels(&w.clearer, c) {
				if pool.excess > 0 {
					held += pool.held * pool.excess / pool.slope
					slope += pool.held * pool.held / pool.slope
				}
			}
		}
		helds[block], slopes[block] = held, slope
		r.work.Add(int64(work))
	})
	over, slope := -r.p.budget, 0.0
	for block := range helds {
		over += helds[block]
		slope += slopes[block]
	}
	const mostChange = 2
	next := r.bytePrice / mostChange
	if slope > 0 {
		next = max(next, r.bytePrice+over/slope)
	}
	r.bytePrice = min(max(next, minBytePrice), maxBytePrice)
}

// setLevels finds the levels at which the prices of a chain's stakes add up to
// the prices of its items, or 0 where they fall short even then.
//
// For one item that is a projection onto a simplex, by Michelot's method: solve
// as if no price could fall below 0, drop the stakes whose price does, and
// repeat. In a chain no level may exceed the one below it, so each solve is an
// isotonic regression, by pooling adjacent violators.
func (r *Relaxation) setLevels(w *clearer, c int) []pool {
	chain := r.p.chains[c]
	level, bids := r.level[chain.first:chain.end], w.bids[:0]
	for _, s := range r.activeOf(c) {
		k := &r.stakes[s]
		bids = append(bids, bid{k.share + k.penalty*k.flow, k.penalty, k.item - chain.first})
	}
	w.bids = bids
	clear(level)
	sums := resized(w.sums, chain.len())
	w.sums = sums
	for before := -1; ; before = len(bids) {
		for i := range sums {
			it := &r.p.items[chain.first+int32(i)]
			sums[i] = pool{excess: -(it.cost + r.bytePrice*it.held), held: it.held, items: 1}
		}
		kept := 0
		for _, b := range bids {
			if b.amount > b.penalty*level[b.item] {
				sums[b.item].excess += b.amount
				sums[b.item].slope += b.penalty
				bids[kept] = b
				kept++
			}
		}
		bids = bids[:kept]
		if kept == before {
			return w.pools
		}
		w.pools = poolViolators(w.pools[:0], sums)
		rest := level
		for _, pool := range w.pools {
			for i := range rest[:pool.items] {
				if pool.excess > pool.slope*rest[i] {
					rest[i] = pool.excess / pool.slope
				}
			}
			rest = rest[pool.items:]
		}
	}
}

// poolViolators merges neighbours until no pool's level exceeds that of the one below.
func poolViolators(pools, items []pool) []pool {
	for _, top := range items {
		for len(pools) > 0 && top.slope > 0 {
			below := &pools[len(pools)-1]
			if below.slope > 0 && top.excess/top.slope <= below.excess/below.slope {
				break
			}
			top = pool{top.excess + below.excess, top.slope + below.slope, top.held + below.held, top.items + below.items}
			pools = pools[:len(pools)-1]
		}
		pools = append(pools, top)
	}
	return pools
}

// clearShares makes the prices of a chain's stakes their shares, and reports
// whether one changed.
func (r *Relaxation) clearShares(c int) (changed bool) {
	// The method is sure to converge only if the penalties settle.
	calm := 1 + float64(r.passes)/calmAfter
	step := 1 + (penaltyStep-1)/(calm*calm)
	for _, s := range r.activeOf(c) {
		k := &r.stakes[s]
		share := positive(k.share + k.penalty*(k.flow-r.level[k.item]))
		r.adaptPenalty(k, share, step)
		if r.setShare(s, share) {
			changed = true
		}
	}
	r.dropInactive(c)
	return changed
}

// setShare sets a stake's share and price, and reports whether that is news to its root.
func (r *Relaxation) setShare(s int32, share float64) bool {
	k := &r.stakes[s]
	price, noise := positive(share+k.penalty*(k.flow-r.level[k.item])), rounding*(share+k.penalty)
	// Reading the old price would miss the cache, so the stake remembers whether it was the share.
	wasOff, off := k.off, math.Abs(price-share) > noise
	changed := wasOff || off || math.Abs(share-k.share) > noise
	if changed {
		raise(&r.mixes[k.root].stale)
	}
	r.price[s] = price
	k.share, k.off, k.active = share, off, share > 0 || k.flow > 0
	return changed
}

func (r *Relaxation) dropInactive(c int) {
	active, kept := r.activeOf(c), 0
	for _, s := range active {
		if r.stakes[s].active {
			active[kept] = s
			kept++
		}
	}
	r.chains[c].active.end -= int32(len(active) - kept)
}

// adaptPenalty balances the residuals (He, Yang and Wang, 2000). A share that
// moves much more than its flow needs longer steps, and a flow that moves much
// more than its share needs less resistance.
func (r *Relaxation) adaptPenalty(k *stake, share, step float64) {
	pushed, cost := math.Abs(share-k.share), r.scaleOf(k.item)
	const noise = 1e-9
	moved := math.Abs(float64(float32(k.flow)-k.lastFlow)) * k.penalty
	switch {
	case pushed > lopsided*moved+noise*k.penalty:
		// Steps far above what the root pays in all make the shares oscillate. But a
		// root that has paid nothing so far must be able to start.
		equalShare := cost / float64(r.p.items[k.item].holders)
		most := max(penaltyPerPayment*max(r.mixes[k.root].pays, share), penaltyPerEqualShare*equalShare)
		k.penalty = max(min(k.penalty*step, most), minPenalty*cost)
	case moved > lopsided*pushed+noise*k.penalty:
		k.penalty = max(k.penalty/step, minPenalty*cost)
	}
	// The item's price falls with that of a byte.
	k.penalty, k.lastFlow = min(k.penalty, maxPenalty*cost), float32(k.flow)
}
