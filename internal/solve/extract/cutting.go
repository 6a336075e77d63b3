package extract

import (
	"context"
	"math"
	"slices"
)

const (
	// A round has this many proximal iterations and, beside them, of local search.
	roundIterations = 20
	roundSearches   = 2
	// detourEvery is the number of rounds from one neighbourhood search to the next.
	detourEvery = 10
	// The stage has stalled when stallRounds rounds together close less than
	// stallShare of the gap.
	stallRounds = 8
	stallShare  = 0.1
	// Dividing the part loses the cuts, so it waits until this share of the nodes
	// is banned, or a smaller one once the stage has stalled.
	divideShare        = 0.7
	stalledDivideShare = 0.2
)

// cutting is the second stage, the cutting-plane method. Each round improves the
// solution of the relaxation, rounds it to a plan, and adds the cuts that it breaks.
type cutting struct {
	*relaxation
	bounds history
	// searchedAt is the best cost when the neighbourhood was last searched.
	searchedAt float64
}

func (*cutting) name() string { return "cutting planes" }

// newCutting starts from the landmarks of the ascents, and the prices of the best.
func newCutting(p *part, ascents []*ascent) *cutting {
	best, typicalPrice := &ascent{}, p.cost
	for _, a := range ascents {
		if a.bound > best.bound {
			best, typicalPrice = a, max(medianAboveZero(a.prices), p.searcher.typicalCost)
		}
	}
	r := newRelaxation(p.g, typicalPrice)
	r.startFrom(best)
	for _, a := range ascents {
		r.addCuts(a.landmarks)
	}
	return &cutting{relaxation: r, searchedAt: math.Inf(1)}
}

func (s *cutting) step(ctx context.Context, p *part) stage {
	if !p.passes.has(Relaxation) {
		return newBranching(p, s.relaxation)
	}
	if p.steinerIsDue() {
		return &steiner{}
	}
	s.round(ctx, p)
	if !p.open(ctx) {
		return s
	}
	banned := shareMarked(s.banned)
	switch stalled := s.bounds.stalled(p.limit(), stallRounds, stallShare); {
	case banned >= divideShare, stalled && banned >= stalledDivideShare:
		return p.divide(ctx, s.banned, setOf(p.chosen))
	case len(s.bounds)%detourEvery == 0:
		return p.searchNear(s.values(), p.work/8, s)
	case !stalled:
		return s
	case p.cost < s.searchedAt:
		s.searchedAt = p.cost
		return p.searchNear(s.values(), p.work/2, s)
	default:
		return newBranching(p, s.relaxation)
	}
}

func (s *cutting) round(ctx context.Context, p *part) {
	var d dual
	p.together(
		func() {
			p.work += s.iterate(ctx, roundIterations)
			d = s.dual()
		},
		func() { p.search(ctx, roundSearches) },
	)
	s.bounds.add(d.bound)
	p.raise(d.bound)
	p.offer(p.searcher.best)
	if !p.open(ctx) {
		return
	}

	var (
		zoneCuts []cut
		modKCuts []row
	)
	p.together(
		func() { zoneCuts = s.separate(ctx, p.pool, d.reduced) },
		func() { p.searcher.round(ctx, s.values()) },
		func() {
			// They need a solution that has settled.
			if p.passes.has(ModKCuts) && s.bounds.stalled(p.limit(), 1, stallShare) {
				modKCuts = slices.Concat(s.modKCuts(ctx, 2), s.modKCuts(ctx, 3))
			}
		},
	)
	p.offer(p.searcher.best)
	s.deleteIdleCuts()
	s.addCuts(zoneCuts)
	s.addRows(modKCuts)
	p.fixByReducedCost(d, s.banned)
	if !s.propagate(p.g) {
		p.exhaust()
	}
}

// history holds the best bound so far, after each round.
type history []float64

func (h history) best() float64 { return h[len(h)-1] }

func (h *history) add(bound float64) {
	if len(*h) > 0 {
		bound = max(bound, h.best())
	}
	*h = append(*h, bound)
}

// stalled reports whether the last rounds closed no more than a share of the gap to limit.
func (h history) stalled(limit float64, rounds int, share float64) bool {
	if len(h) <= rounds {
		return false
	}
	earlier := h[len(h)-1-rounds]
	return h.best()-earlier <= share*max(limit-earlier, 0)
}
