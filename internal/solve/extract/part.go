package extract

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/highs"
)

// tolerance is the relative gap at which a bound meets a cost.
const tolerance = 1e-10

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
	grain float64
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
	p.grain = grainOf(p.g.costs(), p.cost)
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
	if p.grain > 0 {
		bound = max(bound, p.grain*math.Ceil((bound-tolerance*p.cost)/p.grain))
	}
	return p.g.paid + bound
}

// meets reports whether a bound leaves no room for a better plan.
func (p *part) meets(bound float64) bool { return bound >= p.cost*(1-tolerance) }

// costToBeat is what a plan of g must cost less than, to be the best.
func (p *part) costToBeat() float64 { return p.cost - p.g.paid }

// grainOf returns the greatest common divisor of the costs up to limit, if they
// are decimal numbers of a few places, and otherwise 0.
func grainOf(costs []float64, limit float64) float64 {
	costs = slices.DeleteFunc(costs, func(cost float64) bool { return cost > limit })
	for scale := 1.0; scale <= 1e6 && limit*scale < 1e9; scale *= 10 {
		fractional := func(cost float64) bool { return math.Abs(cost*scale-math.Round(cost*scale)) > 1e-14*cost*scale }
		if slices.ContainsFunc(costs, fractional) {
			continue
		}
		var divisor int64
		for _, cost := range costs {
			for rest := int64(math.Round(cost * scale)); rest != 0; {
				divisor, rest = rest, divisor%rest
			}
		}
		return float64(divisor) / scale
	}
	return 0
}
