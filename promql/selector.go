package promql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/schema"
)

// Selector is a set of matchers that a series must all satisfy. A metric's name
// is a matcher on __name__.
type Selector []*labels.Matcher

// String returns the selector for people to read, as in `m{job="api"}`.
func (s Selector) String() string {
	name, rest := s.split()
	if !model.LegacyValidation.IsValidMetricName(name) {
		name, rest = "", s
	}
	if name != "" && len(rest) == 0 {
		return name
	}
	written := make([]string, len(rest))
	for i, m := range rest {
		written[i] = m.String()
	}
	return name + "{" + strings.Join(written, ",") + "}"
}

// split returns the metric's name and the other matchers. The name is empty
// unless the only matcher on __name__ is an equality.
func (s Selector) split() (string, Selector) {
	i := slices.IndexFunc(s, onName)
	if i < 0 || s[i].Type != labels.MatchEqual || s[i].Value == "" || slices.ContainsFunc(s[i+1:], onName) {
		return "", s
	}
	return s[i].Value, slices.Concat(s[:i], s[i+1:])
}

func onName(m *labels.Matcher) bool { return m.Name == model.MetricNameLabel }

// normalized returns the matchers in order, each once.
func (s Selector) normalized() Selector {
	return slices.CompactFunc(slices.SortedFunc(slices.Values(s), compareMatchers), sameMatcher)
}

func compareMatchers(a, b *labels.Matcher) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type), strings.Compare(a.Value, b.Value))
}

func sameMatcher(a, b *labels.Matcher) bool { return compareMatchers(a, b) == 0 }

// metric returns the matchers on __name__.
func (s Selector) metric() Selector {
	return slices.DeleteFunc(slices.Clone(s), func(m *labels.Matcher) bool { return !onName(m) })
}

// named reports whether the selector reads one metric, known by its name.
func (s Selector) named() bool {
	name, _ := s.split()
	return name != ""
}

// minus returns the matchers that other lacks.
func (s Selector) minus(other Selector) Selector {
	var rest Selector
	for _, m := range s {
		if _, found := slices.BinarySearchFunc(other, m, compareMatchers); !found {
			rest = append(rest, m)
		}
	}
	return rest
}

// labels returns the labels that the matchers look at.
func (s Selector) labels() Grouping {
	names := make([]string, len(s))
	for i, m := range s {
		names[i] = m.Name
	}
	return newGrouping(names, false)
}

// maxWidenedMatchers is the most matchers of which every subset is tried.
const maxWidenedMatchers = 6

// widenings returns the selectors on the same metric with a subset of s's
// matchers, s included. They are chosen by syntax alone, so nothing is assumed
// of what a regular expression or an empty value matches.
func (s Selector) widenings() []Selector {
	// Functions drop a series' name, type and unit, so no later filter can see those.
	rest := slices.DeleteFunc(slices.Clone(s), func(m *labels.Matcher) bool { return schema.IsMetadataLabel(m.Name) })
	switch {
	case !s.named():
		// More series could collide once a function drops their names.
		return []Selector{s}
	case len(rest) > maxWidenedMatchers:
		return []Selector{s, s.minus(rest)}
	}
	all := []Selector{s}
	for i := range rest {
		for _, wider := range all {
			all = append(all, wider.minus(rest[i:i+1]))
		}
	}
	return all
}
