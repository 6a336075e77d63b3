package search

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// tooDear marks the edges that no plan of at most a given cost holds: the bound
// plus the residuals of the cheapest path through the edge is more than that.
func tooDear(g *rungraph.Graph, bound float64, residual rungraph.Weights, cost float64) []bool {
	all, slack := g.AllNodes(), cost*(1+proofTolerance)-bound
	below, above := depths(g, residual), slices.Repeat([]float64{math.Inf(1)}, len(g.Nodes))
	for _, r := range g.Roots {
		above[r.Node] = 0
	}
	dropped := make([]bool, len(g.Edges))
	g.TopDown(all, func(v rungraph.NodeID) (changed bool) {
		for _, s := range g.SlotsOf(v) {
			for e := s.First; e < s.End; e++ {
				to, at := g.Edges[e].To, above[v]+residual.Node[v]+residual.Edge[e]
				dropped[e] = at+below[to] > slack
				if at < above[to] {
					above[to], changed = at, true
				}
			}
		}
		return changed
	})
	return dropped
}

// depths returns the least weight that a plan has at and under each node. Slots
// may read the same nodes, so only the heaviest is sure to count.
func depths(g *rungraph.Graph, w rungraph.Weights) []float64 {
	depth := slices.Repeat([]float64{math.Inf(1)}, len(g.Nodes))
	g.BottomUp(g.AllNodes(), func(v rungraph.NodeID) bool {
		was, heaviest := depth[v], 0.0
		for _, s := range g.SlotsOf(v) {
			least := math.Inf(1)
			for e := s.First; e < s.End; e++ {
				least = min(least, w.Edge[e]+depth[g.Edges[e].To])
			}
			heaviest = max(heaviest, least)
		}
		depth[v] = w.Node[v] + heaviest
		return depth[v] < was
	})
	return depth
}

// What is left of a graph is searched afresh if it is at most this fraction of
// it: much less while the bound is still rising, a little less once it is not.
const (
	muchLess   = 0.5
	littleLess = 0.9
)

// shrunk returns the graph less the dropped edges, if that leaves at most a
// given fraction of them.
func (p *part) shrunk(dropped []bool, fraction float64) *rungraph.Graph {
	if !p.Off.Runs(reduce.ReducedCost) || !slices.Contains(dropped, true) {
		return nil
	}
	if rest := p.g.Without(dropped); rest != nil && float64(len(rest.Edges)) <= fraction*float64(len(p.g.Edges)) {
		return rest
	}
	return nil
}

// searchWithin searches a subgraph that holds every plan cheaper than the best.
func (p *part) searchWithin(ctx context.Context, rest *rungraph.Graph) error {
	p.planner = nil
	outer := p.best
	inner, err := p.solve(ctx, rest, outer.Edges, func(now Progress) {
		p.report(Outcome{Cost: min(outer.Cost, now.Cost), Bound: max(outer.Bound, min(outer.Cost, now.Bound))})
	})
	if inner.Cost < p.best.Cost {
		p.best.Edges, p.best.Cost = inner.Edges, inner.Cost
	}
	p.raise(inner.Bound)
	return err
}
