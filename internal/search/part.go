package search

import (
	"context"
	"errors"
	"slices"

	"github.com/planselect/planselect/internal/reduce"
	"github.com/planselect/planselect/internal/rungraph"
)

// part is the search of one connected graph.
type part struct {
	*solver
	g       *rungraph.Graph
	planner *planner
	best    Outcome
	report  func(Outcome)
}

// newPart finds the greedy plan and a first bound. It is not interrupted, so
// that a search always has an answer.
func (s *solver) newPart(g *rungraph.Graph, hint []rungraph.EdgeID, report func(Outcome)) *part {
	p := &part{solver: s, g: g, planner: newPlanner(g), best: unknown, report: report}
	var start rungraph.Choice
	if hint != nil {
		start = g.ChoiceOf(hint)
	}
	p.offer(p.planner.construct(start, nil))
	p.raise(reduce.PrivateCost(g))
	return p
}

// offer keeps a valid plan if it is the cheapest so far.
func (p *part) offer(c rungraph.Choice) {
	if c == nil {
		return
	}
	if cost := p.g.Cost(c); cost < p.best.Cost {
		p.best.Edges, p.best.Cost = p.g.Origins(c), cost
		p.report(p.best)
	}
}

func (p *part) raise(bound float64) {
	if bound = min(bound, p.best.Cost); bound > p.best.Bound {
		p.best.Bound = bound
		p.report(p.best)
	}
}

func (p *part) done(ctx context.Context) bool {
	return p.best.closed() || p.Effort == AnyPlan && p.best.Found() || ctx.Err() != nil
}

func (p *part) search(ctx context.Context) error {
	switch {
	case p.Effort == Greedy:
		return nil
	case p.Plain && p.HiGHS != nil:
		return p.solvePlain(ctx)
	case p.done(ctx):
		return nil
	}
	d := newDual(p.g, p.planner.reach)
	d.ascend(ctx)
	if p.raise(d.bound); p.done(ctx) {
		return nil
	}
	p.planBy(ctx, d.guide(), func(v rungraph.NodeID) bool { return d.residual.node[v] == 0 })
	if p.done(ctx) {
		return nil
	}
	if rest := p.shrunk(d.tooDear(p.best.Cost)); rest != nil {
		return p.searchWithin(ctx, rest)
	}
	if p.HiGHS == nil {
		return nil
	}
	return p.solveWithFlows(ctx)
}

// planBy constructs a plan under a guide, and improves the best plan so far.
func (p *part) planBy(ctx context.Context, guide *weights, promising func(rungraph.NodeID) bool) {
	p.offer(p.planner.construct(nil, guide))
	if p.done(ctx) || !p.best.Found() {
		return
	}
	if p.planner.construct(p.g.ChoiceOf(p.best.Edges), nil) != nil {
		p.offer(p.planner.improve(ctx, promising))
	}
}

// shrunk returns the graph less the dropped edges, if it is enough smaller to
// be worth a search of its own.
func (p *part) shrunk(dropped []bool) *rungraph.Graph {
	if !p.Off.Runs(reduce.ReducedCost) || !slices.Contains(dropped, true) {
		return nil
	}
	if rest := p.g.Without(dropped); rest != nil && len(rest.Edges) <= len(p.g.Edges)*9/10 {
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

func combine(parts []*part, errs []error) (Outcome, error) {
	var sum Outcome
	for _, p := range parts {
		sum.Edges, sum.Cost, sum.Bound = append(sum.Edges, p.best.Edges...), sum.Cost+p.best.Cost, sum.Bound+p.best.Bound
	}
	slices.Sort(sum.Edges)
	return sum, errors.Join(errs...)
}
