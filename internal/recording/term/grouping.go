package term

import (
	"slices"

	"github.com/prometheus/prometheus/promql/parser"
)

// Grouping is the set of labels that an aggregation keeps.
type Grouping struct {
	// Labels is sorted.
	Labels []string
	// Without makes the set every label but Labels.
	Without bool
}

// Has reports whether the set holds a label.
func (g Grouping) Has(label string) bool { return slices.Contains(g.Labels, label) != g.Without }

// Holds reports whether every label of h is in g.
func (g Grouping) Holds(h Grouping) bool {
	if h.Without {
		return g.Without && !slices.ContainsFunc(g.Labels, h.Has)
	}
	return !slices.ContainsFunc(h.Labels, func(label string) bool { return !g.Has(label) })
}

// Equal reports whether g and h are one set.
func (g Grouping) Equal(h Grouping) bool {
	return g.Without == h.Without && slices.Equal(g.Labels, h.Labels)
}

// Union returns the smallest set that holds both.
func (g Grouping) Union(h Grouping) Grouping {
	switch {
	case g.Without:
		return Grouping{Labels: slices.DeleteFunc(slices.Clone(g.Labels), h.Has), Without: true}
	case h.Without:
		return h.Union(g)
	}
	return Grouping{Labels: sorted(slices.Concat(g.Labels, h.Labels))}
}

// Aggregate writes an aggregation of an expression over the grouping.
func (g Grouping) Aggregate(op parser.ItemType, expr string) string {
	return (&parser.AggregateExpr{Op: op, Grouping: g.Labels, Without: g.Without}).ShortString() + "(" + expr + ")"
}
