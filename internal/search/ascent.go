package search

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/rungraph"
)

// dual is a lower bound by dual ascent, after Wong's for Steiner trees and the
// landmark cuts of Helmert and Domshlak. Every plan costs at least the bound
// plus the residuals of its nodes and edges.
//
// A root raises the bound by an amount that it charges to every path from
// itself to a leaf, nearest first. At each node, paths follow one slot only,
// the one that is dearest to fill: a plan must hold one such path.
type dual struct {
	g        *rungraph.Graph
	reach    [][]rungraph.NodeID
	bound    float64
	residual rungraph.Weights

	depth   []float64         // by node: the residual cost of its dearest path
	slot    []rungraph.SlotID // by node: the slot that this path takes
	arrival []float64         // by node: its distance from the root
}

func newDual(g *rungraph.Graph, reach [][]rungraph.NodeID, residual rungraph.Weights) *dual {
	n := len(g.Nodes)
	return &dual{
		g: g, reach: reach, residual: residual,
		depth: make([]float64, n), slot: make([]rungraph.SlotID, n), arrival: make([]float64, n),
	}
}

// Roots take turns, and take only a fraction of what they could in the first
// ones, so that no root uses up a node that many need.
const (
	gentleRounds = 12
	gentleStep   = 0.25
	maxRounds    = 400
)

// ascend raises the bound until every root has a plan of no residual cost. If
// some root has no plan at all, the bound becomes +Inf.
func (d *dual) ascend(ctx context.Context) {
	active := make([]int, len(d.g.Roots))
	for i := range active {
		active[i] = i
	}
	for round := 0; len(active) > 0 && round < maxRounds; round++ {
		step := 1.0
		if round < gentleRounds && len(active) > 1 {
			step = gentleStep
		}
		active = slices.DeleteFunc(active, func(i int) bool { return ctx.Err() != nil || !d.raise(i, step) })
	}
}

func (d *dual) raise(i int, step float64) bool {
	r := &d.g.Roots[i]
	d.measure(r, d.reach[i])
	amount := d.depth[r.Node] * step
	if math.IsInf(amount, 1) {
		d.bound = amount
	}
	if !(amount > d.bound*1e-15) {
		return false
	}
	d.charge(r.Node, d.reach[i], amount)
	d.bound += amount
	return true
}

// measure sets depth and slot. With a root, the nodes that it forbids are out.
func (d *dual) measure(r *rungraph.Root, nodes []rungraph.NodeID) {
	g := d.g
	for _, v := range nodes {
		d.depth[v], d.slot[v] = math.Inf(1), rungraph.None
	}
	g.BottomUp(nodes, func(v rungraph.NodeID) bool {
		n := &g.Nodes[v]
		if r != nil && (n.Approximate || n.Guarded) && g.Forbids(r, v) {
			return false
		}
		deepest, slot := 0.0, rungraph.SlotID(rungraph.None)
		for s := n.First; s < n.End; s++ {
			if depth := d.slotDepth(s); depth > deepest || slot == rungraph.None {
				deepest, slot = depth, s
			}
		}
		was := d.depth[v]
		d.depth[v], d.slot[v] = d.residual.Node[v]+deepest, slot
		return d.depth[v] < was
	})
}

func (d *dual) slotDepth(s rungraph.SlotID) float64 {
	least := math.Inf(1)
	for e := d.g.Slots[s].First; e < d.g.Slots[s].End; e++ {
		if depth := d.residual.Edge[e] + d.depth[d.g.Edges[e].To]; depth < least {
			least = depth
		}
	}
	return least
}

// charge takes an amount from every path: all that lies within that distance
// of the root.
func (d *dual) charge(root rungraph.NodeID, nodes []rungraph.NodeID, amount float64) {
	g := d.g
	for _, v := range nodes {
		d.arrival[v] = amount
	}
	d.arrival[root] = 0
	g.TopDown(nodes, func(v rungraph.NodeID) (changed bool) {
		departure := d.arrival[v] + d.residual.Node[v]
		if departure >= amount || d.slot[v] == rungraph.None {
			return false
		}
		for e := g.Slots[d.slot[v]].First; e < g.Slots[d.slot[v]].End; e++ {
			if to, at := g.Edges[e].To, departure+d.residual.Edge[e]; at < d.arrival[to] && !math.IsInf(d.depth[to], 1) {
				d.arrival[to], changed = at, true
			}
		}
		return changed
	})
	for _, v := range nodes {
		if d.arrival[v] >= amount {
			continue
		}
		departure := d.arrival[v] + d.residual.Node[v]
		d.residual.Node[v] = max(0, departure-amount)
		if departure >= amount || d.slot[v] == rungraph.None {
			continue
		}
		for e := g.Slots[d.slot[v]].First; e < g.Slots[d.slot[v]].End; e++ {
			if to := g.Edges[e].To; d.arrival[to] > departure && !math.IsInf(d.depth[to], 1) {
				d.residual.Edge[e] = max(0, departure+d.residual.Edge[e]-d.arrival[to])
			}
		}
	}
}

// guide returns the residuals as costs to plan by, with ties going to what is
// really cheaper.
func (d *dual) guide() *rungraph.Weights {
	w := d.g.Costs()
	const tieBreak = 1e-3
	for v := range w.Node {
		w.Node[v] = d.residual.Node[v] + tieBreak*w.Node[v]
	}
	for e := range w.Edge {
		w.Edge[e] = d.residual.Edge[e] + tieBreak*w.Edge[e]
	}
	return &w
}
