package search

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// planner builds and improves plans for one part, one root at a time.
type planner struct {
	*router
	checker *rungraph.Checker
	// reach lists, by root, the nodes under it.
	reach [][]rungraph.NodeID
	// base is the policy under which the current plan met the constraints.
	base policy
	// entangled is set if a reader constraint can fail between two roots.
	entangled bool
}

func newPlanner(g *rungraph.Graph) *planner {
	p := &planner{router: newRouter(g), checker: rungraph.NewChecker(g), reach: make([][]rungraph.NodeID, len(g.Roots))}
	walker := rungraph.NewWalker(g)
	for i := range g.Roots {
		p.reach[i] = walker.Reach(g.Roots[i].Node, anyNode)
	}
	p.entangled = slices.ContainsFunc(g.Nodes, func(n rungraph.Node) bool { return n.Guarded })
	return p
}

func anyNode(rungraph.NodeID) bool { return true }

// construct plans the roots in turn, each at the least cost given those before
// it. A root whose plan in the hint is whole and valid keeps it. It returns nil
// if it finds no valid plan, which proves nothing.
func (p *planner) construct(hint rungraph.Choice, guide *rungraph.Weights) rungraph.Choice {
	p.base = policy{guide: guide, banned: rungraph.None}
	defer func() { p.base.guide = nil }()
	order := make([]int, len(p.g.Roots))
	for i := range order {
		order[i] = i
	}
	const maxAttempts = 24
	for range maxAttempts {
		stuck := p.insertAll(order, hint)
		switch {
		case stuck > 0:
			// A run that it needs was opened with choices that it cannot accept.
			order = slices.Insert(slices.Delete(slices.Clone(order), stuck, stuck+1), 0, order[stuck])
		case stuck == 0 && hint == nil:
			return nil
		case stuck < 0 && p.valid():
			return slices.Clone(p.choice)
		case hint != nil:
		case !p.g.WithinBudget(p.held):
			p.base.perByte = max(p.base.perByte*8, max(p.cost, math.SmallestNonzeroFloat64*p.held)/p.held/64)
		case !p.base.cautious:
			p.base.cautious = true
		default:
			return nil
		}
		hint = nil
	}
	return nil
}

// insertAll returns the position of a root that it could not plan, or -1.
func (p *planner) insertAll(order []int, hint rungraph.Choice) int {
	clear(p.readers)
	p.cost, p.held = 0, 0
	if hint != nil {
		copy(p.choice, hint)
		for i := range p.g.Roots {
			if r := &p.g.Roots[i]; p.checker.Root(r, p.choice).Valid {
				p.attach(r.Node)
			}
		}
	}
	for position, i := range order {
		if !p.isOpen(p.g.Roots[i].Node) && !p.insert(i, p.base) {
			return position
		}
		p.journal = p.journal[:0]
	}
	return -1
}

// valid checks what ties roots together. Each root is checked as it goes in.
func (p *planner) valid() bool {
	if !p.entangled && !p.g.Budgeted() {
		return true
	}
	p.work += len(p.g.Roots)
	return p.checker.Valid(p.choice)
}

// insert attaches a root by its cheapest valid route, if it finds one. It
// tightens the policy for as long as the route breaks a requirement.
func (p *planner) insert(i int, pol policy) bool {
	r := &p.g.Roots[i]
	const maxAttempts = 24
	for range maxAttempts {
		if !p.route(r, r.Node, p.reach[i], pol) {
			return false
		}
		if p.traits[r.Node] == 0 {
			p.attach(r.Node)
			return true
		}
		switch o := p.checker.Root(r, p.choice); {
		case o.Valid:
			p.attach(r.Node)
			return true
		case r.MaxLatency > 0 && o.Latency > r.MaxLatency:
			worth := max(p.valueOf(p.start(r), r.Node), 1e-300) / float64(o.Latency)
			pol.perNanosecond = max(4*pol.perNanosecond, worth/4)
		case o.Shares > 0 && pol.minParts < rungraph.TooManyShares:
			if pol.minParts >= o.Shares {
				o.Shares = rungraph.TooManyShares
			}
			pol.minParts = o.Shares
		default:
			return false
		}
	}
	return false
}
