// Package dominance finds the candidates that an optimal plan can do without.
package dominance

import (
	"slices"

	"github.com/planselect/planselect/memo"
)

// Facts are the features of a whole memo that limit dominance.
type Facts struct {
	m *memo.Memo
	// minimumReaders: merging two runs can take a reader from a third.
	minimumReaders bool
	// perQuery: two runs may exist so that two queries can differ under them.
	perQuery bool
	// loops: even a lone query can gain from a shared run.
	loops bool
	// overridden marks groups where a better property can make an edge dearer.
	overridden []bool
	// hasShared marks the groups that have a shared candidate.
	hasShared []bool
	// shapes holds a hash of what rival candidates have in common.
	shapes []uint32
}

// Survey gathers the facts of a memo, in one pass over it.
func Survey(m *memo.Memo) *Facts {
	f := &Facts{
		m: m, overridden: make([]bool, m.NumGroups()), hasShared: make([]bool, m.NumGroups()),
		shapes: make([]uint32, m.NumCandidates()),
	}
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := m.Candidate(id)
		if !c.Readers.AdmitsNone() {
			f.minimumReaders = f.minimumReaders || c.Readers.AtLeast > 1
			f.perQuery = f.perQuery || len(c.Guarantees) > 0 || !c.Readers.IsZero()
		}
		if c.Placement.Materialization == memo.Shared {
			f.hasShared[c.Group] = true
		}
		const prime = 16777619 // of the FNV hash
		shape := uint32(c.Placement.Timing)<<2 | uint32(c.Placement.Materialization)
		for i := range c.Inputs {
			in := &c.Inputs[i]
			shape = shape*prime + uint32(in.Group) + 1
			f.loops = f.loops || in.Times > 0
			if len(in.Overrides) > 0 {
				f.overridden[in.Group] = true
			}
		}
		f.shapes[id] = shape
	}
	for q := range memo.QueryID(m.NumQueries()) {
		_, bounded := m.Query(q).LatencyBound()
		f.perQuery = f.perQuery || bounded
	}
	return f
}

// Dominated reports, for each candidate, whether another one can take its
// place in every plan at no more cost. Some optimal plan uses none of them. Of
// two equally good candidates, the first by key stays.
func (f *Facts) Dominated() []bool {
	dominated := make([]bool, f.m.NumCandidates())
	if f.minimumReaders {
		return dominated
	}
	// Each entry is a shape and then a position, so that sorting brings rivals together.
	var byShape []uint64
	var rivals []memo.CandidateID
	for g := range memo.GroupID(f.m.NumGroups()) {
		members := f.m.SortedMembers(g)
		byShape = byShape[:0]
		for i, id := range members {
			byShape = append(byShape, uint64(f.shapes[id])<<32|uint64(i))
		}
		slices.Sort(byShape)
		for i, entry := range byShape {
			rivals = append(rivals, members[uint32(entry)])
			if i+1 == len(byShape) || byShape[i+1]>>32 != entry>>32 {
				f.markDominated(rivals, dominated)
				rivals = rivals[:0]
			}
		}
	}
	return dominated
}

// maxFront keeps the comparisons linear in a group of many incomparable rivals.
const maxFront = 64

// markDominated compares each rival with the Pareto front of those before it,
// which it keeps at the start of the list.
func (f *Facts) markDominated(rivals []memo.CandidateID, dominated []bool) {
	front := rivals[:1]
	for _, id := range rivals[1:] {
		if slices.ContainsFunc(front, func(better memo.CandidateID) bool { return f.dominates(better, id) }) {
			dominated[id] = true
			continue
		}
		for _, worse := range front {
			dominated[worse] = f.dominates(id, worse)
		}
		front = slices.DeleteFunc(front, func(other memo.CandidateID) bool { return dominated[other] })
		if len(front) < maxFront {
			front = append(front, id)
		}
	}
}

func (f *Facts) dominates(better, worse memo.CandidateID) bool {
	a, b := f.m.Candidate(better), f.m.Candidate(worse)
	switch {
	case a.Placement != b.Placement || b.Pinned:
		return false
	case f.perQuery && a.Placement != memo.Placement{} && len(a.Inputs) > 0:
		return false
	case f.overridden[a.Group] && !sameProperties(a, b):
		return false
	}
	return noWorse(a, b) && a.Properties.Satisfies(memo.Requirement{AtLeast: b.Properties.Numbers, Tags: b.Properties.Tags})
}

// noWorse compares everything but placement and properties.
func noWorse(a, b *memo.Candidate) bool {
	return a.Cost <= b.Cost && a.Setup <= b.Setup && a.Latency <= b.Latency && a.Bytes <= b.Bytes &&
		storesNoMore(a.Storage, b.Storage) &&
		(a.Alignment == 0 || b.Alignment != 0 && b.Alignment%a.Alignment == 0) &&
		(len(a.Guarantees) == 0 || slices.Equal(a.Guarantees, b.Guarantees)) &&
		a.Readers.IsZero() && sameInputs(a.Inputs, b.Inputs)
}

func storesNoMore(a, b memo.Storage) bool {
	return a.Bytes <= b.Bytes && a.BytesPerSecond <= b.BytesPerSecond && a.Price <= b.Price && a.Refresh == b.Refresh
}

func sameProperties(a, b *memo.Candidate) bool {
	return slices.Equal(a.Properties.Numbers, b.Properties.Numbers) && slices.Equal(a.Properties.Tags, b.Properties.Tags)
}

func sameInputs(a, b []memo.Input) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if !sameInput(&a[i], &b[i]) {
			return false
		}
	}
	return true
}

// sameInput is false for loops. A candidate may run inside another's loop but not
// inside its own, so it cannot always take that other's place.
func sameInput(a, b *memo.Input) bool {
	sameOverride := func(a, b memo.EdgeOverride) bool { return a.Price == b.Price && sameRequirement(a.When, b.When) }
	return a.Group == b.Group && a.Keep == b.Keep && a.Edge == b.Edge && a.Times == 0 && b.Times == 0 &&
		sameRequirement(a.Require, b.Require) && slices.Equal(a.Passes, b.Passes) &&
		slices.EqualFunc(a.Overrides, b.Overrides, sameOverride)
}

func sameRequirement(a, b memo.Requirement) bool {
	return slices.Equal(a.AtLeast, b.AtLeast) && slices.Equal(a.Tags, b.Tags)
}
