package estimate

import (
	"cmp"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/planselect/planselect/internal/prom/normal"
)

// metric is what is known of one metric, with the defaults filled in.
type metric struct {
	Shape
	// counts holds what a server counted, by selector.
	counts  []countedSelector
	partial bool
	// outputs is set if the metric's series are estimated from its rules.
	outputs []output
}

// output is what one recording rule writes.
type output struct {
	Rule
	shape *Shape
}

// maxRuleDepth is how far a chain of rules that read each other is followed.
const maxRuleDepth = 100

func (e *Estimator) metric(name string) *metric {
	if m := e.metrics[name]; m != nil {
		return m
	}
	m := &metric{Shape: Shape{
		Rows: Rows{Series: e.statistics.DefaultSeries}, Interval: e.statistics.DefaultSampleInterval, Signed: true,
	}}
	// A rule that reads what it records finds the defaults.
	e.metrics[name] = m
	declared := e.statistics.Metrics[name]
	recorded := len(e.recorders[name]) > 0 && e.depth < maxRuleDepth
	if recorded {
		m.outputs = e.outputs(e.recorders[name])
		m.Shape = union(m.outputs)
	} else {
		e.assumeDefaults(name, declared)
	}
	// A recorded name is absent until its rules are loaded, and no longer.
	if !recorded || !declared.Absent {
		m.declare(declared)
	}
	if declared.Histograms || e.native[name] {
		if declared.Buckets == 0 && m.Buckets == 0 && !declared.Absent {
			e.assumed[Assumption{Buckets, name}] = true
		}
		m.Buckets = cmp.Or(declared.Buckets, m.Buckets, UnknownBuckets)
	}
	return m
}

// declare puts what the statistics say in place of what was estimated.
func (m *metric) declare(declared Metric) {
	if declared.Series > 0 || declared.Absent {
		m.Series, m.outputs = declared.Series, nil
	}
	if len(declared.Labels) > 0 {
		m.labels = declared.Labels
	}
	m.Interval = cmp.Or(declared.SampleInterval, m.Interval)
	m.Signed = m.Signed && !declared.NonNegative
	m.counts, m.partial = bySelector(declared.Counts), declared.Partial
}

func (e *Estimator) assumeDefaults(name string, declared Metric) {
	if declared.Absent {
		return
	}
	if declared.Series == 0 {
		e.assumed[Assumption{Series, name}] = true
	}
	if declared.SampleInterval == 0 {
		e.assumed[Assumption{SampleInterval, name}] = true
	}
	if len(declared.Labels) == 0 && len(declared.Counts) == 0 {
		e.assumed[Assumption{Labels, name}] = true
	}
}

func (e *Estimator) outputs(rules []Rule) []output {
	e.depth++
	defer func() { e.depth-- }()
	slices.SortFunc(rules, func(a, b Rule) int { return normal.Compare(a.Expr, b.Expr) })
	outputs := make([]output, len(rules))
	for i, r := range rules {
		outputs[i] = output{r, e.Of(r.Expr)}
	}
	return outputs
}

// union returns the shape of what some rules write together.
func union(outputs []output) Shape {
	total := Shape{Rows: Rows{labels: map[string]float64{}}, Interval: outputs[0].Interval}
	type label struct{ name, value string }
	static, staticValues := map[label]bool{}, map[string]float64{}
	for _, o := range outputs {
		total.Series = min(total.Series+o.shape.Series, maxSeries)
		total.Interval = min(total.Interval, o.Interval)
		total.Signed = total.Signed || o.shape.Signed
		total.Buckets = max(total.Buckets, o.shape.Buckets)
		for name, values := range o.shape.labels {
			total.labels[name] = max(total.labels[name], values)
		}
		for name, value := range o.Labels {
			if !static[label{name, value}] {
				static[label{name, value}] = true
				staticValues[name]++
			}
		}
	}
	for name, values := range staticValues {
		total.labels[name] = max(total.labels[name], values)
	}
	return total
}

// Select returns the shape of the series that a selector matches in a window of
// some length, which is 0 for an instant selector.
func (e *Estimator) Select(selector normal.Selector, window time.Duration) Shape {
	m := e.metric(selector.Subject())
	filters := selector.Filters()
	if counted := m.closest(filters); counted != nil {
		return m.fromCounts(counted, filters, window)
	}
	s := m.Shape
	if outputs, rest := matching(m.outputs, filters); len(rest) < len(filters) && len(outputs) > 0 {
		s.Rows, filters = union(outputs).Rows, rest
	}
	s.Rows = s.filter(filters)
	s.Samples = max(s.SamplesIn(window), 1)
	return s
}

// matching applies the matchers on labels that rules set themselves. It returns
// the rules that pass, and the other matchers.
func matching(outputs []output, filters normal.Selector) (passed []output, rest normal.Selector) {
	passed = slices.Clone(outputs)
	for _, m := range filters {
		if !slices.ContainsFunc(outputs, func(o output) bool { return o.Labels[m.Name] != "" }) {
			rest = append(rest, m)
		}
		passed = slices.DeleteFunc(passed, func(o output) bool { return o.fails(m) })
	}
	return passed, rest
}

func (o output) fails(m *labels.Matcher) bool {
	value := o.Labels[m.Name]
	return value != "" && !m.Matches(value)
}
