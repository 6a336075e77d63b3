package extract

import (
	"context"
)

const (
	// ascentSearches is the number of rounds of local search beside the second ascent.
	ascentSearches = 10
	// ascentDivideShare is the share of hopeless nodes for which the part is divided.
	ascentDivideShare = 0.1
)

// ascending is the first stage: local search and dual ascent. It solves most parts.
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
	prefer, rounds := lowNodes, 1
	if len(s.ascents) > 0 {
		prefer, rounds = cheapNodes, ascentSearches
	}
	var a *ascent
	p.together(
		func() { a = ascend(ctx, p.g, p.g.costs(), prefer) },
		func() { p.search(ctx, rounds) },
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
	case prefer == lowNodes:
		return s
	default:
		return newCutting(p, s.ascents)
	}
}
