package pipeline

import (
	"fmt"
	"strings"

	"github.com/planselect/planselect/memo"
)

// Restrict makes every plan have the pinned candidates, and none have the
// forbidden ones. Each is named by its key, or, if it is kept, by the key of its
// group or the name of its view. A group may name several, but only to forbid them.
func (p *Problem) Restrict(pin, forbid []string) error {
	if len(pin)+len(forbid) == 0 {
		return nil
	}
	var pinned, forbidden []memo.CandidateID
	for _, name := range pin {
		ids, err := candidatesNamed(p.Memo, name)
		if err != nil {
			return fmt.Errorf("--pin: %w", err)
		}
		if len(ids) > 1 {
			return fmt.Errorf("--pin: %q can be kept in %d ways, so give the key of one:%s", name, len(ids), listKeys(p.Memo, ids))
		}
		pinned = append(pinned, ids[0])
	}
	for _, name := range forbid {
		ids, err := candidatesNamed(p.Memo, name)
		if err != nil {
			return fmt.Errorf("--forbid: %w", err)
		}
		forbidden = append(forbidden, ids...)
	}
	m, err := p.Memo.WithForbidden(forbidden...)
	if err != nil {
		return err
	}
	if m, err = m.WithPinned(pinned...); err != nil {
		return err
	}
	p.Memo = m
	return nil
}

// candidatesNamed returns at least one candidate, or an error.
func candidatesNamed(m *memo.Memo, name string) ([]memo.CandidateID, error) {
	if id, ok := m.FindCandidate(name); ok {
		return []memo.CandidateID{id}, nil
	}
	group, ok := m.FindGroup("view " + name)
	if !ok {
		group, ok = m.FindGroup(name)
	}
	if !ok {
		return nil, fmt.Errorf("the memo has no candidate, view or group %q; plan --format json gives the key of each run", name)
	}
	var kept []memo.CandidateID
	for _, id := range m.SortedMembers(group) {
		if m.Candidate(id).Placement.Materialization == memo.Kept {
			kept = append(kept, id)
		}
	}
	if kept == nil {
		return nil, fmt.Errorf("no candidate of the group %q is kept, so give the key of one:%s", name, listKeys(m, m.SortedMembers(group)))
	}
	return kept, nil
}

// listKeys gives the first few keys, each on a line of its own.
func listKeys(m *memo.Memo, ids []memo.CandidateID) string {
	const most = 10
	var list strings.Builder
	for _, id := range ids[:min(len(ids), most)] {
		fmt.Fprintf(&list, "\n  %s", m.Key(id))
	}
	if len(ids) > most {
		fmt.Fprintf(&list, "\n  and %d more", len(ids)-most)
	}
	return list.String()
}
