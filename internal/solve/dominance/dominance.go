// Package dominance finds the candidates that an optimal plan can do without.
package dominance

import (
	"slices"

	"github.com/planselect/planselect/memo"
)

// Dominated reports, for each candidate, whether another one can take its
// place in every plan at no more cost. Some optimal plan uses none of them.
func Dominated(m *memo.Memo) []bool {
	dominated := make([]bool, m.NumCandidates())
	facts := survey(m)
	if facts.minimumReaders {
		return dominated
	}
	for g := range memo.GroupID(m.NumGroups()) {
		for _, rivals := range sameShape(m, g) {
			var front []memo.CandidateID
			for _, id := range rivals {
				beats := func(a, b memo.CandidateID) bool { return facts.dominates(m.Candidate(a), m.Candidate(b)) }
				if slices.ContainsFunc(front, func(f memo.CandidateID) bool { return beats(f, id) }) {
					dominated[id] = true
					continue
				}
				for _, f := range front {
					dominated[f] = beats(id, f)
				}
				front = slices.DeleteFunc(front, func(f memo.CandidateID) bool { return dominated[f] })
				if len(front) < maxFront {
					front = append(front, id)
				}
			}
		}
	}
	return dominated
}

// maxFront keeps the comparisons linear in a group of many incomparable rivals.
const maxFront = 64

// sameShape buckets a group's candidates by what dominance needs to be equal.
func sameShape(m *memo.Memo, g memo.GroupID) [][]memo.CandidateID {
	if len(m.Members(g)) < 2 {
		return nil
	}
	type shape struct {
		placement memo.Placement
		inputs    uint64
	}
	index := map[shape]int{}
	var buckets [][]memo.CandidateID
	for _, id := range m.Members(g) {
		c := m.Candidate(id)
		key := shape{placement: c.Placement}
		for i := range c.Inputs {
			key.inputs = key.inputs*memo.MaxCandidates + uint64(c.Inputs[i].Group) + 1
		}
		if _, ok := index[key]; !ok {
			index[key], buckets = len(buckets), append(buckets, nil)
		}
		buckets[index[key]] = append(buckets[index[key]], id)
	}
	return buckets
}

// facts are the features of a whole memo that limit dominance.
type facts struct {
	// minimumReaders: merging two runs can take a reader from a third.
	minimumReaders bool
	// perQuery: two runs may exist so that two queries can differ under them.
	perQuery bool
	// overridden marks groups where a better property can make an edge dearer.
	overridden []bool
}

func survey(m *memo.Memo) facts {
	f := facts{overridden: make([]bool, m.NumGroups())}
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := m.Candidate(id)
		f.minimumReaders = f.minimumReaders || c.Readers.AtLeast > 1
		f.perQuery = f.perQuery || len(c.Guarantees) > 0 || !c.Readers.IsZero()
		for i := range c.Inputs {
			if len(c.Inputs[i].Overrides) > 0 {
				f.overridden[c.Inputs[i].Group] = true
			}
		}
	}
	for q := range memo.QueryID(m.NumQueries()) {
		f.perQuery = f.perQuery || m.Query(q).MaxLatency > 0
	}
	return f
}

func (f facts) dominates(a, b *memo.Candidate) bool {
	switch {
	case f.perQuery && a.Placement != memo.Placement{} && len(a.Inputs) > 0:
		return false
	case f.overridden[a.Group] && !sameProperties(a, b):
		return false
	}
	return noWorse(a, b) && a.Properties.Satisfies(memo.Requirement{AtLeast: b.Properties.Numbers, Tags: b.Properties.Tags})
}

// noWorse compares everything but placement and properties.
func noWorse(a, b *memo.Candidate) bool {
	return a.Cost <= b.Cost && a.Latency <= b.Latency && a.Bytes <= b.Bytes &&
		a.Storage.BytesPerSecond <= b.Storage.BytesPerSecond && a.Storage.Price <= b.Storage.Price &&
		(a.Alignment == 0 || b.Alignment != 0 && b.Alignment%a.Alignment == 0) &&
		(len(a.Guarantees) == 0 || slices.Equal(a.Guarantees, b.Guarantees)) &&
		a.Readers.IsZero() && slices.EqualFunc(a.Inputs, b.Inputs, sameInput)
}

func sameProperties(a, b *memo.Candidate) bool {
	return slices.Equal(a.Properties.Numbers, b.Properties.Numbers) && slices.Equal(a.Properties.Tags, b.Properties.Tags)
}

func sameInput(a, b memo.Input) bool {
	return a.Group == b.Group && a.Keep == b.Keep && a.Edge == b.Edge && sameRequirement(a.Require, b.Require) &&
		slices.Equal(a.Passes, b.Passes) && slices.EqualFunc(a.Overrides, b.Overrides, func(a, b memo.EdgeOverride) bool {
		return a.Price == b.Price && sameRequirement(a.When, b.When)
	})
}

func sameRequirement(a, b memo.Requirement) bool {
	return slices.Equal(a.AtLeast, b.AtLeast) && slices.Equal(a.Tags, b.Tags)
}
