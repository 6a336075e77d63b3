// Package rungraph unfolds a memo into the graph of all runs that a plan could
// hold, and is what every solver step reads.
//
// It is an AND/OR graph. A selected [Node] needs all of its slots filled, and a
// [Slot] is filled by one of its edges. Nodes and edges carry their whole cost
// per second, and each is paid once however many queries depend on it.
//
// Keeps need no mechanism of their own. A kept run has a chain of level nodes,
// one per distinct keep, each paying its increment and reading the one below.
// An edge enters the chain at the level that it needs:
//
//	merge[1h] → level 1h → level 5m → windows
//	merge[5m] ───────────────↗
package rungraph

import (
	"math"
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// NodeID indexes [Graph.Nodes].
type NodeID int32

// SlotID indexes [Graph.Slots].
type SlotID int32

// EdgeID indexes [Graph.Edges].
type EdgeID int32

// None is the ID of no node, slot or edge.
const None = -1

// Graph is a problem, or a part of one. Every node is reachable from a root and
// can be computed from leaves. A graph is not changed once it is built.
type Graph struct {
	Memo     *memo.Memo
	Contexts []memo.Context
	// Nodes lists readers before producers, except within a cycle.
	Nodes []Node
	Slots []Slot
	Edges []Edge
	Roots []Root
	// MaxHeld caps the bytes held by the selected nodes. It may be +Inf.
	MaxHeld float64
	Cyclic  bool
}

// Kind tells the kinds of node apart.
type Kind uint8

const (
	// Run is a candidate in a context.
	Run Kind = iota
	// Query has one slot, whose edges are the runs that can answer it.
	Query
	// Level is one step in the keep of a run.
	Level
	// Or is free, and has one slot: a choice that several readers leave to it.
	Or
	// Setup is a leaf that pays a candidate's set-up cost. Each of its runs reads
	// it through a last slot, which is no input.
	Setup
	// Pin is a root with one edge, to a kept run that every plan must hold. It is
	// no query: it minds nothing that lies under it, and so has no traits.
	Pin
	// Settled is a free leaf. It stands for runs that every plan holds and
	// that another root pays for.
	Settled
)

// Node is something that a plan selects.
type Node struct {
	Cost    float64
	Held    float64
	Latency time.Duration
	// First and End delimit the node's slots.
	First, End SlotID
	Context    int32
	Candidate  memo.CandidateID
	// Cycle numbers the node's strongly connected component from 1, or is 0.
	Cycle int32
	Kind  Kind
	// Approximate is set while the run's error can rule a plan out.
	Approximate bool
	// Guarded is set if the run constrains its readers, or a query requires it.
	Guarded bool
	// Constrained is set in the first case.
	Constrained bool
	// Fork is set if two of the node's slots may depend on one node.
	Fork bool
}

// Slot is one input of a node.
type Slot struct {
	Owner NodeID
	// First and End delimit the slot's edges.
	First, End EdgeID
	// Branch is 0, except at a fork. Slots of one branch do not overlap.
	Branch int32
	passes uint8
}

// Passes reports whether errors of a metric may pass through the slot.
func (s *Slot) Passes(metric memo.ErrorMetric) bool { return s.passes&(1<<metric) != 0 }

// Edge is one way to fill a slot.
type Edge struct {
	Cost    float64
	Latency time.Duration
	To      NodeID
	// Origin is the same edge in the graph that [Build] returned.
	Origin EdgeID
}

// Root is a node that every plan selects, with the requirements of its query.
type Root struct {
	Node NodeID
	// Query is None for a pin, and for a run that was settled.
	Query      memo.QueryID
	Accuracy   memo.Accuracy
	MaxLatency time.Duration
	Required   []memo.CandidateID
}

// SlotsOf returns the slots of a node.
func (g *Graph) SlotsOf(v NodeID) []Slot { return g.Slots[g.Nodes[v].First:g.Nodes[v].End] }

// EdgesOf returns the edges of all slots of a node.
func (g *Graph) EdgesOf(v NodeID) []Edge {
	first, end := g.edgeRange(v)
	return g.Edges[first:end]
}

func (g *Graph) edgeRange(v NodeID) (first, end EdgeID) {
	if n := &g.Nodes[v]; n.First < n.End {
		return g.Slots[n.First].First, g.Slots[n.End-1].End
	}
	return 0, 0
}

// InDegrees counts the edges that enter each node.
func (g *Graph) InDegrees() []int32 {
	degrees := make([]int32, len(g.Nodes))
	for e := range g.Edges {
		degrees[g.Edges[e].To]++
	}
	return degrees
}

// Budgeted reports whether the bytes held are capped.
func (g *Graph) Budgeted() bool { return !math.IsInf(g.MaxHeld, 1) }

// Capacity returns how many runs as accurate as v fit in a root's accuracy target.
func (g *Graph) Capacity(r *Root, v NodeID) int {
	return r.Accuracy.Capacity(g.Memo.Candidate(g.Nodes[v].Candidate).Guarantees)
}

// Readers returns the reader constraints of a guarded run.
func (g *Graph) Readers(v NodeID) memo.Readers {
	if !g.Nodes[v].Constrained {
		return memo.Readers{}
	}
	return g.Memo.Candidate(g.Nodes[v].Candidate).Readers
}

// Forbids reports whether a root can never depend on a node.
func (g *Graph) Forbids(r *Root, v NodeID) bool {
	if r.Query == None {
		return false
	}
	n := &g.Nodes[v]
	if n.Guarded {
		only := g.Readers(v).Only
		if _, listed := slices.BinarySearch(only, r.Query); len(only) > 0 && !listed {
			return true
		}
	}
	return n.Approximate && g.Capacity(r, v) == 0
}

// AddLatency adds without overflowing.
func AddLatency(a, b time.Duration) time.Duration { return a + min(b, math.MaxInt64-a) }
