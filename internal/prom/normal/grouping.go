package normal

import (
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/schema"

	"github.com/planselect/planselect/internal/prom/promexpr"
)

// Grouping is a set of labels, as PromQL's by and without clauses give it.
type Grouping struct {
	// Labels is sorted.
	Labels []string
	// Without makes the set every label but Labels.
	Without bool
}

// NewGrouping returns the set of some labels, or of all but those.
func NewGrouping(names []string, without bool) Grouping {
	return Grouping{Labels: sorted(names), Without: without}
}

func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// AllLabels returns the set of every label.
func AllLabels() Grouping { return Grouping{Without: true} }

// Has reports whether the set holds a label.
func (g Grouping) Has(label string) bool {
	_, listed := slices.BinarySearch(g.Labels, label)
	return listed != g.Without
}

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
	return NewGrouping(slices.Concat(g.Labels, h.Labels), false)
}

// ByName reports whether the grouping lists __name__, __type__ or __unit__, which
// most operators drop.
func (g Grouping) ByName() bool {
	return !g.Without && slices.ContainsFunc(g.Labels, schema.IsMetadataLabel)
}

// String returns "by (a, b)" or "without (a, b)".
func (g Grouping) String() string {
	if g.Without {
		return "without " + LabelList(g.Labels)
	}
	return "by " + LabelList(g.Labels)
}

// Clause returns the grouping as it follows an aggregation's name.
func (g Grouping) Clause() string {
	if !g.Without && len(g.Labels) == 0 {
		return ""
	}
	return " " + g.String()
}

// LabelList returns names in parentheses, quoted where PromQL needs that.
func LabelList(names []string) string {
	written := make([]string, len(names))
	for i, name := range names {
		written[i] = name
		if !model.LegacyValidation.IsValidLabelName(name) || !promexpr.IsIdentifier(name) {
			written[i] = strconv.Quote(name)
		}
	}
	return "(" + strings.Join(written, ", ") + ")"
}
