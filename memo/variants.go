package memo

import (
	"fmt"
	"math"
	"slices"
)

// These methods return a memo that differs from m in one way. It has the same
// IDs and keys, and shares nearly all of m's memory.

// WithMaxHeldBytes returns m with another cap on the bytes that a plan keeps.
// +Inf is no cap.
func (m *Memo) WithMaxHeldBytes(limit float64) (*Memo, error) {
	if err := checkBudget(limit); err != nil && !math.IsInf(limit, 1) {
		return nil, err
	}
	variant := *m
	variant.budget = limit
	return &variant, nil
}

// WithSetupPaid returns m with no set-up cost on some candidates, such as those
// of the plan that runs today.
func (m *Memo) WithSetupPaid(ids ...CandidateID) (*Memo, error) {
	return m.withChanged(ids, func(c *Candidate) { c.Setup = 0 })
}

// WithPinned returns m with some candidates that every plan must have.
func (m *Memo) WithPinned(ids ...CandidateID) (*Memo, error) {
	variant, err := m.withChanged(ids, func(c *Candidate) { c.Pinned = true })
	if err == nil {
		err = variant.collectPins()
	}
	if err != nil {
		return nil, err
	}
	return variant, nil
}

// WithForbidden returns m with some candidates that no plan may use, nor any
// copy of which they are the [Memo.Origin].
func (m *Memo) WithForbidden(ids ...CandidateID) (*Memo, error) {
	forbidden := slices.Sorted(slices.Values(ids))
	firstCopy := len(m.candidates) - len(m.origins)
	all := slices.Clip(ids)
	for i, origin := range m.origins {
		if _, ok := slices.BinarySearch(forbidden, origin); ok {
			all = append(all, CandidateID(firstCopy+i))
		}
	}
	for _, id := range m.pinned {
		if slices.Contains(all, id) {
			return nil, m.pinnedAndForbidden(id)
		}
	}
	return m.withChanged(all, func(c *Candidate) { c.Readers = Readers{Only: []QueryID{}} })
}

func (m *Memo) withChanged(ids []CandidateID, change func(*Candidate)) (*Memo, error) {
	variant := *m
	variant.candidates = slices.Clone(m.candidates)
	for _, id := range ids {
		if !m.hasCandidate(id) {
			return nil, fmt.Errorf("unknown candidate %d: the memo has %d", id, len(m.candidates))
		}
		c := *m.candidates[id]
		change(&c)
		variant.candidates[id] = &c
	}
	return &variant, nil
}
