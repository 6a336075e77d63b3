package costshare

import "slices"

// walker does dynamic programming over one root at a time.
type walker struct {
	// value is by term: a stake's price, or that of a choice's cheapest tree.
	value []float64
	// regret is by term: how much more than the root's cheapest tree the
	// cheapest one through the term costs. It is +Inf if there is none.
	regret []float64
	// best is by choice: the first option of its cheapest tree.
	best   []int32
	stack  []term
	found  tree
	labels labeller
}

// tree is one way to answer a root. Only its stakes tie it to the others.
type tree struct {
	cost float64
	// stakes is in order, and counts from the root's first.
	stakes []term
	// options is filled only in the tree that a walker has just found.
	options []int32
}

func resized[T any](items []T, n int) []T { return slices.Grow(items[:0], n)[:n] }

// prices returns the values of a root's stakes, for the caller to set.
func (w *walker) prices(r *root) []float64 {
	w.value = resized(w.value, r.terms())
	return w.value[:r.stakes.len()]
}

// setPrices takes a root's prices from those of all stakes.
func (w *walker) setPrices(r *root, price []float64) {
	copy(w.prices(r), price[r.stakes.first:r.stakes.end])
}

// measure sets the values of a root's choices, and returns the price of its
// cheapest tree, whatever its latency. Most of the solver's time is spent here.
func (w *walker) measure(p *Problem, r *root) float64 {
	w.best = resized(w.best, r.choices.len())
	value, ofChoice, operands := w.value, w.value[r.stakes.len():], p.operands
	for c, choice := range p.choicesOf(r) {
		least, best := infinity, 0
		options := p.options[choice.first:choice.end]
		for i := range options {
			o := &options[i]
			if o.floor >= least {
				break
			}
			total := o.cost
			for _, t := range operands[o.operands.first:o.operands.end] {
				total += value[t]
			}
			if total < least {
				least, best = total, i
			}
		}
		ofChoice[c], w.best[c] = least, choice.first+int32(best)
	}
	return value[len(value)-1]
}

func (w *walker) valueOf(p *Problem, o *option) float64 {
	total := o.cost
	for _, t := range p.operandsOf(o) {
		total += w.value[t]
	}
	return total
}

// measureRegrets sets the regrets of a root that has just been measured. It
// leaves out the options whose regret is over most or whose floor is at least
// ceiling, and calls keep, unless that is nil, with the others.
func (w *walker) measureRegrets(p *Problem, r *root, most, ceiling float64, keep func(option int32)) {
	w.regret = resized(w.regret, r.terms())
	regret, stakes := w.regret, r.stakes.len()
	for t := range regret {
		regret[t] = infinity
	}
	regret[len(regret)-1] = 0
	for c, choice := range slices.Backward(p.choicesOf(r)) {
		around, least := regret[stakes+c], w.value[stakes+c]
		for i := choice.first; i < choice.end && around < infinity; i++ {
			o := &p.options[i]
			if around+(o.floor-least) > most || o.floor >= ceiling {
				break
			}
			through := around + (w.valueOf(p, o) - least)
			if !(through <= most && through < infinity) {
				continue
			}
			if keep != nil {
				keep(i)
			}
			for _, t := range p.operandsOf(o) {
				if through < regret[t] {
					regret[t] = through
				}
			}
		}
	}
}

// cheapest finds a root's cheapest tree within its latency limit, at the prices
// that are set, and returns its price. If that is no less than known, the price
// of some tree within the limit or +Inf, it may return known and no tree.
// The tree is valid until the walker's next call.
func (w *walker) cheapest(p *Problem, r *root, known float64) (float64, *tree) {
	price := w.measure(p, r)
	if price == infinity {
		return price, nil
	}
	if latency := w.collect(p, r); latency > r.limit {
		return w.cheapestInTime(p, r, price, known)
	}
	return price, &w.found
}

// pays is cheapest for a caller that needs no tree.
func (w *walker) pays(p *Problem, r *root, known float64) float64 {
	if r.limit == infinity {
		return w.measure(p, r)
	}
	price, _ := w.cheapest(p, r, known)
	return price
}

// collect sets found to the tree that measure has priced, and returns its latency.
func (w *walker) collect(p *Problem, r *root) (latency float64) {
	w.found.reset()
	stakes := term(r.stakes.len())
	for w.stack = append(w.stack[:0], term(r.terms()-1)); len(w.stack) > 0; {
		o := w.best[w.stack[len(w.stack)-1]-stakes]
		w.stack = w.stack[:len(w.stack)-1]
		w.found.add(p, r, o)
		if p.latency != nil {
			latency += p.latency[o]
		}
		for _, t := range p.operandsOf(&p.options[o]) {
			if t >= stakes {
				w.stack = append(w.stack, t)
			}
		}
	}
	slices.Sort(w.found.stakes)
	return latency
}

func (t *tree) reset() { *t = tree{stakes: t.stakes[:0], options: t.options[:0]} }

func (t *tree) add(p *Problem, r *root, o int32) {
	t.cost += p.options[o].cost
	t.options = append(t.options, o)
	for _, operand := range p.operandsOf(&p.options[o]) {
		if int(operand) < r.stakes.len() {
			t.stakes = append(t.stakes, operand)
		}
	}
}
