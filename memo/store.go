package memo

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

// identityTable finds candidates by the hash of their identity. It is a hash
// table with linear probing, which unlike a map need not store the identities.
type identityTable struct {
	entries []identityEntry // a power of two, at most half full
	used    int
}

type identityEntry struct {
	hash uint32 // never 0, which marks a free entry
	id   CandidateID
}

// find returns a candidate of that hash which matches, or -1.
func (t *identityTable) find(hash uint32, matches func(CandidateID) bool) CandidateID {
	if t.used == 0 {
		return -1
	}
	mask := uint32(len(t.entries) - 1)
	for i := hash & mask; t.entries[i].hash != 0; i = (i + 1) & mask {
		if e := t.entries[i]; e.hash == hash && matches(e.id) {
			return e.id
		}
	}
	return -1
}

func (t *identityTable) insert(hash uint32, id CandidateID) {
	if 2*t.used >= len(t.entries) {
		old := t.entries
		t.entries = make([]identityEntry, max(2*len(old), 256))
		for _, e := range old {
			if e.hash != 0 {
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
	for t.entries[i].hash != 0 {
		i = (i + 1) & mask
	}
	t.entries[i] = e
}
