package normal

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/prom/promexpr"
)

// Selector is a set of matchers that a series must all satisfy, in order. A
// metric's name is a matcher on __name__.
type Selector []*labels.Matcher

// NewSelector returns the matchers in order, each once.
func NewSelector(matchers []*labels.Matcher) Selector {
	ordered := slices.SortedFunc(slices.Values(matchers), compareMatchers)
	return slices.CompactFunc(ordered, func(a, b *labels.Matcher) bool { return compareMatchers(a, b) == 0 })
}

func compareMatchers(a, b *labels.Matcher) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type), strings.Compare(a.Value, b.Value))
}

func onName(m *labels.Matcher) bool { return m.Name == model.MetricNameLabel }

// Name returns the metric's name. It is empty unless the only matcher on
// __name__ is an equality.
func (s Selector) Name() string {
	i := slices.IndexFunc(s, onName)
	if i < 0 || s[i].Type != labels.MatchEqual || slices.ContainsFunc(s[i+1:], onName) {
		return ""
	}
	return s[i].Value
}

// Subject returns the metric's name or, failing that, the matchers on it.
// Statistics are filed under it.
func (s Selector) Subject() string {
	if name := s.Name(); name != "" {
		return name
	}
	return s.Metric().String()
}

// Metric returns the matchers on __name__.
func (s Selector) Metric() Selector {
	return slices.DeleteFunc(slices.Clone(s), func(m *labels.Matcher) bool { return !onName(m) })
}

// Filters returns the matchers that are not on __name__.
func (s Selector) Filters() Selector { return slices.DeleteFunc(slices.Clone(s), onName) }

// Lacks reports whether m is not written among the matchers.
func (s Selector) Lacks(m *labels.Matcher) bool {
	_, found := slices.BinarySearchFunc(s, m, compareMatchers)
	return !found
}

// Minus returns the matchers that other lacks.
func (s Selector) Minus(other Selector) Selector {
	var rest Selector
	for _, m := range s {
		if other.Lacks(m) {
			rest = append(rest, m)
		}
	}
	return rest
}

// Labels returns the labels that the matchers look at.
func (s Selector) Labels() Grouping {
	names := make([]string, len(s))
	for i, m := range s {
		names[i] = m.Name
	}
	return NewGrouping(names, false)
}

// Key is equal for two selectors exactly if they are, and is quicker than String.
func (s Selector) Key() string {
	key := make([]byte, 0, 128)
	for _, m := range s {
		key = append(key, byte(m.Type))
		for _, text := range [...]string{m.Name, m.Value} {
			key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
		}
	}
	return string(key)
}

// String returns the selector as PromQL, as in `m{job="api"}`.
func (s Selector) String() string {
	name := s.Name()
	switch {
	case !model.LegacyValidation.IsValidMetricName(name) || !promexpr.IsIdentifier(name):
		return s.inBraces()
	case len(s) == 1:
		return name
	}
	return name + s.Filters().inBraces()
}

func (s Selector) inBraces() string {
	written := make([]string, len(s))
	for i, m := range s {
		written[i] = m.String()
	}
	return "{" + strings.Join(written, ",") + "}"
}
