package explainio

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// neighbourhood cuts a problem down to what is linked to one query, and returns
// the query's new ID. The rest is independent and cannot change the query's
// plan, so it need not be solved again for each alternative.
func neighbourhood(whole *pipeline.Problem, query memo.QueryID) (*pipeline.Problem, memo.QueryID, error) {
	m := whole.Memo
	if !math.IsInf(m.MaxHeldBytes(), 1) {
		return whole, query, nil // A budget links everything.
	}
	if len(m.Pinned()) > 0 {
		return whole, query, nil // A rebuilt memo would not know the copies of a pin.
	}
	linked := linkedGroups(m, m.Query(query).Root)
	if !slices.Contains(linked, false) {
		return whole, query, nil
	}
	var b memo.Builder
	groups := make([]memo.GroupID, m.NumGroups())
	for id := range groups {
		if linked[id] {
			groups[id] = b.Group(*m.Group(memo.GroupID(id)))
		}
	}
	part := &pipeline.Problem{}
	if whole.Baseline != nil {
		part.Baseline = &promql.Baseline{}
	}
	queries := make([]memo.QueryID, m.NumQueries())
	for id := range queries {
		q := *m.Query(memo.QueryID(id))
		if !linked[q.Root] {
			continue
		}
		q.Root = groups[q.Root]
		queries[id] = b.AddQuery(q)
		if whole.Queries != nil {
			part.Queries = append(part.Queries, whole.Queries[id])
		}
		if whole.Baseline != nil {
			part.Baseline.Queries = append(part.Baseline.Queries, whole.Baseline.Queries[id])
		}
	}
	for id := range memo.CandidateID(m.NumCandidates()) {
		if c := m.Candidate(id); linked[c.Group] {
			b.Add(renumbered(*c, groups, queries))
		}
	}
	var err error
	part.Memo, err = b.Freeze()
	return part, queries[query], err
}

// linkedGroups marks the groups that inputs and reader constraints connect to
// start, in either direction.
func linkedGroups(m *memo.Memo, start memo.GroupID) []bool {
	next := make([][]memo.GroupID, m.NumGroups())
	link := func(a, b memo.GroupID) { next[a], next[b] = append(next[a], b), append(next[b], a) }
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := m.Candidate(id)
		for i := range c.Inputs {
			link(c.Group, c.Inputs[i].Group)
		}
		for _, q := range c.Readers.Only {
			link(c.Group, m.Query(q).Root)
		}
		for _, pair := range c.Readers.NotBoth {
			link(c.Group, m.Query(pair[0]).Root)
			link(c.Group, m.Query(pair[1]).Root)
		}
	}
	linked := make([]bool, m.NumGroups())
	for queue := []memo.GroupID{start}; len(queue) > 0; queue = queue[1:] {
		if g := queue[0]; !linked[g] {
			linked[g], queue = true, append(queue, next[g]...)
		}
	}
	return linked
}

func renumbered(c memo.Candidate, groups []memo.GroupID, queries []memo.QueryID) memo.Candidate {
	c.Group, c.Inputs = groups[c.Group], slices.Clone(c.Inputs)
	for i := range c.Inputs {
		c.Inputs[i].Group = groups[c.Inputs[i].Group]
	}
	readers := memo.Readers{AtLeast: c.Readers.AtLeast}
	if c.Readers.AdmitsNone() {
		readers.Only = []memo.QueryID{}
	}
	for _, q := range c.Readers.Only {
		readers.Only = append(readers.Only, queries[q])
	}
	for _, pair := range c.Readers.NotBoth {
		readers.NotBoth = append(readers.NotBoth, [2]memo.QueryID{queries[pair[0]], queries[pair[1]]})
	}
	c.Readers = readers
	return c
}
