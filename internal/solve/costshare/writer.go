package costshare

import (
	"cmp"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// writer appends roots to a problem, one at a time and bottom up.
//
// Until a root ends, the number of its stakes is not known, so its k-th choice
// is written as the term ^k.
type writer struct {
	p *Problem
	// root is the one being written, and firstOperand its first operand.
	root         root
	firstOperand int
	// floors is by choice of that root.
	floors []float64
	// through is by term of that root: the least floor of a tree through it.
	through []float64
	// pending holds the options of the choice being written.
	pending             []pendingOption
	timed, recordsEdges bool
}

type pendingOption struct {
	option
	latency float64
	edge    rungraph.EdgeID
}

// reserve makes room for some multiple of the size of a problem.
func (w *writer) reserve(like *Problem, times float64) {
	p := w.p
	p.stakes, p.floors = reserved(p.stakes, like.stakes, times), reserved(p.floors, like.floors, times)
	p.choices, p.options = reserved(p.choices, like.choices, times), reserved(p.options, like.options, times)
	p.operands, p.latency = reserved(p.operands, like.operands, times), reserved(p.latency, like.latency, times)
	if w.recordsEdges {
		p.edges = reserved(p.edges, like.edges, times)
	}
}

// reserved avoids slices.Grow, which writes to all the room that it makes. Room that
// is never touched takes no memory.
func reserved[T any](items, like []T, times float64) []T {
	room := min(int(times*float64(len(like))), maxCrossings)
	if room <= cap(items) {
		return items
	}
	return append(make([]T, 0, room), items...)
}

func (w *writer) beginRoot(limit float64) {
	stakes, choices := int32(len(w.p.stakes)), int32(len(w.p.choices))
	w.root = root{stakes: span{stakes, stakes}, choices: span{choices, choices}, limit: limit}
	w.firstOperand, w.floors = len(w.p.operands), w.floors[:0]
}

func (w *writer) addStake(item int32) term {
	w.p.stakes = append(grown(w.p.stakes, 1), item)
	w.root.stakes.end++
	return term(w.root.stakes.len() - 1)
}

func (w *writer) addOption(cost, latency float64, edge rungraph.EdgeID, operands []term) {
	o := option{cost: cost, floor: cost, operands: span{first: int32(len(w.p.operands))}}
	for _, t := range operands {
		if t < 0 {
			o.floor += w.floors[^t]
		}
	}
	w.p.operands = append(grown(w.p.operands, len(operands)), operands...)
	o.operands.end = int32(len(w.p.operands))
	w.pending = append(w.pending, pendingOption{o, latency, edge})
}

// endChoice makes a choice of the options added since the last. There must be one.
func (w *writer) endChoice() term {
	p := w.p
	byFloor := func(a, b pendingOption) int { return cmp.Compare(a.floor, b.floor) }
	if !slices.IsSortedFunc(w.pending, byFloor) {
		slices.SortFunc(w.pending, byFloor)
	}
	first := int32(len(p.options))
	p.options = grown(p.options, len(w.pending))
	for i := range w.pending {
		o := &w.pending[i]
		p.options = append(p.options, o.option)
		if w.timed {
			p.latency = append(grown(p.latency, 1), o.latency)
		}
		if w.recordsEdges {
			p.edges = append(grown(p.edges, 1), o.edge)
		}
	}
	p.choices = append(grown(p.choices, 1), span{first, int32(len(p.options))})
	w.root.choices.end++
	w.root.options += int32(len(w.pending))
	w.floors = append(w.floors, w.pending[0].floor)
	w.pending = w.pending[:0]
	return ^term(len(w.floors) - 1)
}

// endRoot ends a root whose tree starts at the last choice.
func (w *writer) endRoot() *root {
	operands := w.p.operands[w.firstOperand:]
	for i, t := range operands {
		if t < 0 {
			operands[i] = term(w.root.stakes.len()) + ^t
		}
	}
	w.p.roots = append(w.p.roots, w.root)
	w.addStakeFloors()
	return &w.p.roots[len(w.p.roots)-1]
}

func (w *writer) addStakeFloors() {
	p, stakes := w.p, w.root.stakes.len()
	w.through = resized(w.through, w.root.terms())
	through := w.through
	for t := range through {
		through[t] = infinity
	}
	through[len(through)-1] = w.floors[len(w.floors)-1]
	for c, choice := range slices.Backward(p.choicesOf(&w.root)) {
		for i := choice.first; i < choice.end; i++ {
			o := &p.options[i]
			floor := through[stakes+c] + (o.floor - w.floors[c])
			for _, t := range p.operandsOf(o) {
				if floor < through[t] {
					through[t] = floor
				}
			}
		}
	}
	p.floors = append(grown(p.floors, stakes), through[:stakes]...)
}

// grown makes room for n more by doubling, which copies less than append does.
func grown[T any](items []T, n int) []T {
	if len(items)+n > cap(items) {
		return slices.Grow(items, max(n, len(items)))
	}
	return items
}
