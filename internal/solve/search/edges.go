package search

import (
	"context"
	"slices"

	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// branchOnEdges divides the plans into those that do not take one edge and
// those that take no other edge of its slot, and searches each half afresh.
// Each half has fewer edges, so this ends, whatever the bounds leave out. It is
// what makes the built-in solver complete.
func (p *part) branchOnEdges(ctx context.Context, draft costshare.Draft) error {
	g := p.g
	s := p.slotToBranchOn(draft)
	if s == rungraph.None {
		p.raise(infinity)
		return nil
	}
	p.trace("branching on an edge")
	e := max(draft.Choice[s], g.Slots[s].First)
	without, only := make([]bool, len(g.Edges)), make([]bool, len(g.Edges))
	for other := g.Slots[s].First; other < g.Slots[s].End; other++ {
		without[other], only[other] = other == e, other != e
	}
	return p.searchHalves(ctx, []*rungraph.Graph{g.Without(without), g.Without(only)})
}

// slotToBranchOn returns a slot with a choice to make, as near as it can to
// what is wrong with the draft. It returns None if no plan beats the best.
func (p *part) slotToBranchOn(draft costshare.Draft) rungraph.SlotID {
	if draft.Disputed != rungraph.None {
		return draft.Disputed
	}
	g, c, checker := p.g, slices.Clone(draft.Choice), p.planner.Checker()
	for s, slot := range g.Slots {
		if slot.End-slot.First == 1 {
			c[s] = slot.First
		}
	}
	anywhere := func(rungraph.SlotID) bool { return true }
	if _, whole := g.Selected(c); !whole {
		grounded := g.Grounded(c)
		return firstChoice(g, c, g.Roots, func(s rungraph.SlotID) bool { return c[s] == rungraph.None || !grounded[g.Edges[c[s]].To] })
	}
	offenders, trait := checker.Offenders(c)
	if offenders == nil {
		if checker.Valid(c) {
			p.offer(c)
		}
		return firstChoice(g, c, g.Roots, anywhere)
	}
	// If these slots leave no choice, every plan breaks the same requirement.
	traits := checker.Traits()
	return firstChoice(g, c, offenders, func(s rungraph.SlotID) bool {
		return slices.ContainsFunc(g.Edges[g.Slots[s].First:g.Slots[s].End], func(e rungraph.Edge) bool {
			return traits[e.To]&trait != 0 || trait == rungraph.Timed && e.Latency > 0
		})
	})
}

// firstChoice walks down a choice from some roots, through the slots that
// matter, and returns the first of those that has several edges, or None.
func firstChoice(g *rungraph.Graph, c rungraph.Choice, roots []rungraph.Root, matters func(rungraph.SlotID) bool) rungraph.SlotID {
	seen := make([]bool, len(g.Nodes))
	var queue []rungraph.NodeID
	for _, r := range roots {
		queue = append(queue, r.Node)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for s := g.Nodes[queue[0]].First; s < g.Nodes[queue[0]].End; s++ {
			if !matters(s) {
				continue
			}
			if g.Slots[s].End-g.Slots[s].First > 1 {
				return s
			}
			if to := g.Edges[c[s]].To; !seen[to] {
				seen[to] = true
				queue = append(queue, to)
			}
		}
	}
	return rungraph.None
}
