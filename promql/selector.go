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
	name := s.name()
	if !model.LegacyValidation.IsValidMetricName(name) {
		name = ""
	} else if len(s) == 1 {
		return name
	}
	written := make([]string, 0, 8)
	for _, m := range s {
		if name == "" || !onName(m) {
			written = append(written, m.String())
		}
	}
	return name + "{" + strings.Join(written, ",") + "}"
}

// name returns the metric's name. It is empty unless the only matcher on
// __name__ is an equality.
func (s Selector) name() string {
	i := slices.IndexFunc(s, onName)
	if i < 0 || s[i].Type != labels.MatchEqual || slices.ContainsFunc(s[i+1:], onName) {
		return ""
	}
	return s[i].Value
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
func (s Selector) named() bool { return s.name() != "" }

func (s Selector) lacks(m *labels.Matcher) bool {
	_, found := slices.BinarySearchFunc(s, m, compareMatchers)
	return !found
}

// minus returns the matchers that other lacks.
func (s Selector) minus(other Selector) Selector {
	var rest Selector
	for _, m := range s {
		if other.lacks(m) {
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
	rest := s.optional()
	if len(rest) > maxWidenedMatchers {
		return s.andWithout(rest)
	}
	all := []Selector{s}
	for i := range rest {
		for _, wider := range all {
			all = append(all, wider.minus(rest[i:i+1]))
		}
	}
	return all
}

// optional returns the matchers that a later filter may as well apply. Functions
// drop a series' name, type and unit, so no filter can see those, and more
// series of several metrics could collide once their names are gone.
func (s Selector) optional() Selector {
	if !s.named() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s), func(m *labels.Matcher) bool { return schema.IsMetadataLabel(m.Name) })
}

// andWithout returns s and, if they differ, s without some of its matchers.
func (s Selector) andWithout(dropped Selector) []Selector {
	if len(dropped) == 0 {
		return []Selector{s}
	}
	return []Selector{s, s.minus(dropped)}
}
