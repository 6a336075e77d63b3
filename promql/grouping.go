package promql

import (
	"slices"

	"github.com/prometheus/prometheus/schema"
)

// Grouping is a set of labels, as PromQL's by and without clauses give it.
type Grouping struct {
	// Labels is sorted.
	Labels []string
	// Without makes the set every label but Labels.
	Without bool
}

// String returns "by (a, b)" or "without (a, b)".
func (g Grouping) String() string {
	if g.Without {
		return "without " + labelList(g.Labels)
	}
	return "by " + labelList(g.Labels)
}

// clause returns the grouping as it follows an aggregation's name.
func (g Grouping) clause() string {
	if !g.Without && len(g.Labels) == 0 {
		return ""
	}
	return " " + g.String()
}

func newGrouping(names []string, without bool) Grouping {
	names = append([]string(nil), names...)
	slices.Sort(names)
	return Grouping{Labels: slices.Compact(names), Without: without}
}

func allLabels() Grouping { return Grouping{Without: true} }

// union returns the smallest set that holds both.
func (g Grouping) union(h Grouping) Grouping {
	switch {
	case g.Without:
		return Grouping{Labels: slices.DeleteFunc(slices.Clone(g.Labels), h.has), Without: true}
	case h.Without:
		return h.union(g)
	}
	return newGrouping(slices.Concat(g.Labels, h.Labels), false)
}

func (g Grouping) has(label string) bool {
	_, listed := slices.BinarySearch(g.Labels, label)
	return listed != g.Without
}

// holds reports whether every label of h is in g.
func (g Grouping) holds(h Grouping) bool {
	if h.Without {
		return g.Without && !slices.ContainsFunc(g.Labels, h.has)
	}
	return !slices.ContainsFunc(h.Labels, func(label string) bool { return !g.has(label) })
}

// byName reports whether the grouping lists __name__, __type__ or __unit__, which
// most operators drop.
func (g Grouping) byName() bool {
	return !g.Without && slices.ContainsFunc(g.Labels, schema.IsMetadataLabel)
}

// typicalLabels is how many labels a series is taken to have.
const typicalLabels = 8

// width returns how many labels a row has.
func (g Grouping) width() float64 {
	if g.Without {
		return typicalLabels
	}
	return float64(min(len(g.Labels), typicalLabels))
}
