// Package progress adds up the best costs and bounds of the independent parts
// of a problem while solvers work on them.
package progress

import (
	"math"
	"sync"

	"github.com/planselect/planselect/internal/solve/gap"
)

// State is the sum over all parts.
type State struct {
	PartsDone, Parts int
	// Cost is +Inf until every part has a plan. Bound is +Inf if one has none.
	Cost, Bound float64
}

// Board keeps the best cost and bound of each part. Whatever is posted, a cost
// never rises, and a bound never falls or passes its cost. (A bound that was
// above a later cost, by a rounding error, comes down to it.) A Board is safe
// for concurrent use.
type Board struct {
	paid   float64
	report func(State)

	mu sync.Mutex
	// sums is a binary tree: entry i is the sum of entries 2i and 2i+1, and the
	// parts are its second half. Unlike a running total, it keeps no rounding
	// error of earlier posts, so it does not depend on their order.
	sums []State
}

// NewBoard returns a board for parts with no plan and a bound of 0. Every plan
// costs paid beside its parts. If report is not nil, it gets each change of the
// total, one call at a time, and must not call the board.
func NewBoard(paid float64, parts int, report func(State)) *Board {
	b := &Board{paid: paid, report: report, sums: make([]State, 2*max(parts, 1))}
	for part := range parts {
		b.sums[b.leaf(part)] = State{Parts: 1, Cost: math.Inf(1)}
	}
	for i := b.leaf(0) - 1; i > 0; i-- {
		b.add(i)
	}
	return b
}

// Post records a plan's cost and a lower bound for a part. A cost of +Inf or a
// bound of 0 says nothing.
func (b *Board) Post(part int, cost, bound float64) {
	b.change(part, func(s *State) {
		s.Cost = min(s.Cost, cost)
		s.Bound = max(s.Bound, bound)
		if gap.Closed(s.Cost, s.Bound) {
			s.Bound = s.Cost
		}
	})
}

// Finish records that no more work is done on a part.
func (b *Board) Finish(part int) { b.change(part, func(s *State) { s.PartsDone = 1 }) }

// Part returns the best cost and bound of one part.
func (b *Board) Part(part int) (cost, bound float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.sums[b.leaf(part)]
	return s.Cost, s.Bound
}

// Total returns the state of the whole problem.
func (b *Board) Total() State {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total()
}

func (b *Board) change(part int, edit func(*State)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := b.total()
	edit(&b.sums[b.leaf(part)])
	for i := b.leaf(part) / 2; i > 0; i /= 2 {
		b.add(i)
	}
	if now := b.total(); b.report != nil && now != before {
		b.report(now)
	}
}

func (b *Board) leaf(part int) int { return len(b.sums)/2 + part }

func (b *Board) add(i int) {
	left, right := b.sums[2*i], b.sums[2*i+1]
	b.sums[i] = State{
		PartsDone: left.PartsDone + right.PartsDone,
		Parts:     left.Parts + right.Parts,
		Cost:      left.Cost + right.Cost,
		Bound:     left.Bound + right.Bound,
	}
}

func (b *Board) total() State {
	s := b.sums[1]
	s.Cost += b.paid
	s.Bound += b.paid
	return s
}
