package extract

import (
	"context"
	"log/slog"
	"slices"
)

// neighbourhood is a detour in search of a better plan. It solves the graph of
// the nodes that the relaxation or the best plan uses, as a part of its own, for
// a limited amount of work. That graph is small, and often falls into pieces. The
// idea is that of RINS (Danna, Rothberg and Le Pape, Math. Programming 102, 2005).
type neighbourhood struct {
	small *part
	// budget is the work that the small part may do.
	budget int
	then   stage
}

func (*neighbourhood) name() string { return "neighbourhood search" }

// minUse is the value from which a node belongs to the neighbourhood of a solution.
const minUse = 0.05

// searchNear returns the detour around a solution, which leads on to then.
func (p *part) searchNear(values []float64, budget int, then stage) stage {
	if !p.passes.has(NeighbourhoodSearch) {
		return then
	}
	g := &graph{root: slices.Clone(p.g.root)}
	hint := setOf(p.searcher.best.nodes)
	for i, n := range p.g.nodes {
		if values[i] > minUse || hint[int32(i)] {
			n.origin = int32(i) // so that its plans come back in p.g's numbering
			g.nodes = append(g.nodes, n)
		}
	}
	g.index()
	g.prune()

	inner := *p.solver
	inner.passes &^= NeighbourhoodSearch
	small := inner.newPart(g, p.name+"/near", hint)
	small.ceiling, small.stage, small.level = p.limit(), reducing{hint}, slog.LevelDebug
	return &neighbourhood{small: small, budget: budget, then: then}
}

func (s *neighbourhood) step(ctx context.Context, p *part) stage {
	if s.small.open(ctx) {
		s.small.step(ctx)
	}
	if s.small.cost < p.searcher.best.cost {
		chosen := setOf(s.small.chosen)
		p.offer(p.searcher.prefer(func(n int32) bool { return chosen[n] }))
	}
	if s.small.open(ctx) && s.small.work < s.budget {
		return s
	}
	p.work += s.small.work
	return s.then
}
