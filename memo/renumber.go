package memo

// renumbering leads from a builder's IDs and keys to those of a memo in which
// groups were merged. It is empty if none were.
type renumbering struct {
	groups     []GroupID
	candidates []CandidateID
	// formerKeys holds the keys that gave way to a lesser one.
	formerKeys map[string]GroupID
}

// GroupOf returns the memo's ID for one that its builder returned. The two
// differ only after [Builder.Merge], and an unknown ID then gives -1.
func (m *Memo) GroupOf(built GroupID) GroupID { return renumbered(m.merged.groups, built) }

// CandidateOf is [Memo.GroupOf] for candidates. For a dropped duplicate it
// returns the candidate that stayed.
func (m *Memo) CandidateOf(built CandidateID) CandidateID {
	return renumbered(m.merged.candidates, built)
}

func renumbered[ID ~int32](ids []ID, built ID) ID {
	switch {
	case ids == nil:
		return built
	case built < 0 || int(built) >= len(ids):
		return -1
	}
	return ids[built]
}

// compact gives m the groups and candidates that are left after merging,
// numbered in the order in which each first appeared.
func (b *Builder) compact(m *Memo) {
	b.compactGroups(m)
	m.members = make([][]CandidateID, len(m.groups))
	m.candidates = nil
	m.merged.candidates = make([]CandidateID, len(b.candidates))
	for built := range CandidateID(len(b.candidates)) {
		if first, dropped := b.congruence.replacedBy[built]; dropped {
			m.merged.candidates[built] = m.merged.candidates[first]
			continue
		}
		c := b.candidates[built].copy()
		c.Group = m.GroupOf(c.Group)
		for i := range c.Inputs {
			c.Inputs[i].Group = m.GroupOf(c.Inputs[i].Group)
		}
		m.merged.candidates[built] = m.appendCandidate(c)
	}
	m.queries = clone(b.queries)
	for q := range m.queries {
		m.queries[q].Root = m.GroupOf(m.queries[q].Root)
	}
}

func (b *Builder) compactGroups(m *Memo) {
	m.groups = nil
	m.merged.groups = make([]GroupID, len(b.groups))
	m.merged.formerKeys = map[string]GroupID{}
	byRoot := map[GroupID]GroupID{}
	for built, g := range b.groups {
		root := b.Find(GroupID(built))
		id, seen := byRoot[root]
		switch {
		case !seen:
			id = GroupID(len(m.groups))
			byRoot[root] = id
			m.groups = append(m.groups, g)
		case g.Key < m.groups[id].Key:
			m.merged.formerKeys[m.groups[id].Key] = id
			m.groups[id] = g
		default:
			m.merged.formerKeys[g.Key] = id
		}
		m.merged.groups[built] = id
	}
}

// appendCandidate adds to a memo that is being frozen.
func (m *Memo) appendCandidate(c *Candidate) CandidateID {
	id := CandidateID(len(m.candidates))
	m.candidates = append(m.candidates, c)
	m.members[c.Group] = append(m.members[c.Group], id)
	return id
}
