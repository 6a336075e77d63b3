package rungraph

import (
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// If r runs of one context read a group of c candidates, linking each to each
// takes r·c edges. One OR node between them takes r + c:
//
//	join(A,B) ─┐          ┌→ scan A
//	           ├→ any A ──┤
//	join(A,C) ─┘          └→ index scan A
//
// All readers must then take the same producer. That loses no optimum if they
// pay the same for each, and no requirement can tell one producer from another:
// in any plan, all can move to the producer that runs first.

// addInput adds the slot of one input, through an OR node if an earlier slot of
// the context has the same choice to make.
func (b *builder) addInput(owner NodeID, m *menu, keep time.Duration, passes uint8) {
	context := b.current.id
	if !m.uniform || m.stamp != context+1 || b.g.Slots[m.firstSlot].End-b.g.Slots[m.firstSlot].First < 2 {
		m.stamp, m.firstSlot, m.or = context+1, SlotID(len(b.g.Slots)), None
		b.addSlot(owner, m.offers, keep, passes)
		return
	}
	if m.or == None {
		m.or = b.addNode(Node{Kind: Or, Context: context, Candidate: None, First: m.firstSlot})
		b.local = append(b.local, m.or)
	}
	edge := b.g.Edges[b.g.Slots[m.firstSlot].First]
	edge.To = m.or
	b.addFixedSlot(owner, edge, passes)
}

// expandOr moves the edges of the slot that had an OR node's menu first to the
// node, and has that slot read the node.
func (b *builder) expandOr(v NodeID) {
	slot, first := &b.g.Slots[b.g.Nodes[v].First], EdgeID(len(b.g.Edges))
	for e := slot.First; e < slot.End; e++ {
		b.g.Edges = push(b.g.Edges, Edge{To: b.g.Edges[e].To})
		if e > slot.First {
			b.moved = append(b.moved, e)
		}
	}
	b.g.Edges[slot.First].To = v
	b.g.Slots = push(b.g.Slots, Slot{Owner: v, First: first, End: EdgeID(len(b.g.Edges)), passes: passesAll})
}

// indifferentGroups marks the groups under which no requirement applies, so
// that any producer suits any reader.
func indifferentGroups(m *memo.Memo, required map[memo.CandidateID]bool) []bool {
	timed := false
	for q := range memo.QueryID(m.NumQueries()) {
		timed = timed || m.Query(q).MaxLatency != 0
	}
	var touched []memo.GroupID
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := m.Candidate(id)
		if c.Readers.AdmitsNone() {
			continue
		}
		if len(c.Guarantees) > 0 || !c.Readers.IsZero() || required[id] || timed && takesTime(c) {
			touched = append(touched, c.Group)
		}
	}
	indifferent := slices.Repeat([]bool{true}, m.NumGroups())
	if len(touched) == 0 {
		return indifferent
	}
	readers := make([][]memo.GroupID, m.NumGroups())
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := m.Candidate(id)
		for i := range c.Inputs {
			known := &readers[c.Inputs[i].Group]
			if n := len(*known); n == 0 || (*known)[n-1] != c.Group {
				*known = append(*known, c.Group)
			}
		}
	}
	for ; len(touched) > 0; touched = touched[1:] {
		if g := touched[0]; indifferent[g] {
			indifferent[g] = false
			touched = append(touched, readers[g]...)
		}
	}
	return indifferent
}

func takesTime(c *memo.Candidate) bool {
	for i := range c.Inputs {
		if in := &c.Inputs[i]; in.Edge.Latency > 0 || in.Edge.SecondsPerByte > 0 || len(in.Overrides) > 0 {
			return true
		}
	}
	return c.Latency > 0
}
