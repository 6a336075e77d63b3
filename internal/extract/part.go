package extract

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/highs"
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
	p.grain = grainOf(p.g, p.cost)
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
	if p.bound >= p.cost*(1-tolerance) {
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

// hopeless reports whether a plan of g that costs at least bound cannot be better.
func (p *part) hopeless(bound float64) bool { return p.roundUp(bound) >= p.cost*(1-tolerance) }

// grainOf returns the greatest common divisor of the costs up to limit, if they
// are decimal numbers of a few places, and otherwise 0.
func grainOf(g *graph, limit float64) float64 {
	for scale := 1.0; scale <= 1e6 && limit*scale < 1e9; scale *= 10 {
		var divisor int64
		if !slices.ContainsFunc(g.nodes, func(n node) bool {
			if n.cost > limit {
				return false
			}
			whole := math.Round(n.cost * scale)
			for rest := int64(whole); rest != 0; {
				divisor, rest = rest, divisor%rest
			}
			return math.Abs(n.cost*scale-whole) > 1e-14*whole
		}) {
			return float64(divisor) / scale
		}
	}
	return 0
}

// dual is a bound with its reduced costs: every plan costs at least the bound
// plus the reduced costs of its nodes, none of which is negative.
type dual struct {
	bound   float64
	reduced []float64
}

// hopelessNodes lists the nodes that are in no better plan. A plan with a node
// also holds a path to it from a root and a path on to a leaf, and having no
// cycle, pays for both.
func (p *part) hopelessNodes(d dual) []int32 {
	if !p.passes.has(FixByReducedCost) {
		return nil
	}
	g := p.g
	below := newDerivation(g).cheapestPaths(d.reduced).below
	above := filled(g.classes(), math.Inf(1))
	var q queue
	for _, c := range g.roots() {
		above[c] = 0
		q.push(0, c)
	}
	for len(q) > 0 {
		distance, c := q.pop()
		if distance > above[c] {
			continue
		}
		for _, n := range g.members[c] {
			for _, k := range g.nodes[n].children {
				if through := distance + d.reduced[n]; through < above[k] {
					above[k] = through
					q.push(through, k)
				}
			}
		}
	}
	var nodes []int32
	for i := range g.nodes {
		if p.hopeless(d.bound + above[g.nodes[i].class] + d.reduced[i] + below[i]) {
			nodes = append(nodes, int32(i))
		}
	}
	return nodes
}

// drop removes hopeless nodes and reduces what is left.
func (p *part) drop(ctx context.Context, nodes []int32) {
	for _, n := range nodes {
		p.g.nodes[n].dropped = true
	}
	if p.g.reduce(ctx, p.passes) {
		p.restart()
	} else {
		p.raise(math.Inf(1))
	}
	dbg("drop %d -> nodes %d classes %d roots %d cost %v bound %v grain %v", len(nodes), len(p.g.nodes), p.g.classes(), len(p.g.roots()), p.cost, p.bound, p.grain)
}

// searchAndAscend is the stage that needs no solver. It repeats while reduced
// costs rule out a good share of the nodes.
func (p *part) searchAndAscend(ctx context.Context) error {
	dbg("part nodes %d classes %d roots %d cost %v bound %v", len(p.g.nodes), p.g.classes(), len(p.g.roots()), p.cost, p.bound)
	for p.open(ctx) {
		p.search(ctx, 1)
		d := dual{reduced: p.g.costs()}
		if p.passes.has(DualAscent) {
			d, _ = ascend(ctx, p.g)
			p.raise(d.bound)
			p.offer(p.searcher.follow(ctx, d.reduced))
		}
		dbg("ascent cost %v bound %v", p.cost, p.bound)
		p.search(ctx, quickRounds)
		dbg("search cost %v bound %v", p.cost, p.bound)
		if !p.open(ctx) {
			break
		}
		nodes, before := p.hopelessNodes(d), len(p.g.nodes)
		if len(nodes) > 0 {
			p.drop(ctx, nodes)
		}
		if len(nodes)*10 < before {
			break
		}
	}
	if p.highs == nil {
		p.search(ctx, longRounds)
	}
	return nil
}

// Rounds of local search: between other steps, and when nothing else is left.
const (
	quickRounds = 10
	longRounds  = 500
)

func (p *part) search(ctx context.Context, rounds int) {
	for ; rounds > 0 && p.passes.has(LocalSearch) && p.open(ctx); rounds-- {
		p.offer(p.searcher.perturb(ctx))
	}
}
