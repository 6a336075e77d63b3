package estimate

import (
	"cmp"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/normal"
)

// countedSelector holds the counts of one selector, from the shortest window up.
type countedSelector []Count

func bySelector(counts []Count) []countedSelector {
	var selectors []countedSelector
	position := map[string]int{}
	for _, c := range counts {
		key := c.Filters.Key()
		if _, seen := position[key]; !seen {
			position[key] = len(selectors)
			selectors = append(selectors, nil)
		}
		selectors[position[key]] = append(selectors[position[key]], c)
	}
	for i, windows := range selectors {
		slices.SortStableFunc(windows, func(a, b Count) int { return cmp.Compare(a.Window, b.Window) })
		selectors[i] = slices.CompactFunc(windows, func(a, b Count) bool { return a.Window == b.Window })
	}
	return selectors
}

// closest returns the counted selector that has the most of some matchers and no
// others, or nil.
func (m *metric) closest(filters normal.Selector) countedSelector {
	var best countedSelector
	for _, counted := range m.counts {
		if slices.ContainsFunc(counted[0].Filters, filters.Lacks) {
			continue
		}
		if best == nil || narrower(counted[0], best[0]) {
			best = counted
		}
	}
	return best
}

func narrower(a, b Count) bool {
	return cmp.Or(cmp.Compare(len(b.Filters), len(a.Filters)), cmp.Compare(a.Series, b.Series)) < 0
}

// fromCounts starts from a counted selector, and estimates the other matchers.
func (m *metric) fromCounts(counted countedSelector, filters normal.Selector, window time.Duration) Shape {
	s := m.Shape
	near := counted.nearest(window)
	s.Rows = s.filter(near.Filters)
	s.Series, s.groups = counted.series(window), near.Groups
	s.Measured = near.Window == window && !m.partial
	s.Samples = 1
	if window > 0 && s.Series > 0 {
		// Series come and go, but the samples of a second stay about as many.
		samples := near.Series * s.SamplesIn(window)
		if near.Window > 0 {
			samples = near.Samples * float64(window) / float64(near.Window)
		}
		s.Samples = max(samples/s.Series, 1)
	}
	s.Rows = s.filter(filters.Minus(near.Filters))
	return s
}

// position returns the index of the shortest window that is long enough, or else
// that of the longest.
func (c countedSelector) position(window time.Duration) int {
	i, _ := slices.BinarySearchFunc(c, window, func(c Count, w time.Duration) int { return cmp.Compare(c.Window, w) })
	return min(i, len(c)-1)
}

func (c countedSelector) nearest(window time.Duration) Count { return c[c.position(window)] }

// series returns the series in a window. Under steady churn they grow in line
// with its length, so it follows the line through two counted windows.
func (c countedSelector) series(window time.Duration) float64 {
	i := c.position(window)
	if i == 0 {
		return c[0].Series
	}
	shorter, longer := c[i-1], c[i]
	churn := max(longer.Series-shorter.Series, 0) / float64(longer.Window-shorter.Window)
	return min(longer.Series+churn*float64(window-longer.Window), maxSeries)
}
