package extract

import "slices"

// none stands for no node and no class.
const none int32 = -1

func filled[T any](n int, value T) []T { return slices.Repeat([]T{value}, n) }

// upTo returns the numbers from 0 to n−1.
func upTo(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// marked returns the indexes of the flags that are set.
func marked(flags []bool) []int32 {
	var indexes []int32
	for i, flag := range flags {
		if flag {
			indexes = append(indexes, int32(i))
		}
	}
	return indexes
}

// shareMarked returns the share of the flags that are set.
func shareMarked(flags []bool) float64 { return float64(len(marked(flags))) / float64(len(flags)) }

func sumAt(values []float64, indexes []int32) (sum float64) {
	for _, i := range indexes {
		sum += values[i]
	}
	return sum
}

// medianAboveZero returns 0 if no value is above it.
func medianAboveZero(values []float64) float64 {
	values = slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return value <= 0 })
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func setOf(items []int32) map[int32]bool {
	set := make(map[int32]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// set holds small integers, and empties in constant time.
type set struct {
	stamps []uint64
	now    uint64
}

func newSet(size int) *set { return &set{stamps: make([]uint64, size), now: 1} }

func (s *set) clear()           { s.now++ }
func (s *set) has(i int32) bool { return s.stamps[i] == s.now }

func (s *set) add(i int32) { s.stamps[i] = s.now }

func (s *set) addAll(items []int32) {
	for _, i := range items {
		s.stamps[i] = s.now
	}
}

func (s *set) hasAny(items []int32) bool { return slices.ContainsFunc(items, s.has) }

func (s *set) hasAll(items []int32) bool {
	return !slices.ContainsFunc(items, func(i int32) bool { return !s.has(i) })
}

// queue is a min-heap of classes. container/heap would allocate on every push
// of the innermost loops.
type queue []entry

type entry struct {
	key   float64
	class int32
}

func (q *queue) push(key float64, class int32) {
	h := append(*q, entry{}) //nolint:gocritic // stored below
	i := len(h) - 1
	for ; i > 0 && h[(i-1)/2].key > key; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i], *q = entry{key, class}, h
}

func (q *queue) pop() (key float64, class int32) {
	h := *q
	top, last := h[0], h[len(h)-1]
	h = h[:len(h)-1]
	*q = h
	for i := 0; len(h) > 0; {
		child := 2*i + 1
		if child+1 < len(h) && h[child+1].key < h[child].key {
			child++
		}
		if child >= len(h) || h[child].key >= last.key {
			h[i] = last
			break
		}
		h[i], i = h[child], child
	}
	return top.key, top.class
}

// bitset holds small integers, and joins them a word at a time.
type bitset []uint64

func (b bitset) add(i int32) { b[i/64] |= 1 << (i % 64) }

func wordsFor(bits int) int { return (bits + 63) / 64 }

func (b bitset) hasAll(other bitset) bool {
	for i, word := range other {
		if word&^b[i] != 0 {
			return false
		}
	}
	return true
}

func (b bitset) addAll(other bitset) {
	for i, word := range other {
		b[i] |= word
	}
}
