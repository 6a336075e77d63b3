package extract

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/highs"
)

// part is the search in one connected piece of the graph.
type part struct {
	passes Pass
	highs  *highs.Library
	post   func(cost, bound float64)

	// chosen holds the origins of the best plan's nodes.
	chosen      []int32
	cost, bound float64

	// g shrinks as the search goes on. If any plan beats chosen, g has an optimal one.
	g *graph
	// grain divides the cost of every plan of g, or is 0.
	grain gap.Grain
	// searcher holds the best plan known for g, which may be worse than chosen.
	searcher *searcher
	// dual is the latest for g.
	dual dual
	// zones of g have rows that are worth having in its model.
	zones []zone
}

func newPart(g *graph, passes Pass, library *highs.Library, post func(cost, bound float64)) *part {
	p := &part{passes: passes, highs: library, post: post, cost: math.Inf(1), g: g}
	p.restart()
	return p
}

// restart gives a changed graph its first plan and bound.
func (p *part) restart() {
	p.searcher = newSearcher(p.g)
	p.offer(p.searcher.best)
	p.grain = gap.GrainOf(p.g.costs(), p.cost)
	p.dual = dual{reduced: p.g.costs()}
	paths := newDerivation(p.g).cheapestPaths(p.g.costs())
	for _, c := range p.g.roots() {
		p.raise(paths.price[c])
	}
	p.raise(0)
}

// open reports whether there is reason and time to go on.
func (p *part) open(ctx context.Context) bool { return p.bound < p.cost && ctx.Err() == nil }

// offer keeps a plan of g if it is the best so far.
func (p *part) offer(candidate plan) {
	if cost := p.g.paid + candidate.cost; cost < p.cost {
		p.cost, p.chosen = cost, slices.Clone(p.g.decided)
		for _, n := range candidate.nodes {
			p.chosen = append(p.chosen, p.g.nodes[n].origin)
		}
		p.settle()
	}
}

// raise records that no plan of g costs less than bound.
func (p *part) raise(bound float64) {
	if bound = p.roundUp(bound); bound > p.bound {
		p.bound = bound
		p.settle()
	}
}

func (p *part) settle() {
	if p.meets(p.bound) {
		p.bound = p.cost
	}
	p.post(p.cost, p.bound)
}

// roundUp turns a bound on a plan of g into one on a plan of the part.
func (p *part) roundUp(bound float64) float64 {
	return p.g.paid + p.grain.RoundUp(bound, p.cost)
}

// meets reports whether a bound leaves no room for a better plan.
func (p *part) meets(bound float64) bool { return gap.Closed(p.cost, bound) }

// costToBeat is what a plan of g must cost less than, to be the best.
func (p *part) costToBeat() float64 { return p.cost - p.g.paid }
