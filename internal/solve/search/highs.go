package search

import (
	"context"
	"log/slog"
	"slices"

	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/solve/lp"
	"github.com/planselect/planselect/internal/solve/model"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// solverSlack is how far over a known plan's cost a bound may be before it is
// the solver's fault.
const solverSlack = 1e-7

// library returns HiGHS, or nil if it is not wanted or not installed.
func (s *solver) library() *highs.Library {
	if !s.UseHiGHS {
		return nil
	}
	library, _ := highs.Load()
	return library
}

// solvePlain gives HiGHS the plain model and no start, as a baseline.
func (p *part) solvePlain(ctx context.Context) error {
	if p.Effort == AnyPlan && p.best.Found() {
		return nil
	}
	return p.solveMIP(ctx, model.Plain, mipOptions{})
}

// solveTuned gives HiGHS the tuned model and the best plan.
func (p *part) solveTuned(ctx context.Context) error {
	return p.solveMIP(ctx, model.Tuned, mipOptions{warm: true})
}

type mipOptions struct {
	// warm starts from the best plan.
	warm bool
	// maxNodes, if positive, bounds the tree of HiGHS.
	maxNodes int
}

// verdict is what to make of an answer from HiGHS.
type verdict uint8

const (
	// final answers stand, whether or not they close the gap.
	final verdict = iota
	// again asks for another solve, since the model or its scale has changed.
	again
	// doubtful asks for one without presolve, which has been known to call
	// feasible big-M models infeasible.
	doubtful
)

// solveMIP solves a model of the part until the answer stands up.
func (p *part) solveMIP(ctx context.Context, write func(*rungraph.Graph) *model.Model, o mipOptions) error {
	m := writeModel(ctx, p.g, write)
	for presolve := true; m != nil && ctx.Err() == nil; {
		v, err := p.callHiGHS(ctx, m, o, presolve)
		switch {
		case err != nil && !presolve:
			return err
		case err != nil || v == doubtful:
			presolve = false
		case v == final:
			p.trace("HiGHS", slog.Int("columns", len(m.Cost)), slog.Int("rows", m.NumRows()))
			return nil
		}
	}
	return nil
}

// writeModel returns a model, or nil if ctx ends first.
func writeModel(ctx context.Context, g *rungraph.Graph, write func(*rungraph.Graph) *model.Model) *model.Model {
	if ctx.Err() != nil {
		return nil
	}
	written := make(chan *model.Model, 1)
	go func() { written <- write(g) }()
	select {
	case m := <-written:
		return m
	case <-ctx.Done():
		return nil
	}
}

// callHiGHS solves once. It takes a plan only if it passes the check, and a bound
// only at a sound scale and if it is no more than a known plan's cost.
func (p *part) callHiGHS(ctx context.Context, m *model.Model, o mipOptions, presolve bool) (verdict, error) {
	problem, scale := p.scaled(m)
	call := highs.Options{NoPresolve: !presolve, MaxNodes: o.maxNodes, Gap: p.Gap}
	trusted := func(objective float64) bool {
		return p.best.Found() && scale.Resolves(p.best.Cost) && scale.Cost(objective) <= p.best.Cost*(1+solverSlack)
	}
	call.OnIncumbent = func(values []float64) { p.takeValues(m, values) }
	call.OnBound = func(objective float64) {
		if trusted(objective) {
			p.post(p.best.Cost, scale.Cost(objective))
		}
	}
	if o.warm && p.plan != nil {
		call.Start = m.Encode(p.plan)
	}
	solution, err := p.library().Solve(ctx, problem, call)
	if err != nil {
		return final, err
	}
	valid := solution.Values == nil || p.takeValues(m, solution.Values)
	if trusted(solution.Bound) {
		p.raise(scale.Cost(solution.Bound))
	}
	switch {
	case p.done(ctx) || solution.Status == highs.OutOfWork:
		return final, nil
	case !valid:
		// It met a row only within the solver's tolerance.
		m.Exclude(m.Decode(solution.Values))
		return again, nil
	case p.best.Found() && !scale.Resolves(p.best.Cost):
		return again, nil
	case presolve:
		return doubtful, nil
	case solution.Status == highs.Infeasible && !p.best.Found():
		p.raise(infinity)
	}
	return final, nil
}

// scaled returns a model as HiGHS should get it: scaled to the best plan, and
// with the columns that cost more than that plan fixed at 0.
func (p *part) scaled(m *model.Model) (*lp.Problem, lp.Scale) {
	scale := lp.ScaleFor(p.best.Cost)
	if !p.best.Found() {
		scale = lp.ScaleFor(slices.Max(m.Cost))
	}
	problem := m.Problem
	problem.Cost, problem.Upper = make([]float64, len(m.Cost)), slices.Clone(m.Upper)
	for c, cost := range m.Cost {
		switch {
		case cost > p.best.Cost*(1+gap.Tolerance):
			problem.Upper[c] = 0
		case p.Effort != AnyPlan:
			problem.Cost[c] = scale.Objective(cost)
		}
	}
	return &problem, scale
}

// takeValues offers a solution as a plan, and reports whether it is a valid one.
func (p *part) takeValues(m *model.Model, values []float64) bool {
	c := m.Decode(values)
	valid := p.planner.Checker().Valid(c)
	if valid {
		p.offer(c)
	}
	return valid
}
