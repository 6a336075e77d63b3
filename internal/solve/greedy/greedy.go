// Package greedy makes a valid plan quickly, one root at a time: each takes its
// cheapest route, given that what the roots before it chose is free.
//
// It gives the search its first plan, and repairs plans that break a requirement
// or have lost an edge. If it finds no plan, that proves nothing.
package greedy

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Planner makes plans for one graph.
type Planner struct {
	*router
	checker *rungraph.Checker
	walker  *rungraph.Walker
}

// New returns a planner for g.
func New(g *rungraph.Graph) *Planner {
	checker := rungraph.NewChecker(g)
	return &Planner{router: newRouter(g, checker.Traits()), checker: checker, walker: rungraph.NewWalker(g)}
}

// Checker returns the checker of the planner's graph.
func (p *Planner) Checker() *rungraph.Checker { return p.checker }

// Plan returns a valid plan, or nil. A root whose plan in the hint, which may
// be nil, is whole and valid keeps it if the rest can be fitted around it. The end
// of ctx stops the work, unless there is little of it.
func (p *Planner) Plan(ctx context.Context, hint rungraph.Choice) rungraph.Choice {
	if hint != nil {
		if plan := p.Repair(ctx, hint); plan != nil {
			return plan
		}
	}
	order, pol := p.inOrder(), policy{}
	const maxAttempts = 12
	for range maxAttempts {
		p.reset()
		stuck := p.insertAll(ctx, order, pol)
		switch {
		case stuck == allPlanned && p.checker.Valid(p.choice):
			return slices.Clone(p.choice)
		case stuck == interrupted:
			return nil
		case pol.perByte == 0 && p.g.Budgeted() && (stuck != allPlanned || !p.g.WithinBudget(p.held)):
			pol.perByte = p.dominatingBytePrice()
		case stuck > 0:
			// A run that it needs was opened with choices that it cannot accept.
			root := order[stuck]
			order = slices.Insert(slices.Delete(order, stuck, stuck+1), 0, root)
		case stuck == allPlanned && !pol.cautious:
			pol.cautious = true
		default:
			return nil
		}
	}
	return nil
}

// Repair keeps the roots whose plan in the hint is whole and valid, and plans
// the others around them. It returns nil if that gives no valid plan.
func (p *Planner) Repair(ctx context.Context, hint rungraph.Choice) rungraph.Choice {
	p.reset()
	copy(p.choice, hint)
	grounded := p.g.Grounded(hint)
	for i := range p.g.Roots {
		if r := &p.g.Roots[i]; grounded[r.Node] && p.checker.Root(r, hint).Valid {
			p.open(r.Node)
		}
	}
	if p.insertAll(ctx, p.inOrder(), policy{}) != allPlanned || !p.checker.Valid(p.choice) {
		return nil
	}
	return slices.Clone(p.choice)
}

func (p *Planner) inOrder() []int {
	order := make([]int, len(p.g.Roots))
	for i := range order {
		order[i] = i
	}
	return order
}

// dominatingBytePrice returns a price at which a thousandth of the budget
// outweighs any one cost.
func (p *Planner) dominatingBytePrice() float64 {
	most := math.SmallestNonzeroFloat64
	for _, n := range p.g.Nodes {
		most = max(most, n.Cost)
	}
	for _, e := range p.g.Edges {
		most = max(most, e.Cost)
	}
	return max(1000*most/max(p.g.MaxHeld, 1), 1e-300)
}

// What insertAll returns if no root is stuck.
const allPlanned, interrupted = -1, -2

// insertAll plans the roots that have no plan yet. It returns the position in
// order of one that it could not plan.
func (p *Planner) insertAll(ctx context.Context, order []int, pol policy) int {
	const uninterrupted = 100_000
	for position, i := range order {
		switch r := &p.g.Roots[i]; {
		case p.isOpen[r.Node]:
			// This takes no work, so a whole plan found just in time is kept.
		case p.work > uninterrupted && ctx.Err() != nil:
			return interrupted
		case !p.insert(r, pol):
			return position
		}
	}
	return allPlanned
}

// insert opens a root by its cheapest valid route, if it finds one. It tightens
// the policy for as long as the route breaks a requirement.
func (p *Planner) insert(r *rungraph.Root, pol policy) bool {
	reach := p.reach(r)
	const maxAttempts = 24
	for range maxAttempts {
		if !p.route(r, reach, pol) {
			return false
		}
		switch o := p.checker.Root(r, p.choice); {
		case o.Valid:
			p.open(r.Node)
			return true
		case r.MaxLatency > 0 && o.Latency > r.MaxLatency:
			worth := max(p.valueOf(startMode(r), r.Node), 1e-300) / float64(o.Latency)
			pol.perNanosecond = max(4*pol.perNanosecond, worth/4)
		case o.Approximations > 0 && pol.minCapacity < o.Approximations:
			pol.minCapacity = o.Approximations
		case o.Approximations > 0 && pol.minCapacity < rungraph.TooMany:
			pol.minCapacity = rungraph.TooMany
		default:
			return false
		}
	}
	return false
}

// reach lists the nodes to price for a root. An open node with no traits is
// free, whatever lies under it. And far down a long chain of levels, which each
// root would otherwise walk, the prices from an earlier root will do.
func (p *Planner) reach(r *rungraph.Root) []rungraph.NodeID {
	const levelsRepriced = 256
	levels := 0
	return p.walker.Reach(r.Node, func(v rungraph.NodeID) bool {
		n := &p.g.Nodes[v]
		switch {
		case p.traits[v] != 0:
			return true
		case p.isOpen[v]:
			return false
		case n.Kind == rungraph.Level && p.priced[v] && !p.g.Cyclic:
			levels++
			return levels <= levelsRepriced
		}
		return true
	})
}
