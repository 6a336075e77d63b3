package promql

import (
	"maps"
	"slices"

	"github.com/planselect/planselect/internal/opcost"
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
func (p *planner) covers(wanted []view) []cover {
	if len(wanted) < 2 {
		return nil
	}
	var within registry[string, cover]
	for i, v := range wanted {
		for _, wider := range v.selector.widenings() {
			c := within.at(wider.String())
			c.selector, c.serves = wider, append(c.serves, i)
		}
	}
	var covers []cover
	for _, all := range within.all() {
		if len(all.serves) < 2 {
			continue
		}
		needs := make([]Grouping, len(all.serves))
		for j, i := range all.serves {
			needs[j] = wanted[i].needs(all.selector)
		}
		for _, labels := range joins(needs, Grouping.String, Grouping.union) {
			c := cover{view: view{all.selector, labels}}
			for j, i := range all.serves {
				if labels.holds(needs[j]) {
					c.serves = append(c.serves, i)
				}
			}
			if len(c.serves) > 1 && p.canPay(c, wanted) {
				covers = append(covers, c)
			}
		}
	}
	return covers
}

// canPay reports whether a cover's selection is wanted itself, or is the
// narrowest that serves its views and could be less work than they are apart.
func (p *planner) canPay(c cover, wanted []view) bool {
	common := wanted[c.serves[0]].selector
	series := map[string]float64{}
	for _, i := range c.serves {
		s := wanted[i].selector
		if len(s) == len(c.selector) {
			return true
		}
		common = common.minus(common.minus(s))
		series[s.String()] = p.selection(s).Series
	}
	if len(common) > len(c.selector) {
		return false
	}
	// Apart, each selection also pays for its own hops, and for calling a range
	// function and an aggregation. Calls are counted here in series scanned.
	if len(p.treesOf(c.selector)) > 0 {
		return true
	}
	const calls = 2 * opcost.Call / opcost.ScanSeries
	// Sorted, so that rounding does not depend on the order of the queries.
	var apart float64
	for _, n := range slices.Sorted(maps.Values(series)) {
		apart += n + calls
	}
	return apart > p.selection(c.selector).Series
}
