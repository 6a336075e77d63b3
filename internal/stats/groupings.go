package stats

import (
	"slices"

	"github.com/planselect/planselect/promql"
)

// A grouping is a set of labels: those that it lists or, with Without, all others.

func by(names ...string) promql.Grouping {
	return promql.Grouping{Labels: slices.Compact(slices.Sorted(slices.Values(names)))}
}

// labelsOf returns the labels that some matchers look at.
func labelsOf(matchers promql.Selector) promql.Grouping {
	names := make([]string, len(matchers))
	for i, m := range matchers {
		names[i] = m.Name
	}
	return by(names...)
}

func complement(g promql.Grouping) promql.Grouping {
	return promql.Grouping{Labels: g.Labels, Without: !g.Without}
}

func intersection(a, b promql.Grouping) promql.Grouping {
	switch {
	case a.Without && b.Without:
		return complement(by(slices.Concat(a.Labels, b.Labels)...))
	case a.Without:
		return by(without(b.Labels, a.Labels)...)
	case b.Without:
		return by(without(a.Labels, b.Labels)...)
	default:
		return by(without(a.Labels, without(a.Labels, b.Labels))...)
	}
}

func union(a, b promql.Grouping) promql.Grouping {
	return complement(intersection(complement(a), complement(b)))
}

func without(names, dropped []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(dropped, name) })
}
