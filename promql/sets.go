package promql

import (
	"iter"
	"slices"
)

// set is a set that remembers the order of its items, which keeps the memo the
// same from run to run. The zero value is empty.
type set[T comparable] struct {
	items []T
	// index is nil while the items are few, as they mostly are.
	index map[T]int
}

// find returns the position of an item, or -1.
func (s *set[T]) find(item T) int {
	if s.index == nil {
		return slices.Index(s.items, item)
	}
	if i, ok := s.index[item]; ok {
		return i
	}
	return -1
}

// add reports whether the item is new.
func (s *set[T]) add(item T) bool {
	const few = 8
	if s.find(item) >= 0 {
		return false
	}
	s.items = append(s.items, item)
	if s.index == nil && len(s.items) > few {
		s.index = map[T]int{}
	}
	for i := len(s.index); s.index != nil && i < len(s.items); i++ {
		s.index[s.items[i]] = i
	}
	return true
}

// registry is a map that remembers the order of its keys. The zero value is empty.
type registry[K comparable, V any] struct {
	keys   set[K]
	values []*V
}

// get returns the key's value, or nil.
func (r *registry[K, V]) get(key K) *V {
	if i := r.keys.find(key); i >= 0 {
		return r.values[i]
	}
	return nil
}

// at returns the key's value, which starts as zero.
func (r *registry[K, V]) at(key K) *V {
	if value := r.get(key); value != nil {
		return value
	}
	r.keys.add(key)
	r.values = append(r.values, new(V))
	return r.values[len(r.values)-1]
}

// all yields the entries that exist when it starts.
func (r *registry[K, V]) all() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i, key := range r.keys.items {
			if !yield(key, *r.values[i]) {
				return
			}
		}
	}
}

func itself[T any](v T) T { return v }

// maxJoins is the largest closure that is offered whole.
const maxJoins = 32

// joins returns the items and the join of each subset of them. If those are more
// than limit, it returns only the join of them all, so that growth stays linear.
func joins[T any, K comparable](items []T, key func(T) K, join func(a, b T) T, limit int) []T {
	var closed []T
	seen := map[K]bool{}
	add := func(item T) bool {
		k := key(item)
		if seen[k] {
			return false
		}
		seen[k], closed = true, append(closed, item)
		return true
	}
	top := items[0]
	for _, item := range items {
		top = join(top, item)
		earlier := closed
		if len(closed) > limit || !add(item) {
			continue
		}
		for _, other := range earlier {
			add(join(item, other))
		}
	}
	if len(closed) > limit {
		return []T{top}
	}
	return closed
}

func pick[T any](items []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for j, i := range indexes {
		picked[j] = items[i]
	}
	return picked
}

func distinct[T comparable](items []T) []T {
	var seen set[T]
	for _, item := range items {
		seen.add(item)
	}
	return seen.items
}
