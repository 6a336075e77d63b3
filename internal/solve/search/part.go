package search

import (
	"context"
	"errors"
	"slices"

	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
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
	switch rest := p.shareCosts(ctx); {
	case p.done(ctx):
		return nil
	case rest != nil:
		return p.searchWithin(ctx, rest)
	case p.HiGHS == nil:
		return nil
	}
	return p.solveWithFlows(ctx)
}

// polish improves the best plan so far by local search, which tries opening the
// nodes that a relaxation uses.
func (p *part) polish(ctx context.Context, use rungraph.Weights) {
	if !p.done(ctx) && p.best.Found() && p.planner.construct(p.g.ChoiceOf(p.best.Edges), nil) != nil {
		p.offer(p.planner.improve(ctx, func(v rungraph.NodeID) bool { return use.Node[v] > 0 }))
	}
}

// round constructs a plan with each node and edge discounted by its use in a
// relaxation.
func (p *part) round(use rungraph.Weights) {
	const floor = 1e-3
	w := p.g.Costs()
	for v := range w.Node {
		w.Node[v] *= max(1-use.Node[v], floor)
	}
	for e := range w.Edge {
		w.Edge[e] *= max(1-use.Edge[e], floor)
	}
	p.offer(p.planner.construct(nil, &w))
}

func combine(parts []*part, errs []error) (Outcome, error) {
	var sum Outcome
	for _, p := range parts {
		sum.Edges, sum.Cost, sum.Bound = append(sum.Edges, p.best.Edges...), sum.Cost+p.best.Cost, sum.Bound+p.best.Bound
	}
	slices.Sort(sum.Edges)
	return sum, errors.Join(errs...)
}
