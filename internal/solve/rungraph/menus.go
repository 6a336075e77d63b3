package rungraph

import (
	"slices"
	"time"

	"github.com/planselect/planselect/memo"
)

// offer is an admissible edge between candidates, priced per execution. It holds
// what each context asks about the producer, so that few need to look it up.
type offer struct {
	cost     float64
	latency  time.Duration
	producer memo.CandidateID
	group    memo.GroupID
	scope    scope
	// aligned is set if the producer has an alignment, and grows if its size
	// depends on the keep.
	aligned, grows bool
}

// scope says who reads one and the same run of a candidate.
type scope uint8

const (
	perContext scope = iota
	perAudience
	global
)

func scopeOf(p memo.Placement) scope {
	switch {
	case p.Timing == memo.IngestionTime || p.Materialization == memo.Kept:
		return global
	case p.Materialization == memo.Shared:
		return perAudience
	}
	return perContext
}

// menu is the producers that inputs of one kind admit.
type menu struct {
	offers []offer
	// input is the first input of the kind, and placement that of its candidate.
	input     *memo.Input
	placement memo.Placement
	// plain is set if the input asks for nothing and is free to read, as most are.
	plain bool
	// uniform is set if the inputs may read through an OR node.
	uniform bool
	// Readers meet within one context, within one audience, or among all contexts
	// that are in none.
	inContext, inAudience, unscheduled meeting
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
	suits := func(producer memo.CandidateID, p memo.Placement) bool {
		return producer != id && timingSuits(c.Placement, p)
	}
	m := &menu{offers: b.offersTo(in, suits), input: in, placement: c.Placement, plain: isPlain(in)}
	if reusable {
		differs := func(o offer) bool { return o.cost != m.offers[0].cost || o.latency != m.offers[0].latency }
		m.uniform = b.indifferent != nil && b.indifferent[in.Group] && in.Keep == 0 && !slices.ContainsFunc(m.offers, differs)
		b.menus[in.Group] = append(known, m)
	}
	return m
}

func (m *menu) serves(c *memo.Candidate, in *memo.Input) bool {
	if c.Placement.Timing != m.placement.Timing || c.Placement.Pipeline != m.placement.Pipeline {
		return false
	}
	if m.plain {
		return isPlain(in)
	}
	first := m.input
	return (in.Keep > 0) == (first.Keep > 0) && in.Edge == first.Edge &&
		slices.Equal(in.Require.Tags, first.Require.Tags) && slices.Equal(in.Require.AtLeast, first.Require.AtLeast)
}

func isPlain(in *memo.Input) bool {
	return in.Keep == 0 && len(in.Require.Tags) == 0 && len(in.Require.AtLeast) == 0 && in.Edge == memo.EdgePrice{}
}

// timingSuits leaves it to the reading context whether it can read a shared run.
func timingSuits(consumer, producer memo.Placement) bool {
	if producer.Timing == memo.QueryTime {
		return consumer.Timing == memo.QueryTime
	}
	return producer.Materialization == memo.Kept || consumer.Timing == memo.IngestionTime && consumer.Pipeline == producer.Pipeline
}

func (b *builder) answersTo(q *memo.Query) []offer {
	atQueryTime := func(_ memo.CandidateID, p memo.Placement) bool { return p.Timing == memo.QueryTime }
	return b.offersTo(&memo.Input{Group: q.Root, Require: q.Require}, atQueryTime)
}

// offersTo lists an input's producers in the order of their keys.
func (b *builder) offersTo(in *memo.Input, suits func(memo.CandidateID, memo.Placement) bool) []offer {
	offers := b.scratch[:0]
	for _, id := range b.m.SortedMembers(in.Group) {
		p := b.m.Candidate(id)
		if b.dominated[id] || !suits(id, p.Placement) || !in.Accepts(p) {
			continue
		}
		o := offer{producer: id, group: in.Group, scope: scopeOf(p.Placement), aligned: p.Alignment > 0, grows: p.Storage.BytesPerSecond > 0}
		o.cost, o.latency = in.Read(p)
		offers = append(offers, o)
	}
	b.scratch = offers
	return slices.Clone(offers)
}
