// Package cardinality estimates how many series a selection or a grouping has,
// taking labels to be independent and their values equally common.
package cardinality

import (
	"maps"
	"slices"

	"github.com/prometheus/prometheus/model/labels"
)

// UnknownGroups is how many groups the labels without a count make together.
const UnknownGroups = 10

// Set describes a set of series. Its methods never change it.
type Set struct {
	Series float64
	// Labels counts the distinct values of the labels that have a count.
	Labels map[string]float64
}

// Select returns the series that satisfy every matcher, and at least one. A
// matcher on a label without a count keeps every series.
func (s Set) Select(matchers []*labels.Matcher) Set {
	selected := Set{Series: s.Series, Labels: maps.Clone(s.Labels)}
	for _, m := range matchers {
		if values, ok := s.Labels[m.Name]; ok {
			share := selectivity(m, values)
			selected.Series = max(selected.Series*share, 1)
			selected.Labels[m.Name] = max(selected.Labels[m.Name]*share, 1)
		}
	}
	return selected
}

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

// Group returns the groups of an aggregation by, or without, the given labels.
func (s Set) Group(names []string, without bool) Set {
	groups := Set{Series: 1, Labels: map[string]float64{}}
	for _, name := range slices.Sorted(maps.Keys(s.Labels)) {
		if slices.Contains(names, name) != without {
			groups.Labels[name] = s.Labels[name]
			groups.Series *= s.Labels[name]
		}
	}
	if without || len(groups.Labels) < len(names) {
		groups.Series *= UnknownGroups
	}
	groups.Series = min(groups.Series, s.Series)
	return groups
}
