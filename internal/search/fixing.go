package search

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/reduce"
	"github.com/planselect/planselect/internal/rungraph"
)

// tooDear marks the edges that no plan of at most a given cost holds: the bound
// plus the residuals of the cheapest path through the edge is more than that.
func tooDear(g *rungraph.Graph, bound float64, residual rungraph.Weights, cost float64) []bool {
	d, all := newDual(g, nil, residual), g.AllNodes()
	slack := cost*(1+proofTolerance) - bound
	d.measure(nil, all)
	for v := range d.arrival {
		d.arrival[v] = math.Inf(1)
	}
	for _, r := range g.Roots {
		d.arrival[r.Node] = 0
	}
	dropped := make([]bool, len(g.Edges))
	g.TopDown(all, func(v rungraph.NodeID) (changed bool) {
		for _, s := range g.SlotsOf(v) {
			for e := s.First; e < s.End; e++ {
				to, at := g.Edges[e].To, d.arrival[v]+d.residual.Node[v]+d.residual.Edge[e]
				dropped[e] = at+d.depth[to] > slack
				if at < d.arrival[to] {
					d.arrival[to], changed = at, true
				}
			}
		}
		return changed
	})
	return dropped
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
