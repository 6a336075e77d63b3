package extract

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/planselect/planselect/internal/solve/gap"
)

// nudge is the share of a cost that is enough to break ties.
const nudge = 1.0 / 1024

// The steps of a rebuild are capped, per node of the graph, as one change in a deep
// graph may reach all of it.
const (
	growSteps    = 5
	descentSteps = 30
)

// searcher improves a plan by iterated local search (Lourenço, Martin and Stützle,
// Handbook of Metaheuristics, 2003).
type searcher struct {
	g      *graph
	best   plan
	random *rand.Rand
	// typicalCost is the median of the first plan's costs above 0.
	typicalCost float64

	trees   *derivation
	weights []float64
	// choice holds a node for every class, used or not, with no cycle.
	choice []int32
	// readers counts the used nodes that read a class, and one more for a root.
	readers []int32
	seen    *set
	stack   []int32
	steps   int
}

func newSearcher(g *graph, seed uint64) *searcher {
	s := &searcher{g: g, random: rand.New(rand.NewPCG(seed, uint64(len(g.nodes)))), trees: newDerivation(g),
		weights: g.costs(), readers: make([]int32, g.classes()), seen: newSet(g.classes())}
	s.choice = s.trees.cheapestTrees(s.weights).best
	s.best = g.planOf(s.choice)
	s.typicalCost = medianAboveZero(s.best.costs(g))
	return s
}

// follow builds a plan from the nodes of least weight, improves it, and returns
// the best plan so far.
func (s *searcher) follow(ctx context.Context, weights []float64) plan {
	// The true cost breaks the ties among nodes of weight 0.
	for i, w := range weights {
		s.weights[i] = w + nudge*s.g.nodes[i].cost
	}
	return s.rebuild(ctx)
}

// prefer builds a plan with as little as it can beside the given nodes, and
// returns the best plan so far. If they hold a plan, it costs no more than they do.
func (s *searcher) prefer(given func(n int32) bool) plan {
	for n := range s.weights {
		s.weights[n] = 0
		if !given(int32(n)) {
			// Even a free node must not displace a given one.
			s.weights[n] = s.g.nodes[n].cost + math.SmallestNonzeroFloat64
		}
	}
	s.trees.cheapestTrees(s.weights)
	return s.consider(s.g.planOf(s.choice))
}

// round builds the plans that a solution suggests. The solution
// may be fractional, and may have cycles.
func (s *searcher) round(ctx context.Context, values []float64) {
	weights := s.g.costs()
	for n := range weights {
		// The nudge lets the solution steer among free nodes too.
		weights[n] = (weights[n] + nudge*s.typicalCost) * (1 - values[n])
		if values[n] > 1-negligible {
			weights[n] = 0
		}
	}
	// If the solution is a plan, this is that plan.
	s.trees.cheapestTrees(weights)
	s.consider(s.g.planOf(s.choice))
	s.follow(ctx, weights)
}

// perturb rebuilds a random region of the best plan, with the rest for free,
// and returns the best plan so far.
func (s *searcher) perturb(ctx context.Context) plan {
	g := s.g
	noise := s.random.Float64()
	for i := range g.nodes {
		s.weights[i] = g.nodes[i].cost * (1 - noise*s.random.Float64())
	}
	for _, n := range s.best.nodes {
		s.weights[n] = 0
	}
	for i, n := range s.region() {
		s.weights[n] = g.nodes[n].cost * (1 + noise*s.random.Float64())
		if i == 0 && s.random.IntN(2) == 0 {
			s.weights[n] += s.best.cost
		}
	}
	return s.rebuild(ctx)
}

// region returns some connected nodes of the best plan, around a random one.
func (s *searcher) region() []int32 {
	g, used := s.g, filled(s.g.classes(), none)
	for _, n := range s.best.nodes {
		used[g.nodes[n].class] = n
	}
	size := 1 + s.random.IntN(min(len(s.best.nodes), 4<<s.random.IntN(5)))
	var region []int32
	for frontier := []int32{g.nodes[s.best.nodes[s.random.IntN(len(s.best.nodes))]].class}; len(frontier) > 0 && len(region) < size; {
		i := s.random.IntN(len(frontier))
		c := frontier[i]
		frontier[i] = frontier[len(frontier)-1]
		pop(&frontier)
		if used[c] == none {
			continue
		}
		region, frontier = append(region, used[c]), append(frontier, g.nodes[used[c]].children...)
		used[c] = none
		for _, p := range g.parents[c] {
			if used[g.nodes[p].class] == p {
				frontier = append(frontier, g.nodes[p].class)
			}
		}
	}
	return region
}

func (s *searcher) rebuild(ctx context.Context) plan {
	s.trees.cheapestTrees(s.weights)
	s.trees.grow(s.weights, growSteps*len(s.g.nodes))
	s.descend(ctx)
	return s.consider(s.g.planOf(s.choice))
}

// consider moves on to a plan that is no worse, and returns the best so far.
func (s *searcher) consider(p plan) plan {
	if p.cost <= s.best.cost {
		s.best = p
	}
	return s.best
}

// descend swaps the node of one class at a time while that saves anything.
func (s *searcher) descend(ctx context.Context) {
	clear(s.readers)
	s.read(s.g.roots(), 1)
	s.steps = descentSteps * len(s.g.nodes)
	for improved := true; improved && ctx.Err() == nil; {
		improved = false
		for _, c := range s.trees.order {
			if s.readers[c] > 0 && len(s.g.members[c]) > 1 && s.steps > 0 {
				saved := s.swap(c)
				improved = improved || saved
			}
		}
	}
}

// swap gives a used class the node that adds least to the rest of the plan.
func (s *searcher) swap(c int32) (improved bool) {
	nodes := s.g.nodes
	freed := s.read(nodes[s.choice[c]].children, -1)
	least := nodes[s.choice[c]].cost + freed
	for _, n := range s.g.members[c] {
		if n == s.choice[c] || nodes[n].cost > least || s.steps <= 0 {
			continue
		}
		cost := nodes[n].cost + s.added(nodes[n].children, least-nodes[n].cost)
		// A tie is taken half the time, to drift across plateaus.
		saves := cost < least*(1-gap.Tolerance)
		wanted := saves
		if !saves && cost <= least {
			wanted = s.random.IntN(2) == 0
		}
		if wanted && !s.reaches(nodes[n].children, c) {
			s.choice[c], least, improved = n, cost, improved || saves
		}
	}
	s.read(nodes[s.choice[c]].children, 1)
	return improved
}

// read adds a reader to each class, or with a change of -1 takes one away, and
// returns the cost of the nodes that come into use or go out of it.
func (s *searcher) read(classes []int32, change int32) (cost float64) {
	for s.stack = append(s.stack[:0], classes...); len(s.stack) > 0; s.steps-- {
		c := pop(&s.stack)
		before := s.readers[c]
		s.readers[c] += change
		if before == 0 || s.readers[c] == 0 {
			n := &s.g.nodes[s.choice[c]]
			cost, s.stack = cost+n.cost, append(s.stack, n.children...)
		}
	}
	return cost
}

// added returns what reading the classes would cost, or stops once past limit.
func (s *searcher) added(classes []int32, limit float64) (cost float64) {
	s.seen.clear()
	for s.stack = append(s.stack[:0], classes...); len(s.stack) > 0 && cost <= limit; s.steps-- {
		c := pop(&s.stack)
		if s.readers[c] == 0 && !s.seen.has(c) {
			s.seen.add(c)
			n := &s.g.nodes[s.choice[c]]
			cost, s.stack = cost+n.cost, append(s.stack, n.children...)
		}
	}
	return cost
}

func (s *searcher) reaches(classes []int32, target int32) bool {
	s.seen.clear()
	for s.stack = append(s.stack[:0], classes...); len(s.stack) > 0; s.steps-- {
		c := pop(&s.stack)
		if c == target {
			return true
		}
		if !s.seen.has(c) {
			s.seen.add(c)
			s.stack = append(s.stack, s.g.nodes[s.choice[c]].children...)
		}
	}
	return false
}
