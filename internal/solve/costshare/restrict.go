package costshare

import (
	"cmp"
	"slices"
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
	// decisions, price and open are by item of from. An open item keeps its stakes.
	// A stake in any other turns into a fixed price: 0 if the item is bought, +Inf if
	// it is banned, and its whole cost if no other stake could share it.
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
			bought = bought || x.decisions[i] == Bought
			if bought {
				x.decisions[i] = Bought
				p.bought = append(p.bought, from.items[i].id)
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
			banned = banned || x.decisions[i] == Banned || held > x.p.budget
			if banned {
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
