package promql

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/cardinality"
)

// shape is what is known or estimated of a metric or a node's value.
type shape struct {
	cardinality.Set
	// samples is the number in each series, and interval the time between two.
	samples  float64
	interval time.Duration
	// signed and histograms are set if a value may be negative, or a native histogram.
	signed, histograms bool
}

// statistics holds the shapes of metrics and nodes.
type statistics struct {
	metrics map[string]shape
	shapes  map[*node]shape
	// recorders lists the rules that write each metric not yet estimated.
	recorders map[string][]query
	// depth counts the recorded metrics whose estimates are under way.
	depth int
	// native holds the metrics that some query reads as native histograms.
	native  map[string]bool
	assumed map[Assumption]bool
}

func newStatistics() statistics {
	return statistics{
		metrics: map[string]shape{}, shapes: map[*node]shape{}, recorders: map[string][]query{},
		native: map[string]bool{}, assumed: map[Assumption]bool{},
	}
}

// findHistograms notes the metrics that a histogram function reads, unless a
// name or a grouping by le shows them to be classic buckets.
func (s *statistics) findHistograms(expr parser.Node, under bool) {
	switch e := expr.(type) {
	case *parser.Call:
		under = under || strings.HasPrefix(e.Func.Name, "histogram_")
	case *parser.AggregateExpr:
		under = under && (e.Without || !slices.Contains(e.Grouping, "le"))
	case *parser.VectorSelector:
		if name := metricName(e.LabelMatchers); under && !strings.Contains(name, "_bucket") {
			s.native[name] = true
		}
	}
	for child := range parser.ChildrenIter(expr) {
		s.findHistograms(child, under)
	}
}

// metricName returns the metric's name or, failing that, the matchers on it.
func metricName(s Selector) string {
	if name := s.name(); name != "" {
		return name
	}
	return s.metric().String()
}

// estimateRecorded estimates each recorded metric from its rules. It goes by
// name, so that where rules form a cycle their order does not matter.
func (p *planner) estimateRecorded() {
	for _, q := range p.queries {
		if q.Record != "" {
			p.recorders[q.Record] = append(p.recorders[q.Record], q)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.recorders)) {
		p.metric(name)
	}
	// Shapes inside a cycle were estimated from defaults.
	clear(p.shapes)
}

// maxRuleDepth is how far a chain of rules that read each other is followed.
const maxRuleDepth = 100

func (p *planner) metric(name string) shape {
	if s, ok := p.metrics[name]; ok {
		return s
	}
	s := shape{Set: cardinality.Set{Series: float64(p.Defaults.Series)}, interval: p.Defaults.SampleInterval, signed: true}
	declared, rules := p.Metrics[name], p.recorders[name]
	if len(rules) > 0 && p.depth < maxRuleDepth {
		// A rule that reads what it records finds the defaults.
		p.metrics[name] = s
		p.depth++
		s = p.recorded(rules)
		p.depth--
	} else {
		p.assumeDefaults(name, declared)
	}
	s.Series, s.interval = cmp.Or(float64(declared.Series), s.Series), cmp.Or(declared.SampleInterval, s.interval)
	s.signed = s.signed && !declared.NonNegative
	s.histograms = s.histograms || declared.NativeHistograms || p.native[name]
	if len(declared.Labels) > 0 {
		s.Labels = map[string]float64{}
		for label, values := range declared.Labels {
			s.Labels[label] = float64(values)
		}
	}
	p.metrics[name] = s
	return s
}

// recorded returns the shape of what some rules write together.
func (p *planner) recorded(rules []query) shape {
	slices.SortFunc(rules, func(a, b query) int { return compareOperands(operand{node: a.root}, operand{node: b.root}) })
	total := shape{Set: cardinality.Set{Labels: map[string]float64{}}, interval: maxReach}
	for _, q := range rules {
		s := p.shape(q.root)
		total.Series = min(total.Series+s.Series, maxSeries)
		total.interval = min(total.interval, q.schedule.Interval)
		total.signed, total.histograms = total.signed || s.signed, total.histograms || s.histograms
		for label, values := range s.Labels {
			total.Labels[label] = max(total.Labels[label], values)
		}
	}
	return total
}

func (p *planner) assumeDefaults(name string, declared Metric) {
	if declared.Series == 0 {
		p.assume(AssumedSeries, name, strconv.Itoa(p.Defaults.Series))
	}
	if declared.SampleInterval == 0 {
		p.assume(AssumedSampleInterval, name, duration(p.Defaults.SampleInterval))
	}
	if len(declared.Labels) == 0 {
		p.assume(AssumedLabels, name, strconv.Itoa(DefaultGroups))
	}
}

func (s *statistics) assume(statistic Statistic, subject, value string) {
	s.assumed[Assumption{Statistic: statistic, Subject: subject, Value: value}] = true
}

func (s *statistics) assumptions() []Assumption {
	return slices.SortedFunc(maps.Keys(s.assumed), func(a, b Assumption) int {
		return cmp.Or(cmp.Compare(a.Statistic, b.Statistic), cmp.Compare(a.Subject, b.Subject))
	})
}

// selection returns the shape of the series that a selector matches.
func (p *planner) selection(selector Selector) shape {
	s := p.metric(metricName(selector))
	s.Set = s.Select(selector)
	return s
}

// samplesIn returns how many samples a series has in that much time.
func (s shape) samplesIn(d time.Duration) float64 { return float64(d) / float64(s.interval) }
