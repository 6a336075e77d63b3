// Package costshare bounds the cost of a plan from below, by splitting the cost
// of each run and edge among the queries that could use it.
//
// Given such shares, every query plans alone, and no joint plan costs less than
// the sum of what they pay. The best shares reach the value of the linear
// relaxation with flows, which is nearly always the optimum itself. Finding
// them takes some dozens of passes over the graph, far less than a simplex
// solver needs.
//
// Shares start out equal. [New] then spreads them in bulk, which never lowers
// the bound. [Sharing.Refine] takes them the rest of the way.
package costshare

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Sharing is a split of the costs of a graph among its roots. It
// ignores every requirement, except for the runs that a root forbids.
type Sharing struct {
	unfolding
	g *rungraph.Graph
	// cost is by item.
	cost []float64
	// holders lists the arcs of item i from holderStart[i] up to holderStart[i+1].
	holders, holderStart []int32
	// share is by arc. The shares of an item add up to at most its cost.
	share []float64
	// value is by step: the least that it takes to fill it and its later
	// siblings. best is the arc that it then takes.
	value []float64
	best  []int32
	// outside is by step: the least that the rest of a tree through it costs.
	outside []float64
	market  market
}

// spreads is how often New spreads the shares.
const spreads = 15

// New returns a first split of the costs.
func New(ctx context.Context, g *rungraph.Graph) *Sharing {
	s := &Sharing{unfolding: unfold(ctx, g), g: g, cost: itemCosts(g)}
	s.share, s.value, s.best = make([]float64, len(s.item)), make([]float64, len(s.steps)), make([]int32, len(s.steps))
	s.outside = make([]float64, len(s.steps))
	s.indexHolders()
	for a, it := range s.item {
		s.share[a] = s.cost[it] / float64(len(s.holdersOf(it)))
	}
	for i := 0; i < spreads && ctx.Err() == nil; i++ {
		s.spread()
	}
	return s
}

// indexHolders is a counting sort of the arcs by item.
func (s *Sharing) indexHolders() {
	s.holders, s.holderStart = make([]int32, len(s.item)), make([]int32, len(s.cost)+1)
	for _, it := range s.item {
		s.holderStart[it]++
	}
	for it := range s.cost {
		s.holderStart[it+1] += s.holderStart[it]
	}
	for a, it := range slices.Backward(s.item) {
		s.holderStart[it]--
		s.holders[s.holderStart[it]] = int32(a)
	}
}

func (s *Sharing) holdersOf(it item) []int32 { return s.holders[s.holderStart[it]:s.holderStart[it+1]] }

// Bound returns a cost below which there is no plan. It is +Inf if a root has
// no plan at all.
func (s *Sharing) Bound() float64 {
	total := 0.0
	for root := range s.g.Roots {
		total += s.measure(root, s.share)
	}
	return total
}

// measure sets the values of a root's steps at the given prices of the arcs,
// and returns the price of its cheapest tree.
func (s *Sharing) measure(root int, price []float64) float64 {
	value, next, first, end := s.value, s.next, s.start[root], s.start[root+1]
	for i := first; i < end; i++ {
		value[i] = math.Inf(1)
	}
	// Only a strict gain changes best, so that it never closes a cycle.
	for changed := true; changed; changed = changed && s.g.Cyclic {
		changed = false
		for i := end - 1; i >= first; i-- {
			st, least, best := s.steps[i], math.Inf(1), int32(0)
			for a := st.first; a < st.end; a++ {
				if through := price[a] + value[next[a]]; through < least {
					least, best = through, a
				}
			}
			if least += value[st.sibling]; least < value[i] {
				value[i], s.best[i], changed = least, best, true
			}
		}
	}
	return value[first]
}

// byKind parts figures by item into those of the edges and those of the nodes.
func (s *Sharing) byKind(figures []float64) rungraph.Weights {
	return rungraph.Weights{Edge: figures[:len(s.g.Edges)], Node: figures[len(s.g.Edges):]}
}
