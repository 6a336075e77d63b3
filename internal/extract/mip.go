package extract

import (
	"context"
	"math"

	"github.com/planselect/planselect/internal/highs"
)

func (p *part) relax(ctx context.Context) error { return nil }

// branch hands the graph to HiGHS as a MIP. Rows against cycles are added only
// when a solution has one, and the MIP is then solved again.
func (p *part) branch(ctx context.Context) error {
	g := p.g
	var zones []zone
	seen := newSet(g.classes())
	for c := range int32(g.classes()) {
		zones = append(zones, g.edgeZones(c, seen)...)
	}
	for p.open(ctx) {
		limit := p.cost - g.paid
		m := newModel(g, limit)
		m.Integer = filled(len(m.Cost), true)
		for _, z := range zones {
			m.addZone(z)
		}
		margin := limit * tolerance / 10
		known := len(zones)
		take := func(values []float64) {
			p.offer(p.round(ctx, values))
			zones = append(zones, g.cycles(values)...)
		}
		s, err := p.highs.Solve(ctx, &m.Problem, highs.Options{OnIncumbent: take,
			OnBound: func(bound float64) { p.raise(bound/m.scale - margin) }})
		if err != nil || s.Status == highs.Stopped {
			return err
		}
		if s.Values != nil {
			take(s.Values)
		}
		p.raise(s.Bound/m.scale - margin)
		if len(zones) == known && p.cost-g.paid >= limit {
			p.raise(math.Inf(1))
		}
	}
	return nil
}

// round turns a solution, which may be fractional or have cycles, into a plan.
func (p *part) round(ctx context.Context, values []float64) plan {
	weights := p.g.costs()
	for n := range weights {
		if values[n] > 1-1e-6 {
			weights[n] = 0
		} else {
			weights[n] = (weights[n] + p.cost/1024) * (1 - values[n])
		}
	}
	p.offer(p.g.planOf(newDerivation(p.g).cheapestTrees(weights).best))
	return p.searcher.follow(ctx, weights)
}

func (g *graph) cycles(values []float64) []zone {
	choice := filled(g.classes(), none)
	for n := range g.nodes {
		if values[n] > .5 {
			choice[g.nodes[n].class] = int32(n)
		}
	}
	var zones []zone
	state := make([]int, g.classes())
	var path []int32
	var visit func(c int32)
	visit = func(c int32) {
		if state[c] > 0 {
			zones = append(zones, append(zone(nil), path[state[c]-1:]...))
		}
		if state[c] != 0 {
			return
		}
		path = append(path, c)
		state[c] = len(path)
		for _, k := range g.nodes[choice[c]].children {
			visit(k)
		}
		pop(&path)
		state[c] = -1
	}
	for _, c := range g.roots() {
		visit(c)
	}
	return zones
}
