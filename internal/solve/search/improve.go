package search

import (
	"context"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Local search may look at this many edges for each that the roots reach.
const (
	movesPerEdge = 40
	freeMoves    = 20_000
	// minGain is the relative saving under which a move counts as rounding.
	minGain = 1e-12
)

// improve runs a local search on the plan just constructed. Its moves replan a
// root, close a shared node, or open one that is promising.
func (p *planner) improve(ctx context.Context, promising func(rungraph.NodeID) bool) rungraph.Choice {
	reachers := make([][]int, len(p.g.Nodes))
	solitary := p.g.Solitary()
	allowance := p.work + freeMoves
	for i, nodes := range p.reach {
		for _, v := range nodes {
			allowance += movesPerEdge * len(p.g.EdgesOf(v))
			if !solitary[v] && p.g.Nodes[v].Kind != rungraph.Settled {
				reachers[v] = append(reachers[v], i)
			}
		}
	}
	// Moves on nodes that few roots reach are the quickest, so they go first.
	shared := slices.DeleteFunc(p.g.AllNodes(), func(v rungraph.NodeID) bool { return len(reachers[v]) == 0 })
	slices.SortStableFunc(shared, func(a, b rungraph.NodeID) int { return len(reachers[a]) - len(reachers[b]) })
	walker := rungraph.NewWalker(p.g)
	going := func() bool { return p.work < allowance && ctx.Err() == nil }
	for improved := true; improved; {
		improved = false
		for i := 0; i < len(p.g.Roots) && going(); i++ {
			improved = p.replan([]int{i}, rungraph.None) || improved
		}
		for _, v := range shared {
			switch {
			case !going():
			case p.isOpen(v):
				improved = p.replan(p.users(v, reachers[v]), v) || improved
			case promising(v):
				improved = p.open(v, walker.Reach(v, anyNode), reachers[v]) || improved
			}
		}
	}
	return slices.Clone(p.choice)
}

func (p *planner) users(v rungraph.NodeID, reachers []int) []int {
	return slices.DeleteFunc(slices.Clone(reachers), func(i int) bool {
		nodes, _ := p.checker.Under(p.g.Roots[i].Node, p.choice)
		p.work += len(nodes)
		return !slices.Contains(nodes, v)
	})
}

// replan takes roots out and plans them again without a banned node. It keeps
// the result if that is cheaper.
func (p *planner) replan(roots []int, banned rungraph.NodeID) bool {
	before, pol := p.begin(), p.base
	pol.banned = banned
	for _, i := range roots {
		p.detach(p.g.Roots[i].Node)
	}
	for _, i := range roots {
		if !p.insert(i, pol) || p.cost >= before {
			return p.undo(roots, before)
		}
	}
	return p.gained(before) || p.undo(roots, before)
}

// open pays for a node up front and offers it to each root that can reach it.
func (p *planner) open(v rungraph.NodeID, under []rungraph.NodeID, roots []int) bool {
	before, first := p.begin(), p.g.Roots[roots[0]]
	first.Required = nil
	if !p.route(&first, v, under, p.base) {
		return false
	}
	if _, whole := p.checker.Under(v, p.choice); !whole {
		return false
	}
	p.attach(v)
	for _, i := range roots {
		p.detach(p.g.Roots[i].Node)
		if !p.insert(i, p.base) {
			p.detach(v)
			return p.undo(roots, before)
		}
	}
	p.detach(v)
	return p.gained(before) || p.undo(roots, before)
}

func (p *planner) begin() (cost float64) {
	p.journal = p.journal[:0]
	return p.cost
}

func (p *planner) gained(before float64) bool { return p.cost < before*(1-minGain) && p.valid() }

// undo restores the plan from before a move that touched only these roots. It
// returns false, the verdict on the move.
func (p *planner) undo(roots []int, cost float64) bool {
	for _, i := range roots {
		if v := p.g.Roots[i].Node; p.isOpen(v) {
			p.detach(v)
		}
	}
	p.rollBack(0)
	for _, i := range roots {
		p.attach(p.g.Roots[i].Node)
	}
	p.cost = cost
	return false
}
