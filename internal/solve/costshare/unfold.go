package costshare

import (
	"context"
	"errors"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Unfolding is the problem of a graph, and the way back to that graph.
type Unfolding struct {
	*Problem
	g *rungraph.Graph
	itemMap
	// omitted marks the edges at which flows were cut off, if any were.
	omitted []bool
}

// CutsFlows reports whether some flows were cut off, with all under them counted as free.
func (u *Unfolding) CutsFlows() bool { return u.omitted != nil }

// ErrNoTree says that some root has no tree, and so that the graph has no plan.
var ErrNoTree = errors.New("a root has no tree")

// Copies can be far larger than the graph: nested forks double them, and every
// root may reach everything. So flows may cross only so many edges.
const (
	crossingsPerEdge = 30
	freeCrossings    = 100_000
	maxCrossings     = 24_000_000
	// maxLayers is how often a cycle is unrolled.
	maxLayers = 16
)

// Unfold returns the problem of g, ErrNoTree, or the error of ctx.
func Unfold(ctx context.Context, g *rungraph.Graph) (*Unfolding, error) {
	p := &Problem{budget: g.MaxHeld * (1 + rungraph.BudgetRounding)}
	u := unfolder{itemMap: mapItems(g, p), writer: writer{p: p, recordsEdges: true}, ofHighest: map[rungraph.NodeID]expression{}}
	u.tracer = tracer{g: g, lowest: u.itemMap.lowest, position: make([]int32, len(g.Nodes)), copies: make([]int32, len(g.Nodes))}
	if g.HasForks() {
		u.heights, u.ofBranch = g.ForkHeights(), make([]expression, len(g.Slots))
	}
	u.ofNodeCopy, u.stakeIn = make([]expression, len(g.Nodes)), make([]stampedStake, len(p.items))
	u.timed = g.HasLatencyBounds()
	var certain []rungraph.Root
	for i := range g.Roots {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// A root may take several times its even part of what is left.
		const leeway = 4
		left := max(maxCrossings-u.crossed, 0)
		u.most = u.crossed + min(left, leeway*left/(len(g.Roots)-i))
		if !u.addRoot(&g.Roots[i]) {
			return nil, ErrNoTree
		}
		if v, ok := u.onlyRequiredRun(); ok {
			certain = append(certain, rungraph.Root{Node: v, Query: rungraph.None})
		}
		// The first roots show how large the whole will be, which saves most copying.
		if sample := len(g.Roots) / 16; i+1 == sample {
			u.reserve(p, 1.2*float64(len(g.Roots))/float64(sample))
		}
	}
	for i := range certain {
		if !u.addRoot(&certain[i]) {
			return nil, ErrNoTree
		}
	}
	p.index()
	return &Unfolding{Problem: p, g: g, itemMap: u.itemMap, omitted: u.omitted}, nil
}

// An expression is what a root pays for a node or slot: a sum of a cost and of
// terms. The zero value is free.
type expression struct {
	cost, latency float64
	// terms is a range of the unfolder's.
	terms span
}

var impossible = expression{cost: infinity}

type unfolder struct {
	itemMap
	tracer
	writer
	current *rungraph.Root
	// most is the count of crossed edges at which the current root must stop.
	most int
	// ofNodeCopy is by node, for the current flow. ofBranch is by slot.
	ofNodeCopy, ofBranch []expression
	// ofHighest is, by a chain's lowest level, that of its highest level so far.
	ofHighest  map[rungraph.NodeID]expression
	terms, sum []term
	// stakeIn is by item. A stake is the current flow's if it has its stamp.
	stakeIn []stampedStake
	stamp   int32
	// meeting lists the choices that are runs of the first candidate that the root requires.
	meeting []term
	walker  walker
}

type stampedStake struct {
	stake term
	stamp int32
}

// addRoot reports whether the root has a tree.
func (u *unfolder) addRoot(r *rungraph.Root) bool {
	limit := infinity
	if r.MaxLatency > 0 {
		limit = float64(r.MaxLatency) * (1 + latencyRounding)
	}
	u.current, u.terms, u.meeting = r, u.terms[:0], u.meeting[:0]
	u.beginRoot(limit)
	flows := u.trace(r, u.most, freeCrossings+crossingsPerEdge*len(u.g.Edges))
	var whole expression
	for i := len(flows) - 1; i >= 0; i-- {
		whole = u.writeFlow(flows, i)
	}
	for _, seen := range u.visits {
		u.copies[seen.node] = 0
	}
	if whole.cost == infinity {
		return false
	}
	whole = u.choiceOf(whole)
	if len(r.Required) > 0 && !u.cut && !u.require(u.terms[whole.terms.first]) {
		return false
	}
	written := u.endRoot()
	return limit == infinity || u.walker.dropTooSlow(u.p, written)
}

// writeFlow writes a flow whose branches are written. It returns the
// expression of the root's node, which only the first flow has.
func (u *unfolder) writeFlow(flows []flow, index int) expression {
	f := &flows[index]
	u.stamp++
	u.setBranches(flows, f, func(branch *flow, i int) expression { return branch.results[i] })
	for nodes := f.nodes; len(nodes) > 0; {
		cycle, n := u.g.Nodes[nodes[0].node].Cycle, 1
		for cycle != 0 && n < len(nodes) && u.g.Nodes[nodes[n].node].Cycle == cycle {
			n++
		}
		if cycle == 0 {
			u.writeNode(nodes[0])
		} else {
			u.unroll(nodes[:n])
		}
		nodes = nodes[n:]
	}
	for _, s := range f.sources {
		f.results = append(f.results, u.slotExpression(u.g.Slots[s]))
	}
	whole := u.ofNodeCopy[u.current.Node]
	u.setBranches(flows, f, func(*flow, int) expression { return expression{} })
	for _, seen := range f.nodes {
		u.ofNodeCopy[seen.node] = expression{}
		if lowest := u.itemMap.lowest[seen.node]; lowest != rungraph.None {
			delete(u.ofHighest, lowest)
		}
	}
	return whole
}

func (u *unfolder) setBranches(flows []flow, f *flow, value func(branch *flow, source int) expression) {
	for _, b := range f.branches {
		for i, s := range flows[b].sources {
			u.ofBranch[s] = value(&flows[b], i)
		}
	}
}

// unroll writes the nodes of a cycle once for each step that a path can take in
// it, as the Bellman-Ford algorithm would visit them. If that is too often, the
// deepest copies read the cycle for free.
func (u *unfolder) unroll(nodes []visit) {
	edges := 0
	for _, seen := range nodes {
		edges += len(u.g.EdgesOf(seen.node))
	}
	layers := min(len(nodes), maxLayers, max(2, (u.most-u.crossed)/edges))
	u.crossed += layers * edges
	for _, seen := range nodes {
		if layers == len(nodes) {
			u.ofNodeCopy[seen.node] = impossible
			continue
		}
		for _, s := range u.g.SlotsOf(seen.node) {
			u.omit(s)
		}
	}
	for range layers {
		for _, seen := range nodes {
			u.writeNode(seen)
		}
	}
}

// writeNode sets a node's expression, from those of its producers.
func (u *unfolder) writeNode(seen visit) {
	v, n := seen.node, &u.g.Nodes[seen.node]
	lowest := u.itemMap.lowest[v]
	e, base := expression{latency: float64(n.Latency) / float64(u.copies[v])}, len(u.sum)
	if i := u.ofNode[v]; i == none {
		e.cost = n.Cost
	} else if u.staked[v] && seen.entries > 0 {
		u.addStakeIn(i)
	}
	if lowest != rungraph.None && lowest != v {
		u.add(&e, u.ofHighest[lowest])
	} else {
		for s := n.First; s < n.End; s++ {
			if slot := u.g.Slots[s]; slot.Branch == 0 {
				u.add(&e, u.slotExpression(slot))
			} else {
				u.add(&e, u.ofBranch[s])
			}
		}
	}
	e = u.seal(e, base)
	// Readers copy a short sum. A longer one is worth adding up only once.
	const shortForOne, shortForSeveral = 8, 2
	if length := e.terms.len(); e.cost < infinity && (length > shortForOne || length > shortForSeveral && seen.entries > 1) {
		e = u.choiceOf(e)
	}
	if required := u.current.Required; len(required) > 0 && n.IsRunOf(required[0]) && e.cost < infinity {
		e = u.choiceOf(e)
		u.meeting = append(u.meeting, u.terms[e.terms.first])
	}
	u.ofNodeCopy[v] = e
	if lowest != rungraph.None {
		u.ofHighest[lowest] = e
	}
}

// slotExpression writes a choice, unless the slot has only one edge.
func (u *unfolder) slotExpression(s rungraph.Slot) expression {
	if s.End-s.First == 1 {
		base := len(u.sum)
		return u.seal(u.edgeSum(s, s.First), base)
	}
	for e := s.First; e < s.End; e++ {
		base := len(u.sum)
		sum := u.edgeSum(s, e)
		if i := u.ofEdge[e]; i != none && sum.cost < infinity {
			u.addStakeIn(i)
		}
		if sum.cost < infinity {
			u.addOption(sum.cost, sum.latency, e, u.sum[base:])
		}
		u.sum = u.sum[:base]
	}
	if len(u.pending) == 0 {
		return impossible
	}
	return u.only(u.endChoice())
}

// edgeSum adds the terms of an edge's producer to the sum, and returns the rest.
func (u *unfolder) edgeSum(s rungraph.Slot, id rungraph.EdgeID) expression {
	edge := &u.g.Edges[id]
	if u.g.Forbids(u.current, edge.To) {
		return impossible
	}
	e := expression{latency: float64(edge.Latency) / float64(u.copies[s.Owner])}
	if u.ofEdge[id] == none {
		e.cost = edge.Cost
	}
	u.add(&e, u.ofNodeCopy[edge.To])
	return e
}

// add adds an expression to one whose terms are at the end of the sum.
func (u *unfolder) add(to *expression, e expression) {
	to.cost += e.cost
	to.latency += e.latency
	u.sum = append(u.sum, u.terms[e.terms.first:e.terms.end]...)
}

// addStakeIn adds the current flow's stake in an item to the sum, unless the item is free.
func (u *unfolder) addStakeIn(i int32) {
	if it := &u.p.items[i]; it.cost == 0 && it.held == 0 && u.p.chains[it.chain].first == i {
		return
	}
	if u.stakeIn[i].stamp != u.stamp {
		u.stakeIn[i] = stampedStake{u.addStake(i), u.stamp}
	}
	u.sum = append(u.sum, u.stakeIn[i].stake)
}

// seal moves the sum from base on into an expression.
func (u *unfolder) seal(e expression, base int) expression {
	e.terms.first = int32(len(u.terms))
	u.terms = append(u.terms, u.sum[base:]...)
	e.terms.end = int32(len(u.terms))
	u.sum = u.sum[:base]
	return e
}

// choiceOf writes a choice with one option.
func (u *unfolder) choiceOf(e expression) expression {
	u.addOption(e.cost, e.latency, rungraph.None, u.terms[e.terms.first:e.terms.end])
	return u.only(u.endChoice())
}

func (u *unfolder) only(t term) expression {
	u.terms = append(u.terms, t)
	return expression{terms: span{int32(len(u.terms) - 1), int32(len(u.terms))}}
}
