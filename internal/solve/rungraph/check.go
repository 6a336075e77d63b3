package rungraph

import (
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// Checker tests plans against the requirements, for the search's own use. The
// result that a caller sees is checked again, by other code, in package costs.
type Checker struct {
	g      *Graph
	state  []visit
	shares []int
	nodes  []NodeID
	stack  []frame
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
func NewChecker(g *Graph) *Checker { return &Checker{g: g, state: make([]visit, len(g.Nodes))} }

// Under returns the nodes that a plan selects at or under a node, producers
// first, until the next call. It reports false for a cycle or an empty slot.
func (k *Checker) Under(from NodeID, c Choice) ([]NodeID, bool) {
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
	k.state[from], k.stack = entered, append(k.stack, frame{from, g.Nodes[from].First})
	for len(k.stack) > 0 {
		f := &k.stack[len(k.stack)-1]
		if f.next == g.Nodes[f.node].End {
			k.state[f.node], k.nodes = left, append(k.nodes, f.node)
			k.stack = k.stack[:len(k.stack)-1]
			continue
		}
		e := c[f.next]
		f.next++
		if e == None || k.state[g.Edges[e].To] == entered {
			return false
		}
		if to := g.Edges[e].To; k.state[to] == unseen {
			k.state[to], k.stack = entered, append(k.stack, frame{to, g.Nodes[to].First})
		}
	}
	return true
}

// Outcome is what a plan gives one root.
type Outcome struct {
	// Nodes is valid until the checker's next call.
	Nodes   []NodeID
	Latency time.Duration
	// Shares counts the approximate runs, once per path.
	Shares int
	// Valid covers all that concerns this root alone.
	Valid bool
}

// Root evaluates a plan for one root.
func (k *Checker) Root(r *Root, c Choice) Outcome {
	g := k.g
	nodes, ok := k.Under(r.Node, c)
	if !ok {
		return Outcome{}
	}
	if k.shares == nil {
		k.shares = make([]int, len(g.Nodes))
	}
	o, parts := Outcome{Nodes: nodes, Valid: true}, memo.MaxShares
	for _, v := range nodes {
		n := &g.Nodes[v]
		o.Latency, o.Shares = AddLatency(o.Latency, n.Latency), 0
		if n.Approximate {
			o.Shares, parts = 1, min(parts, g.Parts(r, v))
		}
		for s := n.First; s < n.End; s++ {
			e := &g.Edges[c[s]]
			o.Latency, o.Shares = AddLatency(o.Latency, e.Latency), min(o.Shares+k.shares[e.To], TooManyShares)
			o.Valid = o.Valid && (k.shares[e.To] == 0 || g.Slots[s].Passes(r.Accuracy.Metric))
		}
		k.shares[v] = o.Shares
		o.Valid = o.Valid && (!n.Guarded || !g.Forbids(r, v))
	}
	for _, id := range r.Required {
		o.Valid = o.Valid && slices.ContainsFunc(nodes, func(v NodeID) bool { return g.Nodes[v].IsRunOf(id) })
	}
	o.Valid = o.Valid && o.Shares <= parts && (r.MaxLatency == 0 || o.Latency <= r.MaxLatency)
	return o
}

// Valid reports whether a plan meets every requirement.
func (k *Checker) Valid(c Choice) bool {
	readers := map[NodeID]map[memo.QueryID]bool{}
	for i := range k.g.Roots {
		o := k.Root(&k.g.Roots[i], c)
		if !o.Valid {
			return false
		}
		for _, v := range o.Nodes {
			if !k.g.Nodes[v].Constrained {
				continue
			}
			if readers[v] == nil {
				readers[v] = map[memo.QueryID]bool{}
			}
			readers[v][k.g.Roots[i].Query] = true
		}
	}
	for v, queries := range readers {
		allowed := k.g.Readers(v)
		both := func(pair [2]memo.QueryID) bool { return queries[pair[0]] && queries[pair[1]] }
		if len(queries) < allowed.AtLeast || slices.ContainsFunc(allowed.NotBoth, both) {
			return false
		}
	}
	return !k.g.Budgeted() || k.g.WithinBudget(k.g.Held(c))
}

// Held returns the bytes that a complete, acyclic plan holds.
func (g *Graph) Held(c Choice) float64 {
	nodes, _ := g.Selected(c)
	held := 0.0
	for _, v := range nodes {
		held += g.Nodes[v].Held
	}
	return held
}

// WithinBudget reports whether held bytes meet the cap, but for rounding.
func (g *Graph) WithinBudget(held float64) bool { return held <= g.MaxHeld*(1+1e-12) }
