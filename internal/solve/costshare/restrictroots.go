package costshare

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// termState is what a restriction knows of one of a root's terms.
type termState struct {
	// floor and latency are the least of any tree. floor is +Inf if there is none.
	floor, latency float64
	// constant is set if one tree has both and no stake, so that nothing is left to choose.
	constant bool
	reached  bool
	// options counts those that are alive.
	options int32
	// cost, added latency and term stand for it in the new problem.
	cost, added float64
	term        term
}

// writeRoots reports whether each root has a tree.
func (x *restriction) writeRoots() bool {
	from, p := x.from, x.p
	x.alive = make([]bool, len(from.options))
	for i := range from.roots {
		root := &from.roots[i]
		top := x.survey(root)
		switch {
		case top.floor == infinity || top.latency > root.limit:
			return false
		case top.constant:
			p.paid += top.floor
		default:
			x.rootFrom = append(x.rootFrom, int32(i))
			x.markReached(root)
			x.write(root)
		}
	}
	return true
}

// survey finds the options that are alive: they have a tree, and no constant
// option of their choice is as cheap and as fast. It returns the state of the root.
//
// For each choice, a first loop finds the cheapest constant option, and a second
// strikes out the earlier options that it beats.
func (x *restriction) survey(r *root) *termState {
	from, timed := x.from, r.limit < infinity
	x.terms = resized(x.terms, r.terms())
	for t, i := range from.stakesOf(r) {
		x.terms[t] = termState{floor: x.price[i], cost: x.price[i], constant: !x.open[i], term: noTerm}
	}
	for c, choice := range from.choicesOf(r) {
		state, best, bestAt := termState{floor: infinity, latency: infinity, term: noTerm}, termState{floor: infinity}, int32(none)
		end := choice.first
		for ; end < choice.end && (timed || from.options[end].floor < best.floor); end++ {
			if x.usable != nil && !x.usable[end] {
				continue
			}
			if o := x.stateOf(end, timed); o.floor < infinity && (o.floor < best.floor || o.latency < best.latency) {
				x.alive[end] = true
				if o.constant && o.floor < best.floor {
					best, bestAt = o, end
				}
			}
		}
		for o := choice.first; o < end; o++ {
			if !x.alive[o] {
				continue
			}
			own := x.stateOf(o, timed)
			x.alive[o] = o == bestAt || own.floor < best.floor || own.latency < best.latency
			if x.alive[o] {
				state.floor, state.latency = min(state.floor, own.floor), min(state.latency, own.latency)
				state.options++
			}
		}
		state.constant = state.options == 1 && bestAt != none
		if state.constant {
			state.cost, state.added = state.floor, state.latency
		}
		x.terms[r.stakes.len()+c] = state
	}
	return &x.terms[len(x.terms)-1]
}

const noTerm = term(1<<31 - 1)

func (x *restriction) stateOf(o int32, timed bool) termState {
	option := &x.from.options[o]
	state := termState{floor: option.cost, constant: true}
	if timed {
		state.latency = x.from.latency[o]
	}
	for _, t := range x.from.operandsOf(option) {
		operand := &x.terms[t]
		state.floor += operand.floor
		state.latency += operand.latency
		state.constant = state.constant && operand.constant
	}
	return state
}

func (x *restriction) markReached(r *root) {
	x.terms[len(x.terms)-1].reached = true
	for c, choice := range slices.Backward(x.from.choicesOf(r)) {
		if state := &x.terms[r.stakes.len()+c]; !state.reached || state.constant {
			continue
		}
		for o := choice.first; o < choice.end; o++ {
			if x.alive[o] {
				for _, t := range x.from.operandsOf(&x.from.options[o]) {
					x.terms[t].reached = true
				}
			}
		}
	}
}

// write copies a root. A choice with one option of one term is left out, and its readers use that term.
func (x *restriction) write(r *root) {
	from := x.from
	x.beginRoot(r.limit)
	for t, i := range from.stakesOf(r) {
		if state := &x.terms[t]; state.reached && !state.constant {
			state.term = x.addStake(i)
			x.stakeFrom = append(x.stakeFrom, r.stakes.first+int32(t))
		}
	}
	choices := from.choicesOf(r)
	for c, choice := range choices {
		state := &x.terms[r.stakes.len()+c]
		if !state.reached || state.constant {
			continue
		}
		for o := choice.first; o < choice.end; o++ {
			if !x.alive[o] {
				continue
			}
			cost, latency := x.sumOf(o, r.limit < infinity)
			if state.options == 1 && len(x.sum) == 1 && c < len(choices)-1 {
				state.cost, state.added, state.term = cost, latency, x.sum[0]
			} else {
				x.addOption(cost, latency, rungraph.None, x.sum)
			}
		}
		if len(x.pending) > 0 {
			state.term = x.endChoice()
		}
	}
	x.endRoot()
}

// sumOf sets sum to an option's new operands, and returns its new cost and latency.
func (x *restriction) sumOf(o int32, timed bool) (cost, latency float64) {
	option := &x.from.options[o]
	cost, x.sum = option.cost, x.sum[:0]
	if timed {
		latency = x.from.latency[o]
	}
	for _, t := range x.from.operandsOf(option) {
		operand := &x.terms[t]
		cost += operand.cost
		latency += operand.added
		if !operand.constant {
			x.sum = append(x.sum, operand.term)
		}
	}
	return cost, latency
}
