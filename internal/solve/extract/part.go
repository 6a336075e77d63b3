package extract

import (
	"context"
	"log/slog"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/gap"
)

// part is the search in one graph: the whole problem, or a piece of what is left
// of another part.
type part struct {
	*solver
	g *graph
	// name is the part's path from the whole problem, as in "/0/2", for the trace.
	name string
	// level is Info for the whole problem and its large pieces, and Debug for the rest.
	level slog.Level

	// chosen holds the origins of the best plan's nodes.
	chosen []int32
	// No plan costs less than bound.
	cost, bound float64
	// ceiling is the cost from which a plan is of no use to the part above.
	ceiling float64
	grain   gap.Grain

	stage stage
	// searcher holds the best plan that is known in g's own numbering.
	searcher *searcher
	// work counts the steps of the inner loops so far. It stands in for the clock,
	// so that a search does the same on every run.
	work int
}

// A stage is a method that a part applies, a little at a time, until it is
// solved or the method has no more to give.
type stage interface {
	// step does a bounded amount of work. It returns the stage itself, or the next.
	step(ctx context.Context, p *part) stage
	name() string
}

// newPart gives a pruned graph its first plan and bound. The hint lists the
// origins of nodes to prefer.
func (s *solver) newPart(g *graph, name string, hint map[int32]bool) *part {
	p := &part{solver: s, g: g, name: name, cost: math.Inf(1), ceiling: math.Inf(1), searcher: newSearcher(g, 0)}
	p.offer(p.searcher.best)
	if len(hint) > 0 {
		p.offer(p.searcher.prefer(func(n int32) bool { return hint[g.nodes[n].origin] }))
	}
	costs := g.costs()
	p.grain = gap.GrainOf(slices.Values(costs), p.cost)
	paths := p.searcher.trees.cheapestPaths(costs)
	// Where nearly all is shared, paths price a class better than trees do.
	p.offer(p.searcher.consider(g.planOf(paths.best)))
	for _, c := range g.roots() {
		p.raise(paths.price[c])
	}
	return p
}

// step takes the part a little further.
func (p *part) step(ctx context.Context) {
	current := p.stage
	p.stage = current.step(ctx, p)
	if p.stage != current || p.solved() && p.name != "" {
		p.traceStage(current.name())
	}
}

// limit is the cost from which a plan is of no interest.
func (p *part) limit() float64 { return min(p.cost*(1-gap.Tolerance), p.ceiling) }

// rulesOut reports whether plans with this lower bound are of no interest.
func (p *part) rulesOut(bound float64) bool { return p.grain.RoundUp(bound, p.cost) >= p.limit() }

func (p *part) solved() bool { return p.bound >= p.limit() }

// open reports whether there is reason and time to go on.
func (p *part) open(ctx context.Context) bool { return !p.solved() && ctx.Err() == nil }

// offer keeps a plan of g if it is the best so far.
func (p *part) offer(candidate plan) {
	if candidate.cost < p.cost {
		p.cost, p.chosen = candidate.cost, p.g.origins(candidate.nodes)
	}
}

// raise records that no plan of interest costs less than bound. The others may
// have been dropped, so nothing is known beyond the limit.
func (p *part) raise(bound float64) {
	p.bound = max(p.bound, min(p.grain.RoundUp(bound, p.cost), p.limit()))
}

// exhaust records that no plan of interest is left.
func (p *part) exhaust() { p.raise(math.Inf(1)) }

// search returns the best plan after some rounds of local search. It changes
// only the searcher, so it can run beside other work.
func (p *part) search(ctx context.Context, rounds int) plan {
	for ; rounds > 0 && p.passes.has(LocalSearch) && ctx.Err() == nil; rounds-- {
		p.searcher.perturb(ctx)
	}
	return p.searcher.best
}
