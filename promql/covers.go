package promql

import (
	"iter"
	"maps"
	"slices"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/schema"

	"github.com/planselect/planselect/internal/prom/normal"
)

// view is the part of some data that a group holds: the series that a selector
// matches, and some of their labels.
type view struct {
	selector normal.Selector
	labels   normal.Grouping
}

// wholeSeries returns the views of some items that keep every label.
func wholeSeries[T any](items []T, selector func(T) normal.Selector) []view {
	views := make([]view, len(items))
	for i, item := range items {
		views[i] = view{selector(item), normal.AllLabels()}
	}
	return views
}

// needs returns the labels that a wider selection must keep for v to be derived from it.
func (v view) needs(wider normal.Selector) normal.Grouping {
	return v.labels.Union(v.selector.Minus(wider).Labels())
}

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
func covers(sp *space, wanted []view) []cover {
	if len(wanted) < 2 {
		return nil
	}
	var found []cover
	spareCovers, spareUses := 128+len(wanted), 1024+8*len(wanted)
	for c := range eachCover(sp, wanted, widenings, maxJoins) {
		spareCovers--
		spareUses -= len(c.serves)
		if spareCovers < 0 || spareUses < 0 {
			everywhere := common(wanted)
			ownAndWidest := func(s normal.Selector) []normal.Selector { return andWithout(s, optional(s).Minus(everywhere)) }
			return slices.Collect(eachCover(sp, wanted, ownAndWidest, 0))
		}
		found = append(found, c)
	}
	return found
}

// eachCover yields the covers whose selection is a widening of the views that it
// serves, and whose labels are among at most so many joins of theirs.
func eachCover(sp *space, wanted []view, widenings func(normal.Selector) []normal.Selector, joinLimit int) iter.Seq[cover] {
	var within registry[string, cover]
	for i, v := range whileSound(sp.draft, slices.All(wanted)) {
		for _, wider := range widenings(v.selector) {
			c := within.at(wider.Key())
			c.selector, c.serves = wider, append(c.serves, i)
		}
	}
	return func(yield func(cover) bool) {
		for _, all := range whileSound(sp.draft, within.all()) {
			// Views that all have some other matcher are better served with it.
			if len(all.serves) < 2 || len(common(pick(wanted, all.serves))) > len(all.selector) {
				continue
			}
			needs := make([]normal.Grouping, len(all.serves))
			for j, i := range all.serves {
				needs[j] = wanted[i].needs(all.selector)
			}
			for _, kept := range joins(needs, normal.Grouping.String, normal.Grouping.Union, joinLimit) {
				c := cover{view: view{all.selector, kept}}
				for j, i := range all.serves {
					if kept.Holds(needs[j]) {
						c.serves = append(c.serves, i)
					}
				}
				if len(c.serves) > 1 && canPay(sp, c, wanted) && !yield(c) {
					return
				}
			}
		}
	}
}

// canPay reports whether a cover's selection is wanted itself, or is the
// narrowest that serves its views and could be less work than they are apart.
func canPay(sp *space, c cover, wanted []view) bool {
	if slices.ContainsFunc(c.serves, func(i int) bool { return len(wanted[i].selector) == len(c.selector) }) {
		return true
	}
	if len(common(pick(wanted, c.serves))) > len(c.selector) {
		return false
	}
	// Apart, each selection also pays for its own hops, and for calling a range
	// function and an aggregation. Calls are counted here in series scanned.
	if len(sp.storage.treesOf(c.selector)) > 0 {
		return true
	}
	calls := (sp.times.Selector + 2*sp.times.Call) / sp.times.ScanSeries
	series := map[string]float64{}
	for _, v := range pick(wanted, c.serves) {
		series[v.selector.Key()] = sp.storage.present(v.selector).Series
	}
	// Sorted, so that rounding does not depend on the order of the queries.
	var apart float64
	for _, n := range slices.Sorted(maps.Values(series)) {
		apart += n + calls
	}
	return apart > sp.storage.present(c.selector).Series
}

// common returns the matchers that every view has.
func common(views []view) normal.Selector {
	shared := slices.Clone(views[0].selector)
	for _, v := range views[1:] {
		shared = slices.DeleteFunc(shared, v.selector.Lacks)
	}
	return shared
}

// maxWidenedMatchers is the most matchers of which every subset is tried.
const maxWidenedMatchers = 6

// widenings returns the selectors on the same metric with a subset of s's
// matchers, s included. They are chosen by syntax alone, so nothing is assumed
// of what a regular expression or an empty value matches.
func widenings(s normal.Selector) []normal.Selector {
	rest := optional(s)
	if len(rest) > maxWidenedMatchers {
		return andWithout(s, rest)
	}
	all := []normal.Selector{s}
	for i := range rest {
		for _, wider := range all {
			all = append(all, wider.Minus(rest[i:i+1]))
		}
	}
	return all
}

// optional returns the matchers that a later filter may as well apply. Functions
// drop a series' name, type and unit, so no filter can see those, and more
// series of several metrics could collide once their names are gone.
func optional(s normal.Selector) normal.Selector {
	if s.Name() == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s), func(m *labels.Matcher) bool { return schema.IsMetadataLabel(m.Name) })
}

// andWithout returns s and, if they differ, s without some of its matchers.
func andWithout(s, dropped normal.Selector) []normal.Selector {
	if len(dropped) == 0 {
		return []normal.Selector{s}
	}
	return []normal.Selector{s, s.Minus(dropped)}
}
