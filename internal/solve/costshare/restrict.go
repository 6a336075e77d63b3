package costshare

import (
	"cmp"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Ruling is a decision on one item.
type Ruling struct {
	Item     Item
	Decision Decision
}

// Restrict returns the relaxation of what a fixing, which may be nil, and some
// rulings leave of the problem. It returns nil if that has no solution. The
// result starts from r's shares and mixes. Several goroutines may restrict one
// relaxation at once.
func (r *Relaxation) Restrict(f *Fixing, rulings []Ruling) *Relaxation {
	x := restriction{from: r.p, decisions: make([]Decision, len(r.p.items))}
	if f != nil {
		x.usable = f.usable
		copy(x.decisions, f.items)
	}
	if !x.decide(rulings) {
		return nil
	}
	x.mapItems()
	if f != nil {
		x.reserve(r.p, float64(f.left)/float64(len(f.usable)+1))
	}
	x.stakeFrom = make([]int32, 0, cap(x.p.stakes))
	if !x.writeRoots() {
		return nil
	}
	x.dropUnusedItems()
	child := newRelaxation(x.p, r.pool)
	child.inherit(r, &x)
	child.work.Add(int64(r.p.Size() + x.p.Size()))
	child.openMixes()
	return child
}

// restriction builds a smaller problem with the same optimum as a restricted one.
type restriction struct {
	writer
	from *Problem
	// decisions, price and open are by item of from. A stake in an item that is not open has a fixed price.
	decisions []Decision
	price     []float64
	open      []bool
	// usable is by option of from, and nil if all are.
	usable []bool
	// stakeFrom and rootFrom give the origin of each new stake and root.
	stakeFrom, rootFrom []int32

	// The rest is by term of the current root, but for alive, which is by option.
	terms []termState
	alive []bool
	sum   []term
}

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

// decide applies the rulings, and pays for what is bought. It reports false if
// the decisions contradict each other or the budget.
func (x *restriction) decide(rulings []Ruling) bool {
	from := x.from
	for _, ruling := range rulings {
		i, ok := slices.BinarySearchFunc(from.items, ruling.Item, func(it item, id Item) int { return cmp.Compare(it.id, id) })
		if !ok {
			continue
		}
		if x.decisions[i] != Open && x.decisions[i] != ruling.Decision {
			return false
		}
		x.decisions[i] = ruling.Decision
	}
	p := &Problem{bought: slices.Clip(from.bought), paid: from.paid, budget: from.budget}
	x.p, x.timed = p, from.latency != nil
	for _, chain := range from.chains {
		bought := false
		for i := chain.end - 1; i >= chain.first; i-- {
			if bought && x.decisions[i] == Banned {
				return false
			}
			if bought = bought || x.decisions[i] == Bought; bought {
				x.decisions[i], p.bought = Bought, append(p.bought, from.items[i].id)
				p.paid += from.items[i].cost
				p.budget -= from.items[i].held
			}
		}
	}
	return p.budget >= 0
}

// mapItems bans what no longer fits, and finds the items that need no stakes:
// those that are decided or free, or that only one stake can use.
func (x *restriction) mapItems() {
	from, total := x.from, 0.0
	for _, chain := range from.chains {
		held, banned := 0.0, false
		for i := chain.first; i < chain.end; i++ {
			if x.decisions[i] == Bought {
				continue
			}
			held += from.items[i].held
			if banned = banned || x.decisions[i] == Banned || held > x.p.budget; banned {
				x.decisions[i] = Banned
			} else {
				total += from.items[i].held
			}
		}
	}
	if total <= x.p.budget {
		x.p.budget = infinity
	}
	x.price, x.open = make([]float64, len(from.items)), make([]bool, len(from.items))
	for i, it := range from.items {
		switch {
		case x.decisions[i] == Banned:
			x.price[i] = infinity
		case x.decisions[i] == Bought:
		case from.chains[it.chain].len() > 1 || it.held > 0 && x.p.budgeted():
			x.open[i] = true
		case it.cost == 0:
			x.p.bought = append(x.p.bought, it.id)
		case it.holders > 1 || it.listed:
			x.open[i] = true
		default:
			x.price[i] = it.cost
		}
	}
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
			if x.alive[o] = o == bestAt || own.floor < best.floor || own.latency < best.latency; x.alive[o] {
				state.floor, state.latency = min(state.floor, own.floor), min(state.latency, own.latency)
				state.options++
			}
		}
		if state.constant = state.options == 1 && bestAt != none; state.constant {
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

// dropUnusedItems writes the items that still have a stake, and renumbers the
// stakes' items. A level with none becomes part of the level above it.
func (x *restriction) dropUnusedItems() {
	from, p := x.from, x.p
	used, renumbered := make([]bool, len(from.items)), make([]int32, len(from.items))
	for _, i := range p.stakes {
		used[i] = true
	}
	for _, chain := range from.chains {
		var sum item
		onTop := false
		for i := chain.first; i < chain.end; i++ {
			if !x.open[i] {
				continue
			}
			sum.cost += from.items[i].cost
			sum.id, sum.listed = from.items[i].id, from.items[i].listed
			if p.budgeted() {
				sum.held += from.items[i].held
			}
			if used[i] {
				renumbered[i] = p.addItem(sum, onTop)
				sum, onTop = item{}, true
			}
		}
	}
	for s, i := range p.stakes {
		p.stakes[s] = renumbered[i]
	}
	p.index()
}

// inherit takes the shares, penalties and trees that survive a restriction.
func (r *Relaxation) inherit(parent *Relaxation, x *restriction) {
	if r.p.budgeted() {
		r.bytePrice = parent.bytePrice
	}
	for s, from := range x.stakeFrom {
		r.stakes[s].share, r.stakes[s].penalty = parent.stakes[from].share, parent.stakes[from].penalty
	}
	var moved, stakes []term
	var trees []weightedTree
	for i, from := range x.rootFrom {
		root, old, m := &r.p.roots[i], &parent.p.roots[from], &r.mixes[i]
		moved = resized(moved, old.stakes.len())
		for t := range moved {
			moved[t] = noTerm
		}
		for t, s := range x.stakeFrom[root.stakes.first:root.stakes.end] {
			moved[s-old.stakes.first] = term(t)
		}
		// Many small slices are cut from a few large ones.
		const chunk, spareTrees = 1024, 2
		oldTrees := parent.mixes[from].trees
		if n := len(oldTrees) + spareTrees; cap(trees) < n {
			trees = make([]weightedTree, 0, max(n, min(chunk, n*(len(x.rootFrom)-i))))
		}
		total := 0.0
		for _, t := range oldTrees {
			if cap(stakes) < len(t.stakes) {
				stakes = make([]term, 0, max(chunk, len(t.stakes)))
			}
			kept := weightedTree{weight: t.weight, cost: t.cost}
			for _, s := range t.stakes {
				switch item := parent.p.stakesOf(old)[s]; {
				case moved[s] != noTerm:
					stakes = append(stakes, moved[s])
				case x.open[item]:
					kept.cost = infinity
				default:
					kept.cost += x.price[item]
				}
			}
			if kept.cost == infinity {
				stakes = stakes[:0]
				continue
			}
			kept.stakes, stakes = slices.Clip(stakes), stakes[len(stakes):]
			trees = append(trees, kept)
			total += t.weight
		}
		for k := range trees {
			trees[k].weight /= total
		}
		n := len(trees) + spareTrees
		m.trees, trees = trees[:len(trees):n], trees[n:n]
		m.pays = parent.mixes[from].pays
	}
}
