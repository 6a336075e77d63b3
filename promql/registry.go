package promql

import (
	"iter"
	"slices"
)

// registry is a map that remembers the order of its keys, which keeps the memo
// the same from run to run. The zero value is empty.
type registry[K comparable, V any] struct {
	keys   []K
	values []*V
	// index is nil while the keys are few, as they mostly are.
	index map[K]int
}

// at returns the key's value, which starts as zero.
func (r *registry[K, V]) at(key K) *V {
	const few = 8
	if i, ok := r.index[key]; ok {
		return r.values[i]
	}
	if r.index == nil {
		if i := slices.Index(r.keys, key); i >= 0 {
			return r.values[i]
		}
		if len(r.keys) == few {
			r.index = map[K]int{}
		}
	}
	r.keys, r.values = append(r.keys, key), append(r.values, new(V))
	for i := len(r.index); r.index != nil && i < len(r.keys); i++ {
		r.index[r.keys[i]] = i
	}
	return r.values[len(r.values)-1]
}

// all yields the entries that exist when it starts.
func (r *registry[K, V]) all() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i, key := range r.keys {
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
		if earlier := closed; len(closed) <= limit && add(item) {
			for _, other := range earlier {
				add(join(item, other))
			}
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
	var set registry[T, struct{}]
	for _, item := range items {
		set.at(item)
	}
	return set.keys
}
