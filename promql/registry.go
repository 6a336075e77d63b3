package promql

import "iter"

// registry is a map that remembers the order of its keys, which keeps the memo
// the same from run to run. The zero value is empty.
type registry[K comparable, V any] struct {
	keys   []K
	values map[K]*V
}

// at returns the key's value, which starts as zero.
func (r *registry[K, V]) at(key K) *V {
	v, ok := r.values[key]
	if !ok {
		if r.values == nil {
			r.values = map[K]*V{}
		}
		v = new(V)
		r.keys, r.values[key] = append(r.keys, key), v
	}
	return v
}

// all yields the entries that exist when it starts.
func (r *registry[K, V]) all() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, key := range r.keys {
			if !yield(key, *r.values[key]) {
				return
			}
		}
	}
}

// closure returns the items and the join of each subset of them. It gives up,
// and returns false, once there are more than limit.
func closure[T any, K comparable](items []T, key func(T) K, join func(a, b T) T, limit int) ([]T, bool) {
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
	for _, item := range items {
		if earlier := closed; add(item) {
			for _, other := range earlier {
				add(join(item, other))
			}
		}
		if len(closed) > limit {
			return nil, false
		}
	}
	return closed, true
}

func itself[T any](v T) T { return v }

// maxJoins is the largest closure that [joins] returns whole.
const maxJoins = 32

// joins returns the closure of some items if that is small. Otherwise it
// returns the join of them all, so that growth stays linear.
func joins[T any, K comparable](items []T, key func(T) K, join func(a, b T) T) []T {
	if closed, ok := closure(items, key, join, maxJoins); ok {
		return closed
	}
	top := items[0]
	for _, item := range items[1:] {
		top = join(top, item)
	}
	return []T{top}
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
