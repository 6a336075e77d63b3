package greedy

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
)

// policy says how a route is priced, and what it must avoid.
type policy struct {
	// perByte and perNanosecond price the constraints into the cost.
	perByte, perNanosecond float64
	// minCapacity admits the approximate runs of which this many fit in the target.
	minCapacity int
	// cautious avoids the runs whose reader constraints involve other queries.
	cautious bool
}

// A mode is what the path down to a node asks of it.
type mode uint8

const (
	exactly   mode = 1 << iota // an input above stops the root's error
	including                  // the required candidate must lie at or under it
	modes     = 4
)

func startMode(root *rungraph.Root) mode {
	if len(root.Required) > 0 {
		return including
	}
	return 0
}

// router finds the cheapest tree under a root by dynamic programming, with the
// open nodes free and taken as they are.
type router struct {
	g       *rungraph.Graph
	traits  []rungraph.Trait
	heights []int32

	// The plan so far: the open nodes are those that the planned roots depend on.
	choice rungraph.Choice
	isOpen []bool
	held   float64

	value [modes][]float64
	pick  [modes][]rungraph.EdgeID
	// carrier is, by mode and node, the slot that leads to the required candidate.
	carrier [modes][]rungraph.SlotID
	// priced marks the nodes that have had a value since the last reset.
	priced, written []bool
	trial           []rungraph.EdgeID
	// work counts the edges looked at.
	work int

	root   *rungraph.Root
	policy policy
}

func newRouter(g *rungraph.Graph, traits []rungraph.Trait) *router {
	n := len(g.Nodes)
	return &router{g: g, traits: traits, choice: g.NewChoice(), isOpen: make([]bool, n), priced: make([]bool, n), written: make([]bool, n)}
}

func (r *router) reset() {
	clear(r.isOpen)
	clear(r.priced)
	r.held = 0
}

// open adds a node to the plan, with all that its choices lead to.
func (r *router) open(from rungraph.NodeID) {
	for stack := []rungraph.NodeID{from}; len(stack) > 0; {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if r.isOpen[v] {
			continue
		}
		n := &r.g.Nodes[v]
		r.isOpen[v] = true
		r.held += n.Held
		for _, e := range r.choice[n.First:n.End] {
			stack = append(stack, r.g.Edges[e].To)
		}
	}
}

// route prices the nodes of reach, and writes a root's cheapest tree into the
// choices of the nodes that are not open. It reports whether there is one.
func (r *router) route(root *rungraph.Root, reach []rungraph.NodeID, p policy) bool {
	r.root, r.policy = root, p
	needed := r.modesOf(root)
	for _, m := range needed {
		if r.value[m] == nil {
			r.value[m], r.pick[m] = make([]float64, len(r.g.Nodes)), r.g.NewChoice()
			r.carrier[m] = make([]rungraph.SlotID, len(r.g.Nodes))
		}
		for _, v := range reach {
			r.value[m][v], r.priced[v] = math.Inf(1), true
		}
	}
	r.g.BottomUp(reach, func(v rungraph.NodeID) (changed bool) {
		for _, m := range needed {
			if r.narrow(m, v) == m && r.improve(m, v) {
				changed = true
			}
		}
		return changed
	})
	if math.IsInf(r.valueOf(startMode(root), root.Node), 1) {
		return false
	}
	r.write(startMode(root), root.Node)
	return true
}

// modesOf lists the modes in which a root can need a node.
func (r *router) modesOf(root *rungraph.Root) []mode {
	needed := []mode{0}
	if r.traits[root.Node]&rungraph.Inexact != 0 {
		needed = append(needed, exactly)
	}
	if startMode(root) == including {
		for _, m := range slices.Clone(needed) {
			needed = append(needed, m|including)
		}
	}
	return needed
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

func (r *router) valueOf(m mode, v rungraph.NodeID) float64 {
	if r.traits[v] == 0 && m&including != 0 {
		return math.Inf(1)
	}
	if r.traits[v] == 0 && r.isOpen[v] {
		return 0
	}
	return r.value[r.narrow(m, v)][v]
}

// improve prices a node from its producers, and reports whether that lowers its value.
func (r *router) improve(m mode, v rungraph.NodeID) bool {
	n := &r.g.Nodes[v]
	if !r.admits(m, v) {
		return false
	}
	total := r.policy.perNanosecond*float64(n.Latency) + r.fillSlots(m&^including, v)
	if !r.isOpen[v] {
		total += n.Cost + r.policy.perByte*n.Held
	}
	carrier := rungraph.SlotID(rungraph.None)
	if m&including != 0 {
		var extra float64
		carrier, extra = r.carry(m, v)
		total += extra
	}
	if !(total < r.value[m][v]) {
		return false
	}
	r.value[m][v], r.carrier[m][v] = total, carrier
	copy(r.pick[m][n.First:n.End], r.trial)
	return true
}

// maxTreeHeight is the highest fork that is priced as the sum of its inputs.
// Each such fork can count a node twice, so higher ones take the dearest input.
const maxTreeHeight = 6

// fillSlots sets trial to the cheapest edge of each slot of a node, and returns their price.
func (r *router) fillSlots(m mode, v rungraph.NodeID) float64 {
	n := &r.g.Nodes[v]
	r.trial = r.trial[:0]
	sum, dearest := 0.0, 0.0
	for s := n.First; s < n.End; s++ {
		e, value := r.cheapest(m, s)
		r.trial = append(r.trial, e)
		sum, dearest = sum+value, max(dearest, value)
	}
	if n.Fork && r.heights == nil {
		r.heights = r.g.ForkHeights()
	}
	if n.Fork && r.heights[v] > maxTreeHeight {
		return dearest
	}
	return sum
}

// carry changes trial in the slot that can lead to the required candidate at the
// least extra cost.
func (r *router) carry(m mode, v rungraph.NodeID) (carrier rungraph.SlotID, extra float64) {
	n := &r.g.Nodes[v]
	carrier, extra = rungraph.None, math.Inf(1)
	var carried rungraph.EdgeID
	for s := n.First; s < n.End; s++ {
		_, without := r.cheapest(m&^including, s)
		if e, with := r.cheapest(m, s); with-without < extra {
			carrier, carried, extra = s, e, with-without
		}
	}
	if carrier != rungraph.None {
		r.trial[carrier-n.First] = carried
	}
	return carrier, extra
}

// below returns the mode in which a slot's producer is needed.
func (r *router) below(m mode, s rungraph.SlotID) mode {
	if r.root.Query == rungraph.None {
		return m // a pin accepts any error
	}
	if slot := &r.g.Slots[s]; r.traits[slot.Owner]&rungraph.Inexact != 0 && !slot.Passes(r.root.Accuracy.Metric) {
		return m | exactly
	}
	return m
}

// cheapest returns the best edge of a slot whose owner is needed in a mode.
func (r *router) cheapest(m mode, s rungraph.SlotID) (rungraph.EdgeID, float64) {
	slot := &r.g.Slots[s]
	first, end, open := slot.First, slot.End, r.isOpen[slot.Owner]
	if open {
		first, end = r.choice[s], r.choice[s]+1
	}
	r.work += int(end - first)
	m = r.below(m, s)
	best, least := first, math.Inf(1)
	for e := first; e < end; e++ {
		edge := &r.g.Edges[e]
		value := r.valueOf(m, edge.To) + r.policy.perNanosecond*float64(edge.Latency)
		if !open {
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
	if n.Held > 0 && !r.isOpen[v] && !r.g.WithinBudget(r.held+n.Held) {
		return false
	}
	if r.root.Query == rungraph.None {
		return true
	}
	if n.Approximate && (m&exactly != 0 || r.g.Capacity(r.root, v) < max(r.policy.minCapacity, 1)) {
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

// write copies the picks into the choice. A node that is needed in two modes
// keeps the first, so the caller must check the result.
func (r *router) write(start mode, from rungraph.NodeID) {
	type need struct {
		mode mode
		node rungraph.NodeID
	}
	needs := []need{{start, from}}
	for i := 0; i < len(needs); i++ {
		v := needs[i].node
		if r.written[v] || r.isOpen[v] {
			continue
		}
		r.written[v] = true
		m := r.narrow(needs[i].mode, v)
		for s := r.g.Nodes[v].First; s < r.g.Nodes[v].End; s++ {
			next := r.below(m, s)
			if s != r.carrier[m][v] {
				next &^= including
			}
			r.choice[s] = r.pick[m][s]
			needs = append(needs, need{next, r.g.Edges[r.choice[s]].To})
		}
	}
	for _, n := range needs {
		r.written[n.node] = false
	}
}
