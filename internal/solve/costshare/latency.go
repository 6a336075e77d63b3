package costshare

import (
	"cmp"
	"math"
	"slices"
)

// latencyRounding forgives the rounding of a sum of latencies.
const latencyRounding = 1e-12

// labeller holds the state of cheapestInTime.
type labeller struct {
	// all holds every label that another may point to, and ofChoice each choice's range of it.
	all      []label
	ofChoice []span
	// partial holds an option's labels, over the operands so far.
	partial, next, union []label
	// fastest is by term: its least latency. around is the least latency of the
	// rest of a tree through it.
	fastest, around []float64
}

// A label is a piece of a tree that no other beats in both price and latency.
// It is an option with its stakes, or the union of two labels.
type label struct {
	price, latency      float64
	option, left, right int32
}

// maxLabels bounds a choice's labels, of which there could be exponentially many.
// An option may have to pair all labels of two choices, so a root with more
// options gets fewer.
func maxLabels(r *root) int {
	const least, most, pairs = 64, 1024, 50_000_000
	return min(max(int(math.Sqrt(pairs/float64(r.options+1))), least), most)
}

// cheapestInTime solves the constrained problem, where the cheapest tree, which
// has just been measured, is too slow:
//
//	minimize price(tree)  subject to  latency(tree) ≤ limit
//
// It keeps each choice's Pareto labels, as Nemhauser and Ullmann's algorithm
// does for the knapsack problem, less those that cannot beat the known price.
func (w *walker) cheapestInTime(p *Problem, r *root, unconstrained, known float64) (float64, *tree) {
	l, stakes := &w.labels, r.stakes.len()
	slack := known*(1+rounding) - unconstrained
	w.measureRegrets(p, r, slack, infinity, nil)
	l.all, l.ofChoice = l.all[:0], resized(l.ofChoice, r.choices.len())
	for c, choice := range p.choicesOf(r) {
		l.union = l.union[:0]
		if regret := w.regret[stakes+c]; regret < infinity {
			most := w.value[stakes+c] + (slack - regret)
			for o := choice.first; o < choice.end && p.options[o].floor <= most; o++ {
				w.labelOption(p, r, o, most)
			}
		}
		l.ofChoice[c] = l.store(efficient(l.union, maxLabels(r)))
	}
	top := l.ofChoice[len(l.ofChoice)-1]
	if top.len() == 0 {
		return known, nil
	}
	w.found.reset()
	l.collect(p, r, top.first, &w.found)
	slices.Sort(w.found.stakes)
	return l.all[top.first].price, &w.found
}

// labelOption adds an option's labels of at most a price to the union.
func (w *walker) labelOption(p *Problem, r *root, o int32, most float64) {
	l, stakes := &w.labels, term(r.stakes.len())
	operands := p.operandsOf(&p.options[o])
	if value := w.valueOf(p, &p.options[o]); value > most || value == infinity {
		return
	}
	own := label{price: p.options[o].cost, latency: p.latency[o], option: o}
	for _, t := range operands {
		if t < stakes {
			own.price += w.value[t]
		}
	}
	l.partial = l.partial[:0]
	if own.latency <= r.limit {
		l.partial = append(l.partial, own)
	}
	for _, t := range operands {
		if t < stakes {
			continue
		}
		lefts, rights := l.store(l.partial), l.ofChoice[t-stakes]
		l.next = l.next[:0]
		for left := lefts.first; left < lefts.end; left++ {
			for right := rights.first; right < rights.end; right++ {
				a, b := &l.all[left], &l.all[right]
				if both := (label{a.price + b.price, a.latency + b.latency, none, left, right}); both.price <= most && both.latency <= r.limit {
					l.next = append(l.next, both)
				}
			}
		}
		l.partial, l.next = efficient(l.next, maxLabels(r)), l.partial
	}
	l.union = append(l.union, l.partial...)
}

func (l *labeller) store(labels []label) span {
	l.all = append(l.all, labels...)
	return span{int32(len(l.all) - len(labels)), int32(len(l.all))}
}

func (l *labeller) collect(p *Problem, r *root, top int32, into *tree) {
	for stack := []int32{top}; len(stack) > 0; {
		at := &l.all[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		if at.option == none {
			stack = append(stack, at.left, at.right)
		} else {
			into.add(p, r, at.option)
		}
	}
}

// efficient keeps the labels that no other beats, the cheapest first. If they are
// too many, neighbours merge into one with the better of each figure, so that the
// price of the best label stays a lower bound.
func efficient(labels []label, most int) []label {
	slices.SortFunc(labels, func(a, b label) int {
		return cmp.Or(cmp.Compare(a.price, b.price), cmp.Compare(a.latency, b.latency))
	})
	kept := labels[:0]
	for _, l := range labels {
		if len(kept) == 0 || l.latency < kept[len(kept)-1].latency {
			kept = append(kept, l)
		}
	}
	if len(kept) <= most {
		return kept
	}
	for i := range most {
		first, last := i*len(kept)/most, (i+1)*len(kept)/most-1
		merged := kept[first]
		merged.latency = kept[last].latency
		kept[i] = merged
	}
	return kept[:most]
}

// dropTooSlow removes the options of a root whose fastest tree is over its
// limit, while the problem is being built. It reports whether a tree is left.
func (w *walker) dropTooSlow(p *Problem, r *root) bool {
	l, stakes := &w.labels, r.stakes.len()
	l.fastest, l.around = resized(l.fastest, r.terms()), resized(l.around, r.terms())
	clear(l.fastest)
	fastestThrough := func(o int32) float64 {
		total := p.latency[o]
		for _, t := range p.operandsOf(&p.options[o]) {
			total += l.fastest[t]
		}
		return total
	}
	choices := p.choicesOf(r)
	for c, choice := range choices {
		l.fastest[stakes+c], l.around[stakes+c] = infinity, infinity
		for o := choice.first; o < choice.end; o++ {
			l.fastest[stakes+c] = min(l.fastest[stakes+c], fastestThrough(o))
		}
	}
	l.around[len(l.around)-1] = 0
	for c := len(choices) - 1; c >= 0; c-- {
		p.keepOptions(&choices[c], func(o int32) bool {
			total := l.around[stakes+c] + fastestThrough(o)
			if total > r.limit {
				return false
			}
			for _, t := range p.operandsOf(&p.options[o]) {
				l.around[t] = min(l.around[t], total-l.fastest[t])
			}
			return true
		})
	}
	return choices[len(choices)-1].len() > 0
}
