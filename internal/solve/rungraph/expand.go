package rungraph

import (
	"math"
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// reader is a context, with what follows from it for every edge that it reads.
type reader struct {
	memo.Context
	id   int32
	rate float64
	span time.Duration
	// scheduled is set if the context can read shared runs.
	scheduled bool
}

func (b *builder) readerOf(id int32) reader {
	c := b.g.Contexts[id]
	scheduled := c.Kind == memo.QueryContext || c.Kind == memo.SharedContext || c.Refresh
	return reader{Context: c, id: id, rate: c.Rate(), span: c.Schedule.Span(), scheduled: scheduled}
}

// wait returns how long a query waits for something that takes d in a context.
func wait(c *memo.Context, d time.Duration) time.Duration {
	switch {
	case c.Kind == memo.IngestionContext || c.Refresh:
		return 0
	case c.Loop.Times > 1:
		return time.Duration(min(math.Round(float64(d)*c.Loop.Times), 2*float64(memo.MaxDuration)))
	}
	return d
}

const passesAll = 0xff

// expand adds the slots of a node of the current context.
func (b *builder) expand(v NodeID) {
	first := SlotID(len(b.g.Slots))
	switch n := b.g.Nodes[v]; {
	case n.Kind == Query:
		b.addSlot(v, b.answersTo(b.m.Query(b.current.Query)), 0, passesAll)
	case n.Kind == Pin:
		b.addSlot(v, b.offerOf(n.Candidate), 0, passesAll)
	case n.Kind == Run:
		b.expandRun(v, n.Candidate)
	case b.loops[v] != nil:
		b.addSlot(v, b.loops[v].offers, b.loops[v].keep, passesAll)
		delete(b.loops, v)
	default:
		b.expandOr(v)
	}
	b.g.Nodes[v].First, b.g.Nodes[v].End = first, SlotID(len(b.g.Slots))
}

func (b *builder) expandRun(v NodeID, id memo.CandidateID) {
	c := b.m.Candidate(id)
	for i := range c.Inputs {
		in := &c.Inputs[i]
		var passes uint8
		for _, metric := range in.Passes {
			passes |= 1 << metric
		}
		if in.Times > 0 {
			b.addLoop(v, id, i, passes)
		} else {
			b.addInput(v, b.menuOf(id, i), in.Keep, passes)
		}
	}
	if c.Setup > 0 && c.Placement.Materialization != memo.Kept {
		b.addFixedSlot(v, Edge{To: b.setup(id)}, 0)
	}
}

// loopInput is the slot that a loop's first node will have.
type loopInput struct {
	offers []offer
	keep   time.Duration
}

// addLoop adds the slot of an input that has Times. It reads an OR node in the
// loop's own context, which pays for the producers and edges at the loop's rate.
func (b *builder) addLoop(owner NodeID, id memo.CandidateID, input int, passes uint8) {
	loop, ok := b.m.InputContext(b.current.Context, id, input)
	if !ok {
		b.addSlot(owner, nil, 0, passes)
		return
	}
	or := b.addNode(Node{Kind: Or, Context: b.addContext(loop), Candidate: None})
	b.loops[or] = &loopInput{b.menuOf(id, input).offers, b.m.Candidate(id).Inputs[input].Keep}
	b.pending = append(b.pending, or)
	b.addFixedSlot(owner, Edge{To: or}, passes)
}

// setup returns the leaf that all runs of a candidate read.
func (b *builder) setup(id memo.CandidateID) NodeID {
	v, ok := b.setups[id]
	if !ok {
		v = b.addNode(Node{Kind: Setup, Cost: b.m.Candidate(id).Setup, Context: b.current.id, Candidate: id})
		b.setups[id] = v
	}
	return v
}

// addFixedSlot adds a slot that has one edge.
func (b *builder) addFixedSlot(owner NodeID, e Edge, passes uint8) {
	first := EdgeID(len(b.g.Edges))
	b.g.Edges = push(b.g.Edges, e)
	b.g.Slots = push(b.g.Slots, Slot{Owner: owner, First: first, End: first + 1, passes: passes})
}

// addSlot adds a slot with an edge for each offer that the current context can take.
func (b *builder) addSlot(owner NodeID, offers []offer, keep time.Duration, passes uint8) {
	r, first := &b.current, EdgeID(len(b.g.Edges))
	keep += r.span
	for i := range offers {
		o := &offers[i]
		if !b.canRead(o) {
			continue
		}
		to := b.run(o)
		if o.grows {
			to = b.keptFor(to, keep)
		}
		b.g.Edges = push(b.g.Edges, Edge{Cost: r.rate * o.cost, Latency: wait(&r.Context, o.latency), To: to})
	}
	b.g.Slots = push(b.g.Slots, Slot{Owner: owner, First: first, End: EdgeID(len(b.g.Edges)), passes: passes})
}

func (b *builder) canRead(o *offer) bool {
	r := &b.current
	if o.aligned && !r.Schedule.Aligned(b.m.Candidate(o.producer).Alignment) {
		return false
	}
	if r.Refresh && r.Kind == memo.KeptContext && b.needsRunOf(o.producer, r.Candidate) {
		return false
	}
	contested := b.shareable[o.group] == b.audience
	switch o.scope {
	case perAudience:
		return r.scheduled && (contested || !b.neverShared)
	case perContext:
		return !r.scheduled || !contested || !b.onlyShared
	}
	return true
}

// needsRunOf reports whether a candidate is the kept one, or plainly has to read
// it. Leaving these out of a view's own definition keeps the graph acyclic.
func (b *builder) needsRunOf(id, kept memo.CandidateID) bool {
	group, inputs := b.m.Candidate(kept).Group, b.m.Candidate(id).Inputs
	return id == kept || len(b.m.Members(group)) == 1 && slices.ContainsFunc(inputs, func(in memo.Input) bool { return in.Group == group })
}

// everyone is the stamp of a run that exists once.
const everyone = 1

// run returns the run of an offered candidate that the current context sees.
func (b *builder) run(o *offer) NodeID {
	stamp := int32(everyone)
	switch o.scope {
	case perContext:
		stamp = b.current.id + 1
	case perAudience:
		stamp = b.audience
	}
	if known := b.nodeOf[o.producer]; known.stamp == stamp {
		return known.node
	}
	context := b.current.id
	if o.scope != perContext {
		context = b.contextOf(o.producer)
	}
	v := b.addRun(context, o.producer)
	if context == b.current.id {
		b.local = append(b.local, v)
	} else {
		b.pending = append(b.pending, v)
	}
	b.nodeOf[o.producer] = stampedNode{v, stamp}
	return v
}

func (b *builder) contextOf(id memo.CandidateID) int32 {
	context, _ := b.m.ProducerContext(b.current.Context, id)
	if context.Kind != memo.IngestionContext {
		return b.addContext(context)
	}
	if _, ok := b.pipelines[context.Pipeline]; !ok {
		b.pipelines[context.Pipeline] = b.addContext(context)
	}
	return b.pipelines[context.Pipeline]
}

func (b *builder) addRun(context int32, id memo.CandidateID) NodeID {
	c, where := b.m.Candidate(id), &b.g.Contexts[context]
	constrained := !c.Readers.IsZero()
	n := Node{
		Cost: where.Rate() * c.Cost, Latency: wait(where, c.Latency), Context: context, Candidate: id,
		Approximate: len(c.Guarantees) > 0, Constrained: constrained, Guarded: constrained || b.required[id],
	}
	if c.Placement.Materialization == memo.Kept {
		// It has only this run, which can therefore pay for the set-up itself.
		n.Held = c.Storage.Bytes
		n.Cost += n.Held*c.Storage.Price + c.Setup
	}
	return b.addNode(n)
}
