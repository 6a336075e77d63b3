package estimate

import (
	"maps"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/prom/normal"
)

// Shape is what is known or estimated of a value.
type Shape struct {
	Rows
	// Samples is the number in each series: 1, but for a range vector.
	Samples float64
	// Interval is the time between two samples of a selector or a subquery.
	Interval time.Duration
	// Signed is set if a value may be negative.
	Signed bool
	// Buckets is the size of a value that may be a native histogram, and else 0.
	Buckets float64
}

// Histograms reports whether a value may be a native histogram.
func (s *Shape) Histograms() bool { return s.Buckets > 0 }

// SamplesIn returns how many samples a series has in that much time.
func (s *Shape) SamplesIn(d time.Duration) float64 { return float64(d) / float64(s.Interval) }

// Rows describes a set of series. Its methods never change it.
type Rows struct {
	// Series is 0 only if the statistics say that there are none.
	Series float64
	// Measured is set if a server counted Series.
	Measured bool
	// labels counts the distinct values of the labels that have a count.
	labels map[string]float64
	// groups holds what a server counted of aggregations of these series.
	groups []GroupCount
}

// withSeries returns the rows with an estimate in place of their number.
func (r Rows) withSeries(series float64) Rows {
	r.Series, r.Measured = min(series, maxSeries), false
	return r
}

// shrunk returns a part of n, and at least one unless n is none.
func shrunk(n, part float64) float64 { return max(n*part, min(n, 1)) }

// filter returns the series that satisfy every matcher. A matcher on a label
// without a count keeps every series.
func (r Rows) filter(matchers normal.Selector) Rows {
	kept := r
	for _, m := range matchers {
		kept.Measured = false
		values, counted := r.labels[m.Name]
		if !counted {
			continue
		}
		part := selectivity(m, values)
		kept.Series = shrunk(kept.Series, part)
		kept.labels = maps.Clone(kept.labels)
		kept.labels[m.Name] = shrunk(kept.labels[m.Name], part)
		kept.groups = slices.Clone(kept.groups)
		for i, g := range kept.groups {
			if g.Grouping.Has(m.Name) {
				kept.groups[i].Series = shrunk(g.Series, part)
			}
		}
	}
	return kept
}

// selectivity returns the part of a label's values that a matcher accepts.
func selectivity(m *labels.Matcher, values float64) float64 {
	named := 1.0
	if m.Type == labels.MatchRegexp || m.Type == labels.MatchNotRegexp {
		named = float64(len(m.SetMatches()))
	}
	switch {
	case named == 0 || m.Value == "":
		// Counts say nothing of a pattern, or of how often a label is absent.
		return 1
	case m.Type == labels.MatchEqual || m.Type == labels.MatchRegexp:
		return min(named/values, 1)
	default:
		return max(values-named, 1) / values
	}
}

// Group returns the rows of an aggregation.
func (r Rows) Group(g normal.Grouping) Rows {
	grouped := Rows{Series: 1, labels: map[string]float64{}}
	for _, name := range slices.Sorted(maps.Keys(r.labels)) {
		if g.Has(name) {
			grouped.labels[name] = r.labels[name]
			grouped.Series *= r.labels[name]
		}
	}
	if g.Without || len(grouped.labels) < len(g.Labels) {
		grouped.Series *= UnknownGroups
	}
	if g.Without {
		grouped.Series = max(grouped.Series, r.leastWithout(g.Labels))
	}
	// There are no fewer groups than under fewer labels, and no more than under more.
	for _, counted := range r.groups {
		if g.Holds(counted.Grouping) {
			grouped.Series = max(grouped.Series, counted.Series)
			grouped.groups = append(grouped.groups, counted)
		}
	}
	for _, counted := range r.groups {
		if counted.Grouping.Holds(g) {
			grouped.Series = min(grouped.Series, counted.Series)
			grouped.Measured = grouped.Measured || r.Measured && counted.Grouping.Equal(g)
		}
	}
	grouped.Series = min(grouped.Series, r.Series)
	return grouped
}

// leastWithout returns the fewest groups that can be left without some labels: a
// group has at most one series for each combination of their values.
func (r Rows) leastWithout(dropped []string) float64 {
	least := r.Series
	for _, name := range dropped {
		values, counted := r.labels[name]
		if !counted {
			return 0
		}
		least /= values
	}
	return least
}
