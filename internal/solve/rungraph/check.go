package rungraph

import (
	"maps"
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// Checker tests plans against the requirements, for the search's own use. The
// result that a caller sees is checked again, by other code, in package costs.
type Checker struct {
	g *Graph
	// traits, if set, stops a walk at the nodes that have none.
	traits         []Trait
	state          []visit
	approximations []int
	nodes          []NodeID
	stack          []frame
}

type visit uint8

const (
	unseen visit = iota
	entered
	left
)

type frame struct {
	node NodeID
	next SlotID
}

// NewChecker returns a checker of plans on g.
func NewChecker(g *Graph) *Checker {
	return &Checker{g: g, traits: g.Traits(), state: make([]visit, len(g.Nodes))}
}

// Traits returns the traits of the graph's nodes.
func (k *Checker) Traits() []Trait { return k.traits }

// under returns a node and those with traits that a plan selects under it,
// producers first, until the next call. It reports false for a cycle or an empty slot.
func (k *Checker) under(from NodeID, c Choice) ([]NodeID, bool) {
	for _, v := range k.nodes {
		k.state[v] = unseen
	}
	for _, f := range k.stack {
		k.state[f.node] = unseen
	}
	k.nodes, k.stack = k.nodes[:0], k.stack[:0]
	ok := k.collect(from, c)
	return k.nodes, ok
}

func (k *Checker) collect(from NodeID, c Choice) bool {
	g := k.g
	k.state[from] = entered
	k.stack = append(k.stack, frame{from, g.Nodes[from].First})
	for len(k.stack) > 0 {
		f := &k.stack[len(k.stack)-1]
		if f.next == g.Nodes[f.node].End {
			k.state[f.node] = left
			k.nodes = append(k.nodes, f.node)
			k.stack = k.stack[:len(k.stack)-1]
			continue
		}
		e := c[f.next]
		f.next++
		if e == None || k.state[g.Edges[e].To] == entered {
			return false
		}
		if to := g.Edges[e].To; k.state[to] == unseen && (k.traits == nil || k.traits[to] != 0) {
			k.state[to] = entered
			k.stack = append(k.stack, frame{to, g.Nodes[to].First})
		}
	}
	return true
}

// Outcome is what a plan gives one root.
type Outcome struct {
	// Nodes lists the root's node and those with traits under it, producers
	// first. It is valid until the checker's next call.
	Nodes   []NodeID
	Latency time.Duration
	// Approximations counts the approximate runs, once per path.
	Approximations int
	// Broken has the trait of each kind of requirement that the plan breaks.
	Broken Trait
	// Valid covers all that concerns this root alone.
	Valid bool
}

// Root evaluates a plan for one root. It does not look under nodes with no traits.
func (k *Checker) Root(r *Root, c Choice) Outcome {
	g := k.g
	nodes, whole := k.under(r.Node, c)
	if !whole {
		return Outcome{}
	}
	o := Outcome{Nodes: nodes}
	for _, v := range nodes {
		n := &g.Nodes[v]
		o.Latency = AddLatency(o.Latency, n.Latency)
		for _, e := range c[n.First:n.End] {
			o.Latency = AddLatency(o.Latency, g.Edges[e].Latency)
		}
		if n.Guarded && g.Forbids(r, v) {
			o.Broken |= Guarded
		}
	}
	for _, id := range r.Required {
		if !slices.ContainsFunc(nodes, func(v NodeID) bool { return g.Nodes[v].IsRunOf(id) }) {
			o.Broken |= Guarded
		}
	}
	if r.MaxLatency > 0 && o.Latency > r.MaxLatency {
		o.Broken |= Timed
	}
	if k.traits[r.Node]&Inexact != 0 {
		k.checkAccuracy(r, c, &o)
	}
	o.Valid = o.Broken == 0
	return o
}

func (k *Checker) checkAccuracy(r *Root, c Choice, o *Outcome) {
	g := k.g
	if k.approximations == nil {
		k.approximations = make([]int, len(g.Nodes))
	}
	allowed := TooMany - 1
	for _, v := range o.Nodes {
		n, count := &g.Nodes[v], 0
		if n.Approximate {
			count = 1
			allowed = min(allowed, g.Capacity(r, v))
		}
		for s := n.First; s < n.End; s++ {
			under := k.approximations[g.Edges[c[s]].To]
			count = min(count+under, TooMany)
			if under > 0 && !g.Slots[s].Passes(r.Accuracy.Metric) {
				o.Broken |= Inexact
			}
		}
		k.approximations[v] = count
	}
	o.Approximations = k.approximations[r.Node]
	if o.Approximations > allowed {
		o.Broken |= Inexact
	}
}

// Valid reports whether a plan is whole and meets every requirement.
func (k *Checker) Valid(c Choice) bool {
	nodes, whole := k.g.Selected(c)
	if !whole || !k.g.WithinBudget(k.g.heldBy(nodes)) {
		return false
	}
	offenders, _ := k.Offenders(c)
	return offenders == nil
}

// Offenders returns nil if a whole plan meets the requirements of every root and
// run. Otherwise it returns roots of which one must change its plan, and the
// trait of the nodes where.
func (k *Checker) Offenders(c Choice) ([]Root, Trait) {
	g := k.g
	readers := map[NodeID]map[memo.QueryID]bool{}
	for i := range g.Roots {
		o := k.Root(&g.Roots[i], c)
		if !o.Valid {
			return g.Roots[i : i+1], o.Broken & -o.Broken
		}
		for _, v := range o.Nodes {
			if !g.Nodes[v].Constrained {
				continue
			}
			if readers[v] == nil {
				readers[v] = map[memo.QueryID]bool{}
			}
			readers[v][g.Roots[i].Query] = true
		}
	}
	for _, v := range slices.Sorted(maps.Keys(readers)) {
		allowed, queries := g.Readers(v), readers[v]
		for _, pair := range allowed.NotBoth {
			if queries[pair[0]] && queries[pair[1]] {
				return slices.DeleteFunc(slices.Clone(g.Roots), func(r Root) bool { return r.Query != pair[0] && r.Query != pair[1] }), Guarded
			}
		}
		if len(queries) < allowed.AtLeast {
			return g.Roots, Guarded
		}
	}
	return nil, 0
}

// Held returns the bytes that a complete, acyclic plan holds.
func (g *Graph) Held(c Choice) float64 {
	nodes, _ := g.Selected(c)
	return g.heldBy(nodes)
}

func (g *Graph) heldBy(nodes []NodeID) float64 {
	held := 0.0
	for _, v := range nodes {
		held += g.Nodes[v].Held
	}
	return held
}

// WithinBudget reports whether held bytes meet the cap, but for rounding.
func (g *Graph) WithinBudget(held float64) bool { return held <= g.MaxHeld*(1+BudgetRounding) }

// BudgetRounding is the relative error that a sum of bytes is forgiven.
const BudgetRounding = 1e-12
