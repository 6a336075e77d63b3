package search

import (
	"context"

	"github.com/planselect/planselect/internal/solve/progress"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// searchWithin searches a subgraph that holds every plan of interest.
func (p *part) searchWithin(ctx context.Context, rest *rungraph.Graph) error {
	goal, outer := p.goal(), p.best
	p.planner = nil
	bound, err := p.searchSome(ctx, rest, func(now progress.State) {
		p.post(min(outer.Cost, now.Cost), goal.Bound(now.Bound))
	})
	p.raise(p.goal().Bound(bound))
	return err
}

// searchSome searches a subgraph, which may be nil for one with no plan, for a
// better plan. It returns a bound on the subgraph's plans.
func (p *part) searchSome(ctx context.Context, some *rungraph.Graph, report func(progress.State)) (float64, error) {
	if some == nil {
		return infinity, nil
	}
	if ctx.Err() != nil {
		return 0, nil
	}
	inner, err := p.solve(ctx, some, brief{hint: p.best.Edges, cutoff: p.toBeat(), bytePrice: p.bytePrice, depth: p.depth + 1, report: report})
	if inner.Cost < p.best.Cost {
		p.plan = nil
		p.accept(inner.Edges, inner.Cost)
	}
	return inner.Bound, err
}
