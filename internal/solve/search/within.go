package search

import (
	"context"

	"github.com/planselect/planselect/internal/solve/progress"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// searchWithin searches a subgraph that holds every plan of interest. It is the
// last step of a part's search.
func (p *part) searchWithin(ctx context.Context, rest *rungraph.Graph) error {
	goal := p.goal()
	p.g, p.plan, p.planner = nil, nil, nil
	inner, err := p.searchSome(ctx, rest, func(now progress.State) { p.post(now.Cost, goal.Bound(now.Bound)) })
	if inner.Cost < p.best.Cost {
		p.accept(inner.Edges, inner.Cost)
	}
	p.raise(p.goal().Bound(inner.Bound))
	return err
}

// searchSome searches a subgraph for a better plan. A nil graph has no plan.
func (p *part) searchSome(ctx context.Context, some *rungraph.Graph, report func(progress.State)) (Outcome, error) {
	switch {
	case some == nil:
		return infeasible, nil
	case ctx.Err() != nil:
		return Outcome{Cost: infinity}, nil //nolint:nilerr // A search that is cut short has not failed.
	}
	b := p.brief
	b.hint, b.cutoff, b.depth, b.report = p.best.Edges, p.toBeat(), p.depth+1, report
	return p.solve(ctx, some, b)
}
