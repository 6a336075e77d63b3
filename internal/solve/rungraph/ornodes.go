package rungraph

import (
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// If r runs read a group of c candidates, linking each to each
// takes r·c edges. One OR node between them takes r + c:
//
//	join(A,B) ─┐          ┌→ scan A
//	           ├→ any A ──┤
//	join(A,C) ─┘          └→ index scan A
//
// All readers must then take the same producer. That loses no optimum if they
// pay the same for each, and no requirement can tell one producer from another:
// in any plan, all can move to the producer that runs first.

// meeting is where the readers of one menu that see the same runs come together.
type meeting struct {
	// stamp is that of the context or audience whose readers these are, or 0.
	stamp int32
	// firstSlot is the slot of the first reader, and or is the OR node, once a
	// second has come.
	firstSlot SlotID
	or        NodeID
}

// meetingFor returns the meeting that serves several contexts like the current
// one, with the stamp that it must have.
func (b *builder) meetingFor(m *menu) (*meeting, int32) {
	if b.current.scheduled {
		return &m.inAudience, b.audience
	}
	return &m.unscheduled, everyone
}

// addInput adds the slot of one input, through an OR node if an earlier slot has
// the same choice to make. That may be a slot of another context, if none of the
// producers runs in the reader's own.
func (b *builder) addInput(owner NodeID, m *menu, keep time.Duration, passes uint8) {
	r := &b.current
	wide, stamp := b.meetingFor(m)
	switch {
	case wide.stamp == stamp:
		b.joinMeeting(owner, m, wide, passes)
	case m.inContext.stamp == r.id+1:
		b.joinMeeting(owner, m, &m.inContext, passes)
	default:
		slot := SlotID(len(b.g.Slots))
		b.addSlot(owner, m.offers, keep, passes)
		edges := b.g.Edges[b.g.Slots[slot].First:]
		if !m.uniform || len(edges) < 2 {
			return
		}
		// Each view leaves its own scan out, so views see different runs.
		isLocal := func(o offer) bool { return o.scope == perContext && b.canRead(&o) }
		if r.Refresh || slices.ContainsFunc(m.offers, isLocal) {
			m.inContext = meeting{r.id + 1, slot, None}
		} else {
			*wide = meeting{stamp, slot, None}
		}
	}
}

func (b *builder) joinMeeting(owner NodeID, m *menu, at *meeting, passes uint8) {
	r, price := &b.current, &m.offers[0]
	if at.or == None {
		at.or = b.addNode(Node{Kind: Or, Context: r.id, Candidate: None, First: at.firstSlot})
		b.local = append(b.local, at.or)
	}
	b.addFixedSlot(owner, Edge{Cost: r.rate * price.cost, Latency: wait(&r.Context, price.latency), To: at.or}, passes)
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
