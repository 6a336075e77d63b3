package costshare

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// spread takes from each root the shares that it can spare, and hands them out
// again in proportion to the shares that are left.
func (s *Sharing) spread() {
	kept := s.release(s.share)
	for a, it := range s.item {
		if kept[it] > 0 {
			s.share[a] = s.share[a] / kept[it] * s.cost[it]
		}
	}
}

// release lowers shares without lowering what any root pays, and returns the
// total that is left on each item.
//
// If a root pays v, and its cheapest tree through an arc costs t, the arc keeps
// v/t of its share. Every tree through the arc costs t or more, so none falls
// below v.
func (s *Sharing) release(share []float64) []float64 {
	kept := make([]float64, len(s.cost))
	for root := range s.g.Roots {
		pays := s.measure(root, share)
		s.measureOutside(root, share)
		for i := s.start[root]; i < s.start[root+1]; i++ {
			st := s.steps[i]
			around := s.outside[i] + s.value[st.sibling]
			for a := st.first; a < st.end; a++ {
				it := s.item[a]
				if t := around + share[a] + s.value[s.next[a]]; t > pays && s.holderStart[it+1]-s.holderStart[it] > 1 {
					share[a] *= pays / t
				}
				kept[it] += share[a]
			}
		}
	}
	return kept
}

// measureOutside sets outside for a root that has just been measured.
func (s *Sharing) measureOutside(root int, price []float64) {
	outside, first, end := s.outside, s.start[root], s.start[root+1]
	for i := first + 1; i < end; i++ {
		outside[i] = math.Inf(1)
	}
	for changed := true; changed; changed = changed && s.g.Cyclic {
		changed = false
		lower := func(step int32, to float64) {
			if to < outside[step] {
				outside[step], changed = to, true
			}
		}
		for i := first; i < end; i++ {
			st := s.steps[i]
			around := outside[i] + s.value[st.sibling]
			for a := st.first; a < st.end; a++ {
				lower(s.next[a], around+price[a])
			}
			if best := s.best[i]; st.sibling != 0 && !math.IsInf(s.value[i], 1) {
				lower(st.sibling, outside[i]+price[best]+s.value[s.next[best]])
			}
		}
	}
}

// releases is how often Residuals releases shares. An item's slack counts for
// all roots at once, so it rules out more than a share that one root has to spare.
const releases = 2

// Residuals returns weights such that every plan costs at least [Sharing.Bound]
// plus the weights of its nodes and edges.
func (s *Sharing) Residuals() rungraph.Weights {
	share := slices.Clone(s.share)
	for range releases {
		s.release(share)
	}
	// If a plan holds an item, each arc of it is either on its root's tree,
	// which then makes a detour, or has a share that the bound leaves out. And
	// at least one is on a tree.
	residual, leastExtra := slices.Clone(s.cost), slices.Repeat([]float64{math.Inf(1)}, len(s.cost))
	for root := range s.g.Roots {
		s.measure(root, share)
		for i := s.start[root]; i < s.start[root+1]; i++ {
			st := s.steps[i]
			for a := st.first; a < st.end; a++ {
				it, detour := s.item[a], math.Inf(1)
				if !math.IsInf(s.value[i], 1) {
					detour = share[a] + s.value[s.next[a]] + s.value[st.sibling] - s.value[i]
				}
				residual[it] -= max(share[a]-detour, 0)
				leastExtra[it] = min(leastExtra[it], max(detour-share[a], 0))
			}
		}
	}
	for it := range residual {
		if residual[it] = max(residual[it], 0); !s.cut && len(s.holdersOf(item(it))) > 0 {
			residual[it] += leastExtra[it]
		}
	}
	return s.byKind(residual)
}
