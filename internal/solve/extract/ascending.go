package extract

import "context"

const (
	// ascentSearches is the number of rounds of local search beside the second ascent.
	ascentSearches = 10
	// ascentDivideShare is the share of hopeless nodes for which the part is divided.
	ascentDivideShare = 0.1
)

// ascending is the first stage: two dual ascents, beside local search. It solves
// most parts. Each ascent gives other landmarks, and the relaxation gains from both.
type ascending struct {
	ascents []*ascent
}

func (*ascending) name() string { return "dual ascent" }

func (s *ascending) step(ctx context.Context, p *part) stage {
	if p.steinerIsDue() {
		return &steiner{}
	}
	if !p.passes.has(DualAscent) {
		return newCutting(p, nil)
	}
	first := len(s.ascents) == 0
	var a *ascent
	p.together(
		func() { a = s.next(ctx, p.g) },
		func() { p.search(ctx, max(1, len(s.ascents)*ascentSearches)) },
	)
	s.ascents = append(s.ascents, a)
	p.raise(a.bound)
	p.offer(p.searcher.follow(ctx, a.reduced))
	if !p.open(ctx) {
		return s
	}
	hopeless := make([]bool, len(p.g.nodes))
	p.fixByReducedCost(a.dual, hopeless)
	switch {
	case shareMarked(hopeless) >= ascentDivideShare:
		return p.divide(ctx, hopeless, setOf(p.chosen))
	case first:
		return s
	default:
		return newCutting(p, s.ascents)
	}
}

func (s *ascending) next(ctx context.Context, g *graph) *ascent {
	switch {
	case len(s.ascents) > 0:
		return ascend(ctx, g, cheapNodes)
	case g.isSteiner():
		return ascendSteiner(ctx, g)
	default:
		return ascend(ctx, g, lowNodes)
	}
}
