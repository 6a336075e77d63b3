package memo

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A key is a list of fields. Each after the first two starts with a word that
// says what it is, and a field's own bars are escaped, so that two identities
// never have one key. Stored plans hold keys, so their spelling must not change.
const (
	keySeparator = " | "
	inputField   = "from "
)

var (
	escapeField   = strings.NewReplacer(`\`, `\\`, `|`, `\!`)
	unescapeField = strings.NewReplacer(`\\`, `\`, `\!`, `|`)
)

// Key spells out a candidate's identity, as in
//
//	total | sum price | from orders | needs sorted | shared
//
// It has no ID and no figure in it, so it names the same candidate in a memo
// that is built in another order or from new statistics.
func (m *Memo) Key(id CandidateID) string {
	c := m.candidates[id]
	key := append(make([]byte, 0, 128), escapeField.Replace(m.groups[c.Group].Key)...)
	field := func(word, value string) {
		key = append(key, keySeparator...)
		key = append(key, word...)
		key = append(key, escapeField.Replace(value)...)
	}
	properties := func(numberWord string, numbers []Number, tagWord string, tags []string) {
		for _, n := range numbers {
			field(numberWord, n.Name+"="+strconv.FormatFloat(n.Value, 'g', -1, 64))
		}
		for _, tag := range tags {
			field(tagWord, tag)
		}
	}
	field("", c.Op)
	for i := range c.Inputs {
		in := &c.Inputs[i]
		field(inputField, m.groups[in.Group].Key)
		if in.Keep > 0 {
			field("keep ", in.Keep.String())
		}
		properties("at least ", in.Require.AtLeast, "needs ", in.Require.Tags)
	}
	properties("with ", c.Properties.Numbers, "is ", c.Properties.Tags)
	if c.Placement.Timing == IngestionTime {
		field("pipeline ", c.Placement.Pipeline)
	}
	if c.Placement.Materialization != Unmaterialized {
		field(c.Placement.Materialization.String(), "")
	}
	if c.Storage.Refresh > 0 {
		field("every ", c.Storage.Refresh.String())
	}
	return string(key)
}

// keyIndex is filled on first use, as most memos are solved once and dropped.
type keyIndex struct {
	groupsOnce sync.Once
	groups     map[string]GroupID

	orderOnce sync.Once
	ordered   [][]CandidateID
}

// FindGroup returns the group that has a key, or had it before a merge.
func (m *Memo) FindGroup(key string) (GroupID, bool) {
	m.keys.groupsOnce.Do(func() {
		m.keys.groups = make(map[string]GroupID, len(m.groups))
		for id := range m.groups {
			m.keys.groups[m.groups[id].Key] = GroupID(id)
		}
	})
	if id, ok := m.keys.groups[key]; ok {
		return id, true
	}
	if id, ok := m.merged.formerKeys[key]; ok {
		return id, true
	}
	return -1, false
}

// FindCandidate returns the candidate that has a [Memo.Key]. The key may name
// groups by keys that they had before a merge.
func (m *Memo) FindCandidate(key string) (CandidateID, bool) {
	fields := strings.Split(key, keySeparator)
	if len(fields) < 2 {
		return -1, false
	}
	var groups []GroupID // the candidate's own, then its inputs'
	for i, field := range fields {
		word := ""
		if i > 1 && strings.HasPrefix(field, inputField) {
			word = inputField
		} else if i > 0 {
			continue
		}
		g, ok := m.FindGroup(unescapeField.Replace(field[len(word):]))
		if !ok {
			return -1, false
		}
		groups = append(groups, g)
		fields[i] = word + escapeField.Replace(m.groups[g].Key)
	}
	key = strings.Join(fields, keySeparator)
	op := unescapeField.Replace(fields[1])
	isGroup := func(in Input, g GroupID) bool { return in.Group == g }
	for _, id := range m.members[groups[0]] {
		if c := m.candidates[id]; c.Op == op && slices.EqualFunc(c.Inputs, groups[1:], isGroup) && m.Key(id) == key {
			return id, true
		}
	}
	return -1, false
}

// SortedMembers returns the candidates of a group in an order that follows from
// their keys alone. Ties between plans break in this order.
func (m *Memo) SortedMembers(g GroupID) []CandidateID {
	m.keys.orderOnce.Do(m.sortMembers)
	return m.keys.ordered[g]
}

func (m *Memo) compareGroups(a, b GroupID) int {
	return strings.Compare(m.groups[a].Key, m.groups[b].Key)
}

func (m *Memo) sortMembers() {
	all := make([]CandidateID, 0, len(m.candidates))
	m.keys.ordered = make([][]CandidateID, len(m.groups))
	compareGroups := m.compareGroups
	for g, members := range m.members {
		all = append(all, members...)
		ordered := slices.Clip(all[len(all)-len(members):])
		slices.SortFunc(ordered, func(a, b CandidateID) int {
			return compareIdentity(m.candidates[a], m.candidates[b], compareGroups)
		})
		m.keys.ordered[g] = ordered
	}
}
