package costshare

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// market is the state of an augmented Lagrangian method, in which roots and
// items take turns. A root moves its flow to the trees that are cheapest at the
// present prices. An item moves its shares to the arcs that carry most flow.
//
// The price of an arc is its share, plus its stiffness times the flow by which
// it exceeds the item's level. Once all agree, prices are shares.
type market struct {
	// price and stakes are by arc.
	price  []float64
	stakes []stake
	// level and listed are by item.
	level  []float64
	listed []bool
	// unbalanced lists the items on the trees of the roots that have just moved.
	unbalanced []item
	buyers     []buyer
}

// stake is an arc's part in an item. Its stiffness is 0 if its price is fixed.
type stake struct {
	flow, lastFlow float64
	stiffness      float64
	root           int32
}

const (
	// firstStiffness is relative to the sizes of the share and the root.
	firstStiffness = 2
	// An arc's stiffness changes by this factor when it is far off.
	stiffnessStep = 1.2
	// Stiffness stays within these multiples of the item's cost.
	minStiffness, maxStiffness = 1e-6, 3
	// rounding is the relative change in a price that counts as none.
	rounding = 1e-13
)

func (s *Sharing) openMarket() {
	m := &s.market
	m.price, m.stakes = slices.Clone(s.share), make([]stake, len(s.item))
	m.level, m.listed = make([]float64, len(s.cost)), make([]bool, len(s.cost))
	m.buyers = make([]buyer, len(s.g.Roots))
	for root := range m.buyers {
		pays := s.measure(root, s.share)
		for a, end := s.arcsOf(root); a < end; a++ {
			m.stakes[a].root = int32(root)
			if cost := s.cost[s.item[a]]; len(s.holdersOf(s.item[a])) > 1 {
				m.stakes[a].stiffness = max(firstStiffness*math.Sqrt(min(cost, pays)*s.share[a]), minStiffness*cost)
			}
		}
		first := tree{arcs: s.cheapestTree(root), weight: 1}
		m.buyers[root] = buyer{trees: []tree{first}, stirred: true}
		s.addFlow(first.arcs, 1)
		s.listItems(root)
	}
	s.balanceListed()
}

// Refine improves the shares for about as long as the given number of passes
// over all roots would take. The bound tends to the best possible, though it
// need not rise with each call. Every root must have a plan.
func (s *Sharing) Refine(ctx context.Context, passes int) {
	m := &s.market
	if m.buyers == nil {
		s.openMarket()
	}
	for work := passes * len(s.item); work > 0 && ctx.Err() == nil; {
		before := work
		for root := range m.buyers {
			if m.buyers[root].stirred {
				first, end := s.arcsOf(root)
				work -= int(end - first)
				s.respond(root)
			}
		}
		if work == before {
			return
		}
		work -= len(m.buyers) + s.balanceListed()
	}
}

func (s *Sharing) listItems(root int) {
	m := &s.market
	for _, t := range m.buyers[root].trees {
		for _, a := range t.arcs {
			if it := s.item[a]; m.stakes[a].stiffness > 0 && !m.listed[it] {
				m.listed[it], m.unbalanced = true, append(m.unbalanced, it)
			}
		}
	}
}

// balanceListed returns the number of arcs that it has priced.
func (s *Sharing) balanceListed() (arcs int) {
	m := &s.market
	for _, it := range m.unbalanced {
		m.listed[it], arcs = false, arcs+len(s.holdersOf(it))
		s.balance(it)
	}
	m.unbalanced = m.unbalanced[:0]
	return arcs
}

// balance makes an item's prices its shares, at the level where they add up to
// its cost.
func (s *Sharing) balance(it item) {
	m, cost := &s.market, s.cost[it]
	level := s.clearingLevel(it)
	m.level[it] = level
	for _, a := range s.holdersOf(it) {
		k, share, price := &m.stakes[a], s.share[a], m.price[a]
		if share == 0 && k.flow == 0 && price == 0 {
			continue
		}
		s.share[a] = max(0, share+k.stiffness*(k.flow-level))
		// A share that moves much more than its flow needs longer steps, and
		// a flow that moves much more than its share needs less resistance.
		const lopsided, noise = 2, 1e-9
		switch pushed, moved := math.Abs(s.share[a]-share)/k.stiffness, math.Abs(k.flow-k.lastFlow); {
		case pushed > lopsided*moved+noise:
			k.stiffness = min(k.stiffness*stiffnessStep, maxStiffness*cost)
		case moved > lopsided*pushed+noise:
			k.stiffness = max(k.stiffness/stiffnessStep, minStiffness*cost)
		}
		k.lastFlow = k.flow
		if s.reprice(a); math.Abs(m.price[a]-price)+math.Abs(s.share[a]-share) > rounding*cost {
			m.buyers[k.root].stirred = true
		}
	}
}

// clearingLevel drops the arcs that would be priced at 0 until none is left to
// drop: Michelot's projection onto a simplex.
func (s *Sharing) clearingLevel(it item) float64 {
	level := 0.0
	for {
		excess, slope := -s.cost[it], 0.0
		for _, a := range s.holdersOf(it) {
			k := &s.market.stakes[a]
			if bid := s.share[a] + k.stiffness*k.flow; bid > k.stiffness*level {
				excess, slope = excess+bid, slope+k.stiffness
			}
		}
		if !(slope > 0 && excess/slope > level) {
			return level
		}
		level = excess / slope
	}
}

func (s *Sharing) reprice(a int32) {
	m := &s.market
	m.price[a] = max(0, s.share[a]+m.stakes[a].stiffness*(m.stakes[a].flow-m.level[s.item[a]]))
}

// Usage returns how far the roots' flows use each edge and leaf, from 0 to 1,
// and the cost of that use. No bound from shares can exceed that cost.
func (s *Sharing) Usage() (use rungraph.Weights, cost float64) {
	used := make([]float64, len(s.cost))
	for _, b := range s.market.buyers {
		for _, t := range b.trees {
			for _, a := range t.arcs {
				used[s.item[a]] = max(used[s.item[a]], s.market.stakes[a].flow)
			}
		}
	}
	for it, x := range used {
		cost += x * s.cost[it]
	}
	use = s.byKind(used)
	for v, n := range s.g.Nodes {
		if n.First < n.End {
			for _, x := range use.Edge[s.g.Slots[n.First].First:s.g.Slots[n.First].End] {
				use.Node[v] += x
			}
		}
	}
	return use, cost
}
