package costshare

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Draft is the edges of a solution's trees. It need not be a valid plan.
type Draft struct {
	// Choice is empty in the slots that no flow reached.
	Choice rungraph.Choice
	// Disputed is a slot in which trees take different edges, or None. In such a
	// slot the first root with a latency bound or a required candidate has its way.
	Disputed rungraph.SlotID
}

// Draft returns the edges of a solution's trees.
func (u *Unfolding) Draft(s Solution) Draft {
	p, g, c := u.Problem, u.g, u.newCart()
	for _, id := range s.Bought {
		c.buy(int32(id))
	}
	var w walker
	chosen := make([]int32, len(g.Edges))
	for i := range p.roots {
		root := &p.roots[i]
		price := w.prices(root)
		for t, it := range p.stakesOf(root) {
			switch {
			case c.has(it):
				price[t] = 0
			case p.items[it].listed:
				price[t] = infinity
			default:
				price[t] = p.items[it].cost
			}
		}
		_, t := w.cheapest(p, root, infinity)
		if t == nil {
			continue
		}
		rank := int32(len(p.roots) - i)
		if root.limit < infinity || i < len(g.Roots) && len(g.Roots[i].Required) > 0 {
			rank += int32(len(p.roots))
		}
		for _, o := range t.options {
			if e := p.edges[o]; e != rungraph.None {
				chosen[e] = max(chosen[e], rank)
			}
		}
	}
	d := Draft{Choice: g.NewChoice(), Disputed: rungraph.None}
	for s, slot := range g.Slots {
		var highest int32
		for e := slot.First; e < slot.End; e++ {
			if chosen[e] > 0 && highest > 0 {
				d.Disputed = rungraph.SlotID(s)
			}
			if chosen[e] > highest || slot.End-slot.First == 1 {
				d.Choice[s], highest = e, chosen[e]
			}
		}
	}
	return d
}

// SolutionOf returns the items that a plan's nodes and edges belong to, at the plan's cost.
func (u *Unfolding) SolutionOf(c rungraph.Choice) Solution {
	g, s := u.g, Solution{Cost: u.g.Cost(c)}
	nodes, _ := g.Selected(c)
	for _, v := range nodes {
		s.Bought = append(s.Bought, Item(u.ofNode[v]))
		for _, e := range c[g.Nodes[v].First:g.Nodes[v].End] {
			s.Bought = append(s.Bought, Item(u.ofEdge[e]))
		}
	}
	slices.Sort(s.Bought)
	s.Bought = slices.DeleteFunc(slices.Compact(s.Bought), func(i Item) bool { return i == none })
	return s
}
