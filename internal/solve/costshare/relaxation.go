package costshare

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/planselect/planselect/internal/solve/workers"
)

// Relaxation is a problem with shares, which give a bound, and with a mix of
// trees for each root, which shows what a good solution buys.
//
// It improves both by the alternating direction method of multipliers (Boyd and
// others, 2011), on the linear program
//
//	minimize    Σ_roots cost of its mix + Σ_items cost_i·level_i
//	subject to  flow_s ≤ level_i for each stake s in item i,  Σ held_i·level_i ≤ budget
//
// where a stake's flow is the weight of the trees that it is on. The shares are
// the multipliers of the first rows. In each pass the roots move their mixes at
// the prices
//
//	price_s = max(0, share_s + penalty_s·(flow_s − level_i))
//
// and then the items choose the levels at which these prices add up to their
// costs, and make them the shares. So the shares give a true bound after every pass.
type Relaxation struct {
	p    *Problem
	pool *workers.Pool
	// price follows stakes. It stands apart, since roots read little else.
	stakes []stake
	price  []float64
	// level is by item.
	level     []float64
	bytePrice float64
	// mixes is by root, and chains by chain.
	mixes  []mix
	chains []chainState
	// active holds the stakes that have a share or a flow, in a range for each chain.
	active []int32
	// work counts the steps taken, so that a search can be rationed without a clock.
	work atomic.Int64
	// passWork counts the work of passes, each at most as a whole one. spreadAt is
	// what it was at the last spreading.
	passWork, spreadAt int64
	passes             int
}

type stake struct {
	share, flow, penalty float64
	lastFlow             float32
	root, item           int32
	active               bool
	// off is set if its price differed from its share when they were last set.
	off bool
}

// mix is a root's unit of flow, spread over trees.
type mix struct {
	trees []weightedTree
	// pays is the price of its cheapest tree when it last moved.
	pays float64
	// stale is set if its prices have changed since.
	stale atomic.Bool
}

type weightedTree struct {
	weight, cost float64
	stakes       []term
}

type chainState struct {
	active span
	// stale is set if a flow or a share has changed since the chain was cleared.
	stale atomic.Bool
}

// raise sets a flag that many goroutines set, and writes to it only if it must.
func raise(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
	}
}

// rounding is the relative change in a price that counts as none.
const rounding = 1e-13

// Relax returns a first split of the costs. bytePrice is what one more byte of
// budget would save, or 0 if that is not known.
func (p *Problem) Relax(ctx context.Context, pool *workers.Pool, bytePrice float64) *Relaxation {
	r := newRelaxation(p, pool)
	r.splitCosts(ctx, bytePrice)
	r.openMixes()
	return r
}

func newRelaxation(p *Problem, pool *workers.Pool) *Relaxation {
	n := len(p.stakes)
	r := &Relaxation{
		p: p, pool: pool, price: make([]float64, n), stakes: make([]stake, n),
		level: make([]float64, len(p.items)), mixes: make([]mix, len(p.roots)),
		chains: make([]chainState, len(p.chains)), active: make([]int32, n),
	}
	var next int32
	for c, chain := range p.chains {
		r.chains[c].active = span{next, next}
		for _, it := range p.items[chain.first:chain.end] {
			next += it.holders
		}
	}
	for i, root := range p.roots {
		for s := root.stakes.first; s < root.stakes.end; s++ {
			r.stakes[s].root, r.stakes[s].item = int32(i), p.stakes[s]
		}
	}
	return r
}

// Problem returns the problem that r relaxes.
func (r *Relaxation) Problem() *Problem { return r.p }

// BytePrice returns the multiplier of the budget.
func (r *Relaxation) BytePrice() float64 { return r.bytePrice }

// TakeWork returns the steps taken since the last call.
func (r *Relaxation) TakeWork() int { return int(r.work.Swap(0)) }

// Refine runs passes for about as long as the given number of whole ones would
// take. The bound tends to the best possible, though it need not rise with each
// call. It reports false if there is nothing left to improve.
func (r *Relaxation) Refine(ctx context.Context, passes int) bool {
	// Late passes touch few roots, but each still looks at every flag.
	const mostPerWhole = 4
	size := int64(r.p.Size())
	end := r.passWork + int64(passes)*size
	for pass := 0; pass < mostPerWhole*passes && r.passWork < end && ctx.Err() == nil; pass++ {
		if r.passWork >= r.spreadAt+int64(passesPerSpread)*size {
			r.spread()
		}
		before := r.work.Load()
		if !r.moveRoots() {
			return false
		}
		r.clearItems()
		r.passes++
		r.passWork += min(r.work.Load()-before, size)
	}
	return true
}

// passesPerSpread is the work between two spreadings, in whole passes.
const passesPerSpread = 3

// Bound returns a cost below which there is no solution.
func (r *Relaxation) Bound() float64 { return r.boundFrom(r.payments()) }

// setShares gives a walker a root's shares as its prices.
func (r *Relaxation) setShares(w *walker, root *root) {
	price := w.prices(root)
	for t := range price {
		price[t] = r.stakes[int(root.stakes.first)+t].share
	}
}

// payments returns what each root pays at the shares.
func (r *Relaxation) payments() []float64 {
	pays := make([]float64, len(r.p.roots))
	r.inBlocks(len(pays), func(w *scratch, first, end int) {
		for i := first; i < end; i++ {
			root := &r.p.roots[i]
			r.setShares(&w.walker, root)
			pays[i] = w.pays(r.p, root, r.mixes[i].leastPrice(w.value))
		}
	})
	r.work.Add(int64(r.p.Size() / 2))
	return pays
}

func (r *Relaxation) boundFrom(pays []float64) float64 {
	total := r.p.paid
	for _, x := range pays {
		total += x
	}
	if r.p.budgeted() {
		// Both terms can be far larger than their difference.
		total -= r.bytePrice * r.p.budget * (1 + rounding)
	}
	return total
}

// Estimate returns the cost of the mixes, with each item paid for as far as the
// most of its flows. If they meet the budget, no shares give a bound above it.
func (r *Relaxation) Estimate() float64 {
	total := r.p.paid
	for i := range r.mixes {
		for _, t := range r.mixes[i].trees {
			total += t.weight * t.cost
		}
	}
	for i, use := range r.uses() {
		total += use * r.p.priceOf(int32(i), r.bytePrice)
	}
	if r.p.budgeted() {
		total -= r.bytePrice * r.p.budget
	}
	return total
}

// uses returns the most flow at or above each item.
func (r *Relaxation) uses() []float64 {
	use := make([]float64, len(r.p.items))
	for c, chain := range r.p.chains {
		for _, s := range r.activeOf(c) {
			if i, flow := r.stakes[s].item, r.stakes[s].flow; flow > use[i] {
				use[i] = min(flow, 1)
			}
		}
		for i := chain.end - 2; i >= chain.first; i-- {
			use[i] = max(use[i], use[i+1])
		}
	}
	return use
}

func (r *Relaxation) activeOf(chain int) []int32 {
	return r.active[r.chains[chain].active.first:r.chains[chain].active.end]
}

// scratch is the memory of one goroutine.
type scratch struct {
	walker
	clearer
	totals, factors, slack []float64
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// A problem is divided into blocks of about blockSize, for workers to take.
const (
	blockSize = 20_000
	maxBlocks = 16
)

func (r *Relaxation) blocks() int { return min(1+r.p.Size()/blockSize, maxBlocks) }

// inBlocks calls do on ranges that cover 0 to n−1.
func (r *Relaxation) inBlocks(n int, do func(w *scratch, first, end int)) {
	r.inNumberedBlocks(n, func(w *scratch, _, first, end int) { do(w, first, end) })
}

func (r *Relaxation) inNumberedBlocks(n int, do func(w *scratch, block, first, end int)) {
	blocks := r.blocks()
	r.pool.Each(blocks, func(b int) {
		w := scratches.Get().(*scratch)
		defer scratches.Put(w)
		do(w, b, b*n/blocks, (b+1)*n/blocks)
	})
}
