package extract

import (
	"container/heap"
	"math"
)

// subproblem is the plans of its parent that agree with a decision.
type subproblem struct {
	parent   *relaxation
	decision decision
	bound    float64
	// rank is the bound rounded up to the grain. Among equal ranks the newest goes
	// first, so that the search dives, and finds plans.
	rank float64
	age  int
}

// maxTreeBytes is the memory from which a tree is searched depth first.
const maxTreeBytes = 256 << 20

// tree holds the subproblems that wait, and gives out the one of least bound.
type tree struct {
	waiting byRank
	// While the tree is too large, new subproblems go here, and leave first.
	stack []*subproblem
	added int
}

func (t *tree) size() int { return len(t.waiting) + len(t.stack) }

func (t *tree) add(s *subproblem) {
	t.added++
	s.age = t.added
	if len(t.waiting)*s.parent.bytes() < maxTreeBytes {
		heap.Push(&t.waiting, s)
	} else {
		t.stack = append(t.stack, s)
	}
}

func (t *tree) take() *subproblem {
	if len(t.stack) > 0 {
		return pop(&t.stack)
	}
	return heap.Pop(&t.waiting).(*subproblem)
}

// bound returns a cost below which no subproblem has a plan.
func (t *tree) bound() float64 {
	least := math.Inf(1)
	if len(t.waiting) > 0 {
		least = t.waiting[0].rank
	}
	for _, s := range t.stack {
		least = min(least, s.rank)
	}
	return least
}

// byRank implements [heap.Interface].
type byRank []*subproblem

func (h byRank) Len() int      { return len(h) }
func (h byRank) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *byRank) Push(s any)   { *h = append(*h, s.(*subproblem)) }
func (h *byRank) Pop() any     { return pop((*[]*subproblem)(h)) }

func (h byRank) Less(i, j int) bool {
	if h[i].rank != h[j].rank {
		return h[i].rank < h[j].rank
	}
	return h[i].age > h[j].age
}
