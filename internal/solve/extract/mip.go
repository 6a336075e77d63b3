package extract

import (
	"context"
	"math"

	"github.com/planselect/planselect/internal/solve/highs"
)

// branch is the last stage. It hands the graph to HiGHS as a MIP, and solves it
// again with more zones for as long as the optimum has a cycle.
func (p *part) branch(ctx context.Context) error {
	// With every edge's row, only a cycle can keep a whole solution from being a plan.
	for c := range int32(p.g.classes()) {
		p.zones = append(p.zones, p.g.edgeZones(c)...)
	}
	for p.open(ctx) {
		toBeat, zones := p.costToBeat(), len(p.zones)
		// A MIP with a start is never infeasible, so HiGHS is not believed if it says so.
		if status, err := p.solveMIP(ctx); err != nil || status != highs.Optimal {
			return err
		}
		// A plan that is far cheaper calls for a finer scale before it counts as proved.
		if len(p.zones) == zones && p.costToBeat() > toBeat/2 && ctx.Err() == nil {
			p.raise(math.Inf(1))
		}
	}
	return nil
}

func (p *part) solveMIP(ctx context.Context) (highs.Status, error) {
	m := newModel(p.g, p.costToBeat())
	m.Integer = filled(len(m.Cost), true)
	m.addZones(p.zones)
	start := m.valuesOf(p.searcher.best)
	for _, n := range p.hopelessNodes() {
		m.Upper[n] = start[n]
	}
	take := func(values []float64) {
		p.round(ctx, values)
		p.zones = append(p.zones, newSupport(p.g, values).brokenZones(ctx, p.dual.reduced)...)
	}
	raise := func(bound float64) { p.raise(m.scale.Cost(bound - solverError)) }
	s, err := p.highs.Solve(ctx, &m.Problem, highs.Options{Start: start, OnIncumbent: take, OnBound: raise})
	if s.Status == highs.Optimal {
		take(s.Values)
		raise(s.Bound)
	}
	return s.Status, err
}
