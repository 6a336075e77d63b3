package costshare

import (
	"math"
	"slices"
	"sync/atomic"
)

// openMixes gives each root that has no tree its cheapest at the shares, sets
// the flows, and clears every item.
func (r *Relaxation) openMixes() {
	p := r.p
	r.inBlocks(len(p.roots), func(w *scratch, first, end int) {
		for i := first; i < end; i++ {
			root, m := &p.roots[i], &r.mixes[i]
			m.stale.Store(true)
			if len(m.trees) == 0 {
				r.setShares(&w.walker, root)
				var t *tree
				m.pays, t = w.cheapest(p, root, infinity)
				if t == nil {
					continue // the bound is infinite
				}
				m.trees = append(m.trees, weightedTree{weight: 1, cost: t.cost, stakes: slices.Clone(t.stakes)})
			}
			stakes := r.stakes[root.stakes.first:root.stakes.end]
			for _, t := range m.trees {
				for _, s := range t.stakes {
					stakes[s].flow += t.weight
				}
			}
		}
	})
	for s := range r.stakes {
		k := &r.stakes[s]
		k.lastFlow = float32(k.flow)
		if k.flow > 0 || r.stakes[s].share > 0 {
			r.setPenalty(int32(s))
			if !k.active {
				r.activate(int32(s))
			}
		}
	}
	for c := range r.chains {
		raise(&r.chains[c].stale)
	}
	r.work.Add(int64(len(r.stakes)))
	r.clearItems()
}

// firstPenalty scales a first penalty.
const firstPenalty = 3.0

// setPenalty gives a stake that has none a first penalty: between its share and
// the most that its root could pay for the item.
func (r *Relaxation) setPenalty(s int32) {
	k := &r.stakes[s]
	if k.penalty > 0 {
		return
	}
	cost := r.scaleOf(r.stakes[s].item)
	most := cost
	if pays := r.mixes[k.root].pays; pays > 0 {
		most = min(cost, pays)
	}
	share := max(r.stakes[s].share, min(most, cost/float64(r.p.items[r.stakes[s].item].holders)))
	k.penalty = max(firstPenalty*math.Sqrt(most)*math.Sqrt(share), minPenalty*cost)
}

// scaleOf returns the price of an item with all below it, or a tiny positive number.
func (r *Relaxation) scaleOf(i int32) float64 {
	it := &r.p.items[i]
	return max(it.costUpTo+r.bytePrice*it.heldUpTo, 1e-140)
}

func (r *Relaxation) activate(s int32) {
	chain := &r.chains[r.p.items[r.stakes[s].item].chain]
	r.stakes[s].active, r.active[chain.active.end] = true, s
	chain.active.end++
	raise(&chain.stale)
}

// activateAll activates the stakes that each block of roots has listed, in order.
func (r *Relaxation) activateAll(entered *[maxBlocks][]int32) {
	for _, stakes := range entered {
		for _, s := range stakes {
			r.activate(s)
		}
	}
}

// moveRoots moves the mix of each root whose prices have changed, and reports
// whether there was one.
func (r *Relaxation) moveRoots() bool {
	var moved atomic.Bool
	var entered [maxBlocks][]int32
	r.inNumberedBlocks(len(r.mixes), func(w *scratch, block, first, end int) {
		work := (end - first) / 8
		for i := first; i < end; i++ {
			if m := &r.mixes[i]; m.stale.Load() {
				raise(&moved)
				work += r.move(w, &r.p.roots[i], m, &entered[block])
			}
		}
		r.work.Add(int64(work))
	})
	r.activateAll(&entered)
	return moved.Load()
}

// shiftsPerMove bounds the Frank-Wolfe steps of a root in one pass.
const shiftsPerMove = 4

// move adds a root's cheapest tree to its mix, and shifts flow from dear trees to
// cheap ones: the pairwise Frank-Wolfe method (Lacoste-Julien and Jaggi, 2015).
// It lists the stakes that become active, and returns its work.
func (r *Relaxation) move(w *scratch, root *root, m *mix, entered *[]int32) (work int) {
	price := r.price[root.stakes.first:root.stakes.end]
	w.setPrices(root, r.price)
	known := m.leastPrice(price)
	var cheapest *tree
	if root.limit < infinity {
		m.pays, cheapest = w.cheapest(r.p, root, known)
	} else {
		// Mostly the mix has the cheapest tree already, and it need not be collected.
		m.pays = w.measure(r.p, root)
		if m.pays < known*(1-rounding) {
			w.collect(r.p, root)
			cheapest = &w.found
		}
	}
	if cheapest != nil && cheapest.priceAt(price) < known*(1-rounding) {
		m.trees = append(m.trees, weightedTree{cost: cheapest.cost, stakes: slices.Clone(cheapest.stakes)})
		for _, t := range cheapest.stakes {
			r.setPenalty(root.stakes.first + int32(t))
		}
	}
	shifts := 0
	for shifts < shiftsPerMove && r.shift(root, m) {
		shifts++
	}
	if shifts == 0 {
		m.stale.Store(false)
	}
	kept := m.trees[:0]
	for _, t := range m.trees {
		work += (1 + shifts) * (1 + len(t.stakes))
		for i := 0; shifts > 0 && i < len(t.stakes); i++ {
			s := root.stakes.first + int32(t.stakes[i])
			raise(&r.chains[r.p.items[r.stakes[s].item].chain].stale)
			if !r.stakes[s].active {
				r.setPenalty(s)
				r.stakes[s].active = true
				*entered = append(*entered, s)
			}
		}
		if t.weight > 0 {
			kept = append(kept, t)
		}
	}
	m.trees = kept
	return work + int(root.options) + 10
}

func (t *tree) priceAt(price []float64) float64 { return priceOf(t.cost, t.stakes, price) }

func priceOf(cost float64, stakes []term, price []float64) float64 {
	for _, s := range stakes {
		cost += price[s]
	}
	return cost
}

// leastPrice returns the price of a mix's cheapest tree.
func (m *mix) leastPrice(price []float64) float64 {
	least := infinity
	for i := range m.trees {
		if x := priceOf(m.trees[i].cost, m.trees[i].stakes, price); x < least {
			least = x
		}
	}
	return least
}

// shift moves flow from the dearest tree in use to the cheapest, until their
// prices meet. It reports false if they already do.
func (r *Relaxation) shift(root *root, m *mix) bool {
	if len(m.trees) < 2 {
		return false
	}
	price := r.price[root.stakes.first:root.stakes.end]
	var cheapest, dearest *weightedTree
	least, most := infinity, -1.0
	for i := range m.trees {
		t := &m.trees[i]
		x := priceOf(t.cost, t.stakes, price)
		if x < least {
			cheapest, least = t, x
		}
		if x > most && t.weight > 0 {
			dearest, most = t, x
		}
	}
	if most-least <= rounding*most {
		return false
	}
	stakes := r.stakes[root.stakes.first:root.stakes.end]
	weight := min(dearest.weight, (most-least)/curvature(stakes, cheapest.stakes, dearest.stakes))
	cheapest.weight += weight
	dearest.weight -= weight
	r.addFlow(root, dearest.stakes, -weight)
	r.addFlow(root, cheapest.stakes, weight)
	return true
}

// curvature sums the penalties of the stakes that only one of two trees has.
func curvature(stakes []stake, a, b []term) (total float64) {
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0] < b[0]:
			total, a = total+stakes[a[0]].penalty, a[1:]
		case len(a) == 0 || b[0] < a[0]:
			total, b = total+stakes[b[0]].penalty, b[1:]
		default:
			a, b = a[1:], b[1:]
		}
	}
	return total
}

func (r *Relaxation) addFlow(root *root, stakes []term, weight float64) {
	for _, t := range stakes {
		s := root.stakes.first + int32(t)
		k := &r.stakes[s]
		k.flow += weight
		if k.flow < noFlow {
			k.flow = 0
		}
		r.price[s] = positive(k.share + k.penalty*(k.flow-r.level[k.item]))
	}
}

// noFlow is what rounding can leave of a flow that has all been moved away.
const noFlow = 1e-14

// positive is max(0, x) without the cost of minding NaN and −0.
func positive(x float64) float64 {
	if x > 0 {
		return x
	}
	return 0
}
