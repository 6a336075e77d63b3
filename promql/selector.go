package promql

import (
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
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
