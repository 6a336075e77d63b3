package rungraph

import (
	"slices"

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

// menu is the producers that inputs of one kind admit.
type menu struct {
	offers []offer
	// consumer and input are the first input of the kind.
	consumer *memo.Candidate
	input    *memo.Input
	// uniform is set if the inputs may read through an OR node.
	uniform bool

	// firstSlot is the first slot with this menu in the context of the stamp,
	// and or is the OR node there, once a second slot has come.
	stamp     int32
	firstSlot SlotID
	or        NodeID
}

// menusTried bounds the search for a group's menu, which is then linear in time.
const menusTried = 16

// menuOf returns the menu of a candidate's input.
func (b *builder) menuOf(id memo.CandidateID, i int) *menu {
	c := b.m.Candidate(id)
	in := &c.Inputs[i]
	// A candidate cannot supply itself, so an enforcer's menu is its own.
	reusable := in.Group != c.Group && len(in.Overrides) == 0
	known := b.menus[in.Group]
	if reusable {
		for _, m := range known[max(0, len(known)-menusTried):] {
			if m.serves(c, in) {
				return m
			}
		}
	}
	m := &menu{offers: b.offersOf(id, i), consumer: c, input: in}
	if reusable {
		differs := func(o offer) bool { return o.cost != m.offers[0].cost || o.latency != m.offers[0].latency }
		m.uniform = b.indifferent != nil && b.indifferent[in.Group] && in.Keep == 0 && !slices.ContainsFunc(m.offers, differs)
		b.menus[in.Group] = append(known, m)
	}
	return m
}

func (m *menu) serves(c *memo.Candidate, in *memo.Input) bool {
	return c.Placement == m.consumer.Placement && (in.Keep > 0) == (m.input.Keep > 0) && in.Edge == m.input.Edge &&
		slices.Equal(in.Require.Tags, m.input.Require.Tags) && slices.Equal(in.Require.AtLeast, m.input.Require.AtLeast)
}

// addInput adds the slot of one input, through an OR node if an earlier slot of
// the context has the same choice to make.
func (b *builder) addInput(owner NodeID, m *menu, in *memo.Input) {
	var passes uint8
	for _, metric := range in.Passes {
		passes |= 1 << metric
	}
	context := b.g.Nodes[owner].Context
	if !m.uniform || m.stamp != context+1 || b.g.Slots[m.firstSlot].End-b.g.Slots[m.firstSlot].First < 2 {
		m.stamp, m.firstSlot, m.or = context+1, SlotID(len(b.g.Slots)), None
		b.addSlot(owner, m.offers, in.Keep, passes)
		return
	}
	if m.or == None {
		m.or = b.addNode(Node{Kind: Or, Context: context, Candidate: None, First: m.firstSlot})
		b.local = append(b.local, m.or)
	}
	edge, first := b.g.Edges[b.g.Slots[m.firstSlot].First], EdgeID(len(b.g.Edges))
	edge.To = m.or
	b.g.Edges = push(b.g.Edges, edge)
	b.g.Slots = push(b.g.Slots, Slot{Owner: owner, First: first, End: first + 1, passes: passes})
}

// expandOr moves the edges of the slot that had an OR node's menu first to the
// node, and has that slot read the node.
func (b *builder) expandOr(v NodeID) {
	reader, first := &b.g.Slots[b.g.Nodes[v].First], EdgeID(len(b.g.Edges))
	for e := reader.First; e < reader.End; e++ {
		b.g.Edges = push(b.g.Edges, Edge{To: b.g.Edges[e].To})
		if e > reader.First {
			b.moved = append(b.moved, e)
		}
	}
	b.g.Edges[reader.First].To = v
	b.g.Slots = push(b.g.Slots, Slot{Owner: v, First: first, End: EdgeID(len(b.g.Edges)), passes: passesAll})
}

// indifferentGroups marks the groups under which no requirement applies, so
// that any producer suits any reader.
func indifferentGroups(m *memo.Memo, required map[memo.CandidateID]bool) []bool {
	timed := false
	for q := range memo.QueryID(m.NumQueries()) {
		timed = timed || m.Query(q).MaxLatency > 0
	}
	var touched []memo.GroupID
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := m.Candidate(id)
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
