package search

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
)

// policy says how a route is priced, and what it must avoid.
type policy struct {
	// guide, if set, replaces the graph's costs.
	guide *rungraph.Weights
	// perByte and perNanosecond price the constraints into the cost.
	perByte, perNanosecond float64
	// minParts admits the approximate runs that fit this many shares.
	minParts int
	// cautious avoids the runs whose reader constraints involve other queries.
	cautious bool
	banned   rungraph.NodeID
}

// A mode is what the path down to a node asks of it.
type mode uint8

const (
	exactly   mode = 1 << iota // an input above stops the root's error
	including                  // the required candidate must lie at or under it
	modes     = 4
)

// router finds the cheapest tree under a node by dynamic programming, with the
// draft's open nodes free and taken as they are.
type router struct {
	*draft
	traits  []rungraph.Trait
	heights []int32
	value   [modes][]float64
	pick    [modes][]rungraph.EdgeID
	// carrier is, by mode and node, the slot that leads to the required candidate.
	carrier [modes][]rungraph.SlotID
	written []bool
	trial   []rungraph.EdgeID
	// work counts the edges looked at, to ration the search without a clock.
	work int

	root   *rungraph.Root
	policy policy
}

func newRouter(g *rungraph.Graph) *router {
	return &router{draft: newDraft(g), traits: g.Traits(), heights: g.ForkHeights(), written: make([]bool, len(g.Nodes))}
}

func (r *router) prepare(m mode) {
	if r.value[m] == nil {
		r.value[m], r.pick[m] = make([]float64, len(r.g.Nodes)), r.g.NewChoice()
		r.carrier[m] = make([]rungraph.SlotID, len(r.g.Nodes))
	}
}

func (r *router) start(root *rungraph.Root) mode {
	if len(root.Required) > 0 {
		return including
	}
	return 0
}

// route writes into the draft's closed nodes the cheapest tree from a node,
// which reach lists with all that lies under it. It attaches nothing.
func (r *router) route(root *rungraph.Root, from rungraph.NodeID, reach []rungraph.NodeID, p policy) bool {
	r.root, r.policy = root, p
	start, possible := r.start(root), r.start(root)
	if r.traits[from]&rungraph.Inexact != 0 {
		possible |= exactly
	}
	for m := range possible + 1 {
		r.prepare(m)
		for _, v := range reach {
			r.value[m][v] = math.Inf(1)
		}
	}
	r.g.BottomUp(reach, func(v rungraph.NodeID) (changed bool) {
		for m := range possible + 1 {
			changed = m&^possible == 0 && r.narrow(m, v) == m && r.improve(m, v) || changed
		}
		return changed
	})
	if math.IsInf(r.valueOf(start, from), 1) {
		return false
	}
	r.write(start, from)
	return true
}

// narrow drops the part of a mode that cannot matter at a node.
func (r *router) narrow(m mode, v rungraph.NodeID) mode {
	if m == 0 {
		return 0
	}
	if r.traits[v]&rungraph.Inexact == 0 {
		m &^= exactly
	}
	if m&including != 0 && r.g.Nodes[v].IsRunOf(r.root.Required[0]) {
		m &^= including
	}
	return m
}

func (r *router) valueOf(m mode, v rungraph.NodeID) float64 { return r.value[r.narrow(m, v)][v] }

// maxTreeHeight is the highest fork that is priced as the sum of its inputs.
// Each such fork can count a node twice, so higher ones take the dearest input.
const maxTreeHeight = 6

func (r *router) improve(m mode, v rungraph.NodeID) bool {
	n := &r.g.Nodes[v]
	if v == r.policy.banned || (n.Approximate || n.Guarded) && !r.admits(m, v) {
		return false
	}
	open := r.isOpen(v)
	if open && r.traits[v] == 0 && m == 0 {
		was := r.value[0][v]
		r.value[0][v] = 0
		return was != 0
	}
	total := r.policy.perNanosecond * float64(n.Latency)
	if !open {
		total += r.policy.perByte * n.Held
		if r.policy.guide != nil {
			total += r.policy.guide.Node[v]
		} else {
			total += n.Cost
		}
	}
	r.trial = r.trial[:0]
	sum, dearest := 0.0, 0.0
	carrier, carried, extra := rungraph.SlotID(rungraph.None), rungraph.EdgeID(rungraph.None), math.Inf(1)
	for s := n.First; s < n.End; s++ {
		e, value := r.cheapest(r.below(m&^including, s), s, open)
		sum, dearest, r.trial = sum+value, max(dearest, value), append(r.trial, e)
		if m&including != 0 {
			if e, with := r.cheapest(r.below(m, s), s, open); with-value < extra {
				carrier, carried, extra = s, e, with-value
			}
		}
	}
	if n.Fork && r.heights[v] > maxTreeHeight {
		sum = dearest
	}
	if total += sum; m&including != 0 {
		if total += extra; carrier != rungraph.None {
			r.trial[carrier-n.First] = carried
		}
	}
	if !(total < r.value[m][v]) {
		return false
	}
	r.value[m][v], r.carrier[m][v] = total, carrier
	copy(r.pick[m][n.First:n.End], r.trial)
	return true
}

// below returns the mode in which a slot's producer is needed.
func (r *router) below(m mode, s rungraph.SlotID) mode {
	if slot := &r.g.Slots[s]; r.traits[slot.Owner]&rungraph.Inexact != 0 && !slot.Passes(r.root.Accuracy.Metric) {
		return m | exactly
	}
	return m
}

func (r *router) cheapest(m mode, s rungraph.SlotID, open bool) (rungraph.EdgeID, float64) {
	first, end := r.g.Slots[s].First, r.g.Slots[s].End
	if open {
		first, end = r.choice[s], r.choice[s]+1
	}
	r.work += int(end - first)
	best, least := first, math.Inf(1)
	for e := first; e < end; e++ {
		edge := &r.g.Edges[e]
		value := r.valueOf(m, edge.To) + r.policy.perNanosecond*float64(edge.Latency)
		switch {
		case open:
		case r.policy.guide != nil:
			value += r.policy.guide.Edge[e]
		default:
			value += edge.Cost
		}
		if value < least {
			best, least = e, value
		}
	}
	return best, least
}

func (r *router) admits(m mode, v rungraph.NodeID) bool {
	n := &r.g.Nodes[v]
	if n.Approximate && (m&exactly != 0 || r.g.Parts(r.root, v) < max(r.policy.minParts, 1)) {
		return false
	}
	if !n.Guarded {
		return true
	}
	allowed := r.g.Readers(v)
	yields := func(pair [2]memo.QueryID) bool { return pair[1] == r.root.Query }
	avoided := r.policy.cautious && (allowed.AtLeast > 1 || slices.ContainsFunc(allowed.NotBoth, yields))
	return !avoided && !r.g.Forbids(r.root, v)
}

// write copies the picks into the draft. A node that is needed in two modes
// keeps the first, so the caller must check the result.
func (r *router) write(start mode, from rungraph.NodeID) {
	type need struct {
		mode mode
		node rungraph.NodeID
	}
	needs := []need{{start, from}}
	for i := 0; i < len(needs); i++ {
		v := needs[i].node
		if r.written[v] || r.isOpen(v) {
			continue
		}
		r.written[v] = true
		m := r.narrow(needs[i].mode, v)
		for s := r.g.Nodes[v].First; s < r.g.Nodes[v].End; s++ {
			next := r.below(m, s)
			if s != r.carrier[m][v] {
				next &^= including
			}
			r.set(s, r.pick[m][s])
			needs = append(needs, need{next, r.g.Edges[r.pick[m][s]].To})
		}
	}
	for _, n := range needs {
		r.written[n.node] = false
	}
}
