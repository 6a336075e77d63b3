package memotest

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/planselect/planselect/memo"
)

// Shuffled returns m built again, with its groups and candidates added in a
// random order. edit, if not nil, may change each candidate or leave it out.
func Shuffled(m *memo.Memo, seed uint64, edit func(*memo.Candidate) bool) (*memo.Memo, error) {
	r := rand.New(rand.NewPCG(seed, 7))
	var b memo.Builder
	groups := make([]memo.GroupID, m.NumGroups())
	for _, g := range r.Perm(m.NumGroups()) {
		groups[g] = b.Group(*m.Group(memo.GroupID(g)))
	}
	for _, i := range r.Perm(m.NumCandidates()) {
		id := memo.CandidateID(i)
		c := *m.Candidate(id)
		c.Group, c.Inputs = groups[c.Group], slices.Clone(c.Inputs)
		for i := range c.Inputs {
			c.Inputs[i].Group = groups[c.Inputs[i].Group]
		}
		if m.Origin(id) == id && (edit == nil || edit(&c)) {
			b.Add(c)
		}
	}
	for id := range memo.QueryID(m.NumQueries()) {
		q := *m.Query(id)
		q.Root = groups[q.Root]
		b.AddQuery(q)
	}
	if limit := m.MaxHeldBytes(); !math.IsInf(limit, 1) {
		b.LimitHeldBytes(limit)
	}
	return b.Freeze()
}
