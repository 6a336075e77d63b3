package search

import (
	"math"
	"sync"
)

// Progress is the state of a search.
type Progress struct {
	PartsDone, Parts int
	// Cost is +Inf until every part has a plan.
	Cost, Bound float64
}

// board adds up the outcomes of parts as they change.
type board struct {
	report func(Progress)

	mu       sync.Mutex
	outcomes []Outcome
	total    Progress
	planless int
}

func newBoard(parts int, report func(Progress)) *board {
	b := &board{report: report, outcomes: make([]Outcome, parts), total: Progress{Parts: parts}, planless: parts}
	for i := range b.outcomes {
		b.outcomes[i] = unknown
	}
	return b
}

func (b *board) update(part int, now Outcome, done bool) {
	if b.report == nil || now.Infeasible() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.count(b.outcomes[part], -1)
	b.count(now, 1)
	b.outcomes[part] = now
	if done {
		b.total.PartsDone++
	}
	shown := b.total
	if b.planless > 0 {
		shown.Cost = math.Inf(1)
	}
	b.report(shown)
}

func (b *board) count(o Outcome, sign int) {
	b.total.Bound += float64(sign) * o.Bound
	if o.Found() {
		b.total.Cost += float64(sign) * o.Cost
	} else {
		b.planless += sign
	}
}
