package memo

import (
	"fmt"
	"strconv"
)

// GroupID numbers the groups of a memo from 0.
type GroupID int32

// Group is one logical result. Configuration, placement and accuracy are no
// part of it.
type Group struct {
	// Key is the group's identity: equal results must have equal keys.
	Key string
	// Kind classifies the group for reports, as in "state".
	Kind string
	// Name describes the group to a person. It defaults to Key.
	Name string
}

// Memo is a frozen, valid problem. The values that its methods point to are
// its own and must not be changed. An ID must come from the same memo.
type Memo struct {
	groups     []Group
	members    [][]CandidateID
	candidates []*Candidate
	queries    []Query
	budget     float64

	// origins holds the origin of each copy made to pass tags on. The copies are
	// the last candidates.
	origins []CandidateID
	pinned  []CandidateID // in the order of their keys
	merged  renumbering
	keys    *keyIndex
}

// NumGroups returns the number of groups.
func (m *Memo) NumGroups() int { return len(m.groups) }

// NumCandidates returns the number of candidates.
func (m *Memo) NumCandidates() int { return len(m.candidates) }

func (m *Memo) hasCandidate(id CandidateID) bool { return id >= 0 && int(id) < len(m.candidates) }

// NumQueries returns the number of queries.
func (m *Memo) NumQueries() int { return len(m.queries) }

// Group returns a group.
func (m *Memo) Group(id GroupID) *Group { return &m.groups[id] }

// Members returns the candidates of a group, in the order they were added.
func (m *Memo) Members(id GroupID) []CandidateID { return m.members[id] }

// Candidate returns a candidate.
func (m *Memo) Candidate(id CandidateID) *Candidate { return m.candidates[id] }

// Query returns a query.
func (m *Memo) Query(id QueryID) *Query { return &m.queries[id] }

// MaxHeldBytes returns the cap on the bytes that a plan keeps, or +Inf.
func (m *Memo) MaxHeldBytes() float64 { return m.budget }

// CheckRedundancy reports two groups that hold the same operator over the same
// input groups, and so compute one result under two keys. It is a check for a
// front end's tests, and needs each Op to name all of its arguments.
//
// The other two conditions hold by construction: a [Builder] stores equal
// candidates once, and an [Input] can name nothing but a group.
func (m *Memo) CheckRedundancy() error {
	seen := make(map[string]GroupID, len(m.candidates))
	for _, c := range m.candidates {
		key := strconv.AppendQuote(nil, c.Op)
		for _, in := range c.Inputs {
			key = strconv.AppendInt(append(key, ' '), int64(in.Group), 10)
		}
		if first, ok := seen[string(key)]; ok && first != c.Group {
			return fmt.Errorf("groups %q and %q compute one result: both apply %q to the same inputs",
				m.groups[first].Name, m.groups[c.Group].Name, c.Op)
		}
		seen[string(key)] = c.Group
	}
	return nil
}
