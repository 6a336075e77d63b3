package search

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/solve/model"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

const (
	// scaledCost is what the best plan is scaled to. The tolerances of HiGHS
	// are absolute, and on small costs it calls wrong plans optimal.
	scaledCost = 1e6
	// maxShrink is how far under the scale a plan may fall before what HiGHS
	// says of it is not trusted, and the objective is scaled again.
	maxShrink = 100
	// solverSlack is how far over a known plan's cost a bound may be before it
	// is the solver's fault.
	solverSlack = 1e-7
)

// scaled is a model as HiGHS gets it.
type scaled struct {
	highs.Problem
	// unit is the cost that 1 in the objective stands for.
	unit float64
	// reference is the cost that the scale was made for.
	reference float64
}

// scale also fixes at 0 the columns that cost more than the best plan.
func (p *part) scale(m *model.Model, integer bool) *scaled {
	s := &scaled{reference: p.best.Cost, Problem: highs.Problem{
		Cost: make([]float64, len(m.Cost)), Lower: m.Lower, Upper: slices.Clone(m.Upper),
		RowLower: m.RowLower, RowUpper: m.RowUpper, RowStart: m.RowStart, Index: m.Index, Value: m.Value,
	}}
	if integer {
		s.Integer = m.Binary
	}
	if !p.best.Found() {
		s.reference = slices.Max(m.Cost)
	}
	// A power of two changes no digit.
	_, exponent := math.Frexp(s.reference)
	s.unit = math.Ldexp(1, max(exponent-math.Ilogb(scaledCost), -1022))
	for c, cost := range m.Cost {
		if cost > p.best.Cost*(1+proofTolerance) {
			s.Upper[c] = 0
		} else {
			s.Cost[c] = cost / s.unit
		}
	}
	return s
}

// trusts reports whether a scaled bound can be taken as proof.
func (p *part) trusts(s *scaled, bound float64) bool {
	return p.best.Found() && p.best.Cost*maxShrink >= s.reference && bound*s.unit <= p.best.Cost*(1+solverSlack)
}

// take offers a solution as a plan, and reports whether it is a valid one.
func (p *part) take(m *model.Model, values []float64) bool {
	c := m.Decode(values)
	valid := p.planner.checker.Valid(c)
	if valid {
		p.offer(c)
	}
	return valid
}

func (p *part) solvePlain(ctx context.Context) error {
	if p.Effort == AnyPlan && p.best.Found() {
		return nil
	}
	m, ok := write(ctx, p.g, model.Plain)
	if !ok {
		return nil
	}
	return p.solveMIP(ctx, m, false)
}

// solveWithFlows tries the relaxation first, since it is mostly whole.
func (p *part) solveWithFlows(ctx context.Context) error {
	m, ok := write(ctx, p.g, model.WithFlows)
	if !ok {
		return nil
	}
	s := p.scale(m, false)
	lp, err := p.HiGHS.Solve(ctx, &s.Problem, highs.Options{})
	// If the relaxation fails, the MIP has its own chance.
	if err == nil && lp.Status == highs.Optimal {
		p.take(m, lp.Values)
		if p.trusts(s, lp.Objective) {
			p.raise(lp.Objective * s.unit)
		}
		if p.done(ctx) {
			return nil
		}
		use := byColumn(p.g, m, func(c model.Column) float64 { return lp.Values[c] })
		p.round(use)
		p.polish(ctx, use)
		if p.done(ctx) {
			return nil
		}
		if p.trusts(s, lp.Objective) {
			if rest := p.shrunk(p.pricedOut(m, s, lp), littleLess); rest != nil {
				return p.searchWithin(ctx, rest)
			}
		}
	}
	return p.solveMIP(ctx, m, true)
}

// write builds a model, but does not wait for it once ctx has ended.
func write(ctx context.Context, g *rungraph.Graph, build func(*rungraph.Graph) *model.Model) (*model.Model, bool) {
	if ctx.Err() != nil {
		return nil, false
	}
	built := make(chan *model.Model, 1)
	go func() { built <- build(g) }()
	select {
	case m := <-built:
		return m, true
	case <-ctx.Done():
		return nil, false
	}
}

// byColumn gives each node and edge the figure of its column, readers first.
func byColumn(g *rungraph.Graph, m *model.Model, figure func(model.Column) float64) rungraph.Weights {
	w := g.NewWeights()
	for v := range rungraph.NodeID(len(g.Nodes)) {
		w.Node[v] = figure(m.X[v])
		for _, slot := range g.SlotsOf(v) {
			for e := slot.First; e < slot.End; e++ {
				w.Edge[e] = figure(m.Y[e])
			}
		}
	}
	return w
}

// pricedOut marks the edges that the relaxation's reduced costs rule out.
func (p *part) pricedOut(m *model.Model, s *scaled, lp highs.Solution) []bool {
	// Nodes and edges can have one column, whose reduced cost counts once.
	counted := make([]bool, len(m.Cost))
	residual := byColumn(p.g, m, func(c model.Column) float64 {
		if counted[c] || c == model.One {
			return 0
		}
		counted[c] = true
		return max(lp.ReducedCosts[c], 0) * s.unit
	})
	return tooDear(p.g, lp.Objective*s.unit, residual, p.best.Cost*(1+solverSlack))
}

// solveMIP solves until HiGHS's answer stands up: its plan passes the check, at
// a sound scale, and its bound is no more than a known plan's cost.
func (p *part) solveMIP(ctx context.Context, m *model.Model, warm bool) error {
	for doubted := false; ctx.Err() == nil; {
		s := p.scale(m, true)
		o := highs.Options{NoPresolve: doubted, OnIncumbent: func(values []float64) { p.take(m, values) }}
		o.OnBound = func(bound float64) {
			p.report(Outcome{Cost: p.best.Cost, Bound: max(p.best.Bound, min(bound*s.unit, p.best.Cost))})
		}
		if warm && p.best.Found() {
			o.Start = m.Encode(p.g.ChoiceOf(p.best.Edges))
		}
		if p.Effort == AnyPlan {
			clear(s.Cost)
		}
		mip, err := p.HiGHS.Solve(ctx, &s.Problem, o)
		if err != nil {
			if doubted {
				return err
			}
			doubted = true
			continue
		}
		valid := mip.Values == nil || p.take(m, mip.Values)
		if p.trusts(s, mip.Bound) {
			p.raise(mip.Bound * s.unit)
		}
		switch {
		case p.done(ctx):
			return nil
		case !valid:
			// It met a row only within the solver's tolerance.
			m.Exclude(m.Decode(mip.Values))
		case p.best.Cost*maxShrink < s.reference:
		case !doubted:
			// Presolve has been known to call feasible big-M models infeasible.
			doubted = true
		default:
			if mip.Status == highs.Infeasible && !p.best.Found() {
				p.best = infeasible
			}
			return nil
		}
	}
	return nil
}
