package memo

import (
	"fmt"
	"slices"
	"strings"
)

// Pinned returns the pinned candidates, in the order of their keys.
func (m *Memo) Pinned() []CandidateID { return m.pinned }

// collectPins lists and checks the pins of a memo that is being made.
func (m *Memo) collectPins() error {
	m.pinned = nil
	keys := map[CandidateID]string{}
	for id := range CandidateID(len(m.candidates)) {
		switch c := m.candidates[id]; {
		case !c.Pinned:
		case c.Readers.AdmitsNone():
			return m.pinnedAndForbidden(id)
		default:
			m.pinned = append(m.pinned, id)
			keys[id] = m.Key(id)
		}
	}
	slices.SortFunc(m.pinned, func(a, b CandidateID) int { return strings.Compare(keys[a], keys[b]) })
	return m.checkPinsNeedNoReaders()
}

func (m *Memo) pinnedAndForbidden(id CandidateID) error {
	return fmt.Errorf("candidate %q is both pinned and forbidden", m.Key(id))
}

// checkPinsNeedNoReaders refuses a pin that says a run exists without readers
// where Readers.AtLeast says that it may not.
func (m *Memo) checkPinsNeedNoReaders() error {
	seen := make([]bool, len(m.groups))
	for _, pin := range m.pinned {
		if m.candidates[pin].Placement.Materialization != Kept {
			continue
		}
		for under := []CandidateID{pin}; len(under) > 0; under = under[1:] {
			c := m.candidates[under[0]]
			if c.Readers.AtLeast > 1 {
				return fmt.Errorf("candidate %q is pinned, so it runs with no reader, but %q at or under it needs %d readers",
					m.Key(pin), m.Key(under[0]), c.Readers.AtLeast)
			}
			for i := range c.Inputs {
				if g := c.Inputs[i].Group; !seen[g] {
					seen[g] = true
					under = append(under, m.members[g]...)
				}
			}
		}
	}
	return nil
}
