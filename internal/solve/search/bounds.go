package search

import (
	"context"

	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Shares are refined in stages, each as long as all before it.
const (
	firstPasses = 20
	maxPasses   = 320
)

// shareCosts improves the bound and the plan of a part. It returns
// what is left to search, if that is a smaller graph.
func (p *part) shareCosts(ctx context.Context) *rungraph.Graph {
	s := costshare.New(ctx, p.g)
	p.raise(s.Bound())
	for passes := 0; !p.done(ctx); {
		stage := max(passes, firstPasses)
		s.Refine(ctx, stage)
		passes += stage
		bound := s.Bound()
		if p.raise(bound); p.done(ctx) {
			break
		}
		use, relaxed := s.Usage()
		if p.round(use); p.done(ctx) {
			break
		}
		// If most of the gap lies above the relaxation, better shares cannot close it.
		last, fraction := passes >= maxPasses || relaxed-bound < (p.best.Cost-bound)/10, muchLess
		if last {
			p.polish(ctx, use)
			fraction = littleLess
		}
		if p.done(ctx) {
			break
		}
		if rest := p.shrunk(tooDear(p.g, bound, s.Residuals(), p.best.Cost), fraction); rest != nil || last {
			return rest
		}
	}
	return nil
}
