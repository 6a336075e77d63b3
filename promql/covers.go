package promql

import (
	"iter"
	"maps"
	"slices"

	"github.com/planselect/planselect/internal/prom/opcost"
)

// view is the part of some data that a group holds: the series that a selector
// matches, and some of their labels.
type view struct {
	selector Selector
	labels   Grouping
}

// wholeSeries returns the views of some items that keep every label.
func wholeSeries[T any](items []T, selector func(T) Selector) []view {
	views := make([]view, len(items))
	for i, item := range items {
		views[i] = view{selector(item), allLabels()}
	}
	return views
}

// needs returns the labels that a wider selection must keep for v to be derived from it.
func (v view) needs(wider Selector) Grouping { return v.labels.union(v.selector.minus(wider).labels()) }

// cover is the least view from which two or more wanted views can be derived.
type cover struct {
	view
	// serves indexes those views. One of them may be the cover itself.
	serves []int
}

// covers returns the covers that can pay. Any other view that serves the same
// wanted views holds more, and so costs more.
//
// Matchers and labels in many combinations have far more covers than views. To
// keep growth linear, each view is then offered two: one of its own selection,
// and one of the widest.
func (p *planner) covers(wanted []view) []cover {
	if len(wanted) < 2 {
		return nil
	}
	var covers []cover
	spareCovers, spareUses := 128+len(wanted), 1024+8*len(wanted)
	for c := range p.eachCover(wanted, Selector.widenings, maxJoins) {
		if spareCovers, spareUses = spareCovers-1, spareUses-len(c.serves); spareCovers < 0 || spareUses < 0 {
			everywhere := common(wanted)
			ownAndWidest := func(s Selector) []Selector { return s.andWithout(s.optional().minus(everywhere)) }
			return slices.Collect(p.eachCover(wanted, ownAndWidest, 0))
		}
		covers = append(covers, c)
	}
	return covers
}

// eachCover yields the covers whose selection is a widening of the views that it
// serves, and whose labels are among at most so many joins of theirs.
func (p *planner) eachCover(wanted []view, widenings func(Selector) []Selector, joinLimit int) iter.Seq[cover] {
	var within registry[string, cover]
	for i, v := range wanted {
		for _, wider := range widenings(v.selector) {
			c := within.at(wider.String())
			c.selector, c.serves = wider, append(c.serves, i)
		}
	}
	return func(yield func(cover) bool) {
		for _, all := range within.all() {
			// Views that all have some other matcher are better served with it.
			if len(all.serves) < 2 || len(common(pick(wanted, all.serves))) > len(all.selector) {
				continue
			}
			needs := make([]Grouping, len(all.serves))
			for j, i := range all.serves {
				needs[j] = wanted[i].needs(all.selector)
			}
			for _, labels := range joins(needs, Grouping.String, Grouping.union, joinLimit) {
				c := cover{view: view{all.selector, labels}}
				for j, i := range all.serves {
					if labels.holds(needs[j]) {
						c.serves = append(c.serves, i)
					}
				}
				if len(c.serves) > 1 && p.canPay(c, wanted) && !yield(c) {
					return
				}
			}
		}
	}
}

// canPay reports whether a cover's selection is wanted itself, or is the
// narrowest that serves its views and could be less work than they are apart.
func (p *planner) canPay(c cover, wanted []view) bool {
	if slices.ContainsFunc(c.serves, func(i int) bool { return len(wanted[i].selector) == len(c.selector) }) {
		return true
	}
	if len(common(pick(wanted, c.serves))) > len(c.selector) {
		return false
	}
	// Apart, each selection also pays for its own hops, and for calling a range
	// function and an aggregation. Calls are counted here in series scanned.
	if len(p.treesOf(c.selector)) > 0 {
		return true
	}
	const calls = 2 * opcost.Call / opcost.ScanSeries
	series := map[string]float64{}
	for _, v := range pick(wanted, c.serves) {
		series[v.selector.String()] = p.selection(v.selector).Series
	}
	// Sorted, so that rounding does not depend on the order of the queries.
	var apart float64
	for _, n := range slices.Sorted(maps.Values(series)) {
		apart += n + calls
	}
	return apart > p.selection(c.selector).Series
}

// common returns the matchers that every view has.
func common(views []view) Selector {
	shared := slices.Clone(views[0].selector)
	for _, v := range views[1:] {
		shared = slices.DeleteFunc(shared, v.selector.lacks)
	}
	return shared
}
