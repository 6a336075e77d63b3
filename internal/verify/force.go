package verify

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

// avoidance is how much dearer than the dearest candidate it is to pass a rule by.
const avoidance = 1e6

// Plan returns the cheapest plan or, if a rule is named, one that uses the rule
// wherever it can.
func Plan(ctx context.Context, p *promql.Problem, rule promql.Rule, opts selection.Options) (plan memo.Plan, err error) {
	m := p.Memo
	if rule != "" {
		if m, err = favour(p, rule); err != nil {
			return memo.Plan{}, err
		}
	}
	result, err := selection.Select(ctx, m, opts)
	return result.Plan, err
}

// favour returns the problem's memo, repriced so that a cheap plan uses a rule
// wherever the queries' requirements allow. IDs stay the same, so such a plan is
// valid for the problem too. Unlike a list of required candidates, a price
// cannot make a workload infeasible.
func favour(p *promql.Problem, rule promql.Rule) (*memo.Memo, error) {
	m := p.Memo
	leads, offered := leadsTo(p, rule)
	dearest := 0.0
	for id := range memo.CandidateID(m.NumCandidates()) {
		dearest = max(dearest, m.Candidate(id).Cost)
	}
	var b memo.Builder
	for g := range memo.GroupID(m.NumGroups()) {
		b.Group(*m.Group(g))
	}
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := *m.Candidate(id)
		if offered[c.Group] && !leads[id] {
			c.Cost += avoidance * max(dearest, 1)
		}
		b.Add(c)
	}
	for q := range memo.QueryID(m.NumQueries()) {
		b.AddQuery(*m.Query(q))
	}
	if limit := m.MaxHeldBytes(); !math.IsInf(limit, 1) {
		b.LimitHeldBytes(limit)
	}
	return b.Freeze()
}

// leadsTo marks the candidates that are a rule's or can read one that is, and
// the groups that have such a candidate.
func leadsTo(p *promql.Problem, rule promql.Rule) (candidates, groups []bool) {
	m := p.Memo
	candidates, groups = make([]bool, m.NumCandidates()), make([]bool, m.NumGroups())
	for changed := true; changed; {
		changed = false
		for id := range memo.CandidateID(m.NumCandidates()) {
			c := m.Candidate(id)
			if !candidates[id] && (p.Payload(id).Rule == rule || slices.ContainsFunc(c.Inputs, func(in memo.Input) bool { return groups[in.Group] })) {
				candidates[id], groups[c.Group], changed = true, true, true
			}
		}
	}
	return candidates, groups
}
