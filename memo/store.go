package memo

import "slices"

// slab hands out pieces of large arrays. A builder's candidates and inputs are
// then neither allocated one by one nor moved as their number grows.
type slab[T any] struct {
	free []T
	// size is that of the last array. It doubles, so that a small memo stays small.
	size int
}

const (
	firstSlab   = 16
	largestSlab = 2048
)

// peek returns the next n items without taking them.
func (s *slab[T]) peek(n int) []T {
	if n > len(s.free) {
		s.size = min(max(2*s.size, firstSlab), largestSlab)
		s.free = make([]T, max(s.size, n))
	}
	return s.free[:n:n]
}

// take keeps the n items that peek returned from being handed out again.
func (s *slab[T]) take(n int) { s.free = s.free[n:] }

// push doubles a full slice, where append would copy a long one five times as much.
func push[T any](items []T, item T) []T {
	if len(items) == cap(items) {
		items = slices.Grow(items, len(items))
	}
	return append(items, item)
}

// identityIndex finds the members of a group by the hash of their identity.
// Callers add candidates group by group, so a table for each group stays in the
// processor's cache where one for the whole memo would not.
type identityIndex struct {
	hashes []uint32 // by candidate; 0 once it is dropped
	tables map[GroupID]*groupTable
}

// fewMembers is the size up to which a group is searched without a table.
const fewMembers = 32

type groupTable struct {
	identityTable
	// entered is how many of the group's members the table has seen.
	entered int
}

// add records the hash of the next candidate.
func (x *identityIndex) add(hash uint32) { x.hashes = push(x.hashes, hash) }

// rehash records that the identity of a member of g has changed.
func (x *identityIndex) rehash(g GroupID, id CandidateID, hash uint32) {
	x.hashes[id] = hash
	if t := x.tables[g]; t != nil {
		t.insert(hash, id)
	}
}

// drop frees the entry of a member of g, so that many duplicates of one identity
// do not make a long run in its table.
func (x *identityIndex) drop(g GroupID, id CandidateID) {
	if t := x.tables[g]; t != nil {
		t.vacate(x.hashes[id], id)
	}
	x.hashes[id] = 0
}

// find returns a member of that hash which matches, or -1. A group's list of
// members must only ever grow.
func (x *identityIndex) find(g GroupID, members []CandidateID, hash uint32, matches func(CandidateID) bool) CandidateID {
	if len(members) <= fewMembers {
		for _, id := range members {
			if x.hashes[id] == hash && matches(id) {
				return id
			}
		}
		return -1
	}
	t := x.tables[g]
	if t == nil {
		if x.tables == nil {
			x.tables = map[GroupID]*groupTable{}
		}
		t = new(groupTable)
		x.tables[g] = t
	}
	for _, id := range members[t.entered:] {
		if x.hashes[id] != 0 {
			t.insert(x.hashes[id], id)
		}
	}
	t.entered = len(members)
	return t.find(hash, matches)
}

// identityTable finds candidates by the hash of their identity. It is a hash
// table with linear probing, which unlike a map need not store the identities.
type identityTable struct {
	entries []identityEntry // a power of two, at most half full
	used    int
}

type identityEntry struct {
	hash uint32      // never 0, which marks a free entry
	id   CandidateID // -1 if it was vacated
}

// find returns a candidate of that hash which matches, or -1.
func (t *identityTable) find(hash uint32, matches func(CandidateID) bool) CandidateID {
	if t.used == 0 {
		return -1
	}
	mask := uint32(len(t.entries) - 1)
	for i := hash & mask; t.entries[i].hash != 0; i = (i + 1) & mask {
		if e := t.entries[i]; e.hash == hash && e.id >= 0 && matches(e.id) {
			return e.id
		}
	}
	return -1
}

func (t *identityTable) insert(hash uint32, id CandidateID) {
	if 2*t.used >= len(t.entries) {
		old := t.entries
		t.entries = make([]identityEntry, max(2*len(old), 8*fewMembers))
		for _, e := range old {
			if e.hash != 0 && e.id >= 0 {
				t.place(e)
			}
		}
	}
	t.place(identityEntry{hash, id})
	t.used++
}

func (t *identityTable) place(e identityEntry) {
	mask := uint32(len(t.entries) - 1)
	i := e.hash & mask
	for t.entries[i].hash != 0 && t.entries[i].id >= 0 {
		i = (i + 1) & mask
	}
	t.entries[i] = e
}

func (t *identityTable) vacate(hash uint32, id CandidateID) {
	mask := uint32(len(t.entries) - 1)
	for i := hash & mask; t.used > 0 && t.entries[i].hash != 0; i = (i + 1) & mask {
		if t.entries[i].id == id {
			t.entries[i].id = -1
		}
	}
}
