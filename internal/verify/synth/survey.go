package synth

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
)

// workload is what the expressions ask of the data.
type workload struct {
	metrics map[string]*metric
	// reads holds each query's selectors, but for those of recorded names.
	reads     [][]*read
	bySelect  map[*parser.VectorSelector]*read
	producers map[string][]parser.Expr
	// unique holds the labels that tell targets apart, as a join's keys must.
	unique labelNames
	// grouped counts the aggregations that keep each label.
	grouped map[string]int
}

type metric struct {
	Metric
	name   string
	labels labelNames
	reads  []*read
	// constants are the numbers in the expressions that read the metric.
	constants []float64
	counter   bool
	histogram bool
	// bounds are those of a histogram's buckets, in order.
	bounds []float64
	// vanishes is set if an expression tests for the metric's absence.
	vanishes bool
	// joined is set if a join needs the series to be one to a target.
	joined bool
	series map[string]labels.Labels
}

// read is one selector in one query.
type read struct {
	// metrics has several entries if the name is a pattern.
	metrics  []*metric
	matchers map[string][]*labels.Matcher
	// under is the nearest aggregation above the selector, if any.
	under *parser.AggregateExpr
	// alone is set if the matchers fix every key of a join that needs one series.
	alone bool
	// The selector reads back over reach from each of ends, in milliseconds.
	ends  []int64
	reach int64
}

type labelNames map[string]bool

func (n labelNames) sorted() []string { return slices.Sorted(maps.Keys(n)) }

func survey(queries []Query) *workload {
	w := &workload{
		metrics: map[string]*metric{}, bySelect: map[*parser.VectorSelector]*read{},
		producers: map[string][]parser.Expr{}, unique: labelNames{targetLabel: true}, grouped: map[string]int{},
	}
	for _, q := range queries {
		if q.Record != "" {
			w.producers[q.Record] = append(w.producers[q.Record], q.Expr)
		}
	}
	for _, q := range queries {
		var reads []*read
		var constants []float64
		parser.Inspect(q.Expr, func(node parser.Node, path []parser.Node) error {
			switch n := node.(type) {
			case *parser.NumberLiteral:
				constants = append(constants, n.Val)
			case *parser.VectorSelector:
				if w.producers[n.Name] == nil {
					w.bySelect[n] = w.newRead(n, path, q.Times)
					reads = append(reads, w.bySelect[n])
				}
			}
			return nil
		})
		for _, r := range reads {
			for _, m := range r.metrics {
				m.constants = append(m.constants, constants...)
			}
		}
		w.reads = append(w.reads, reads)
	}
	return w
}

func (w *workload) newRead(selector *parser.VectorSelector, path []parser.Node, times []time.Time) *read {
	r := &read{matchers: map[string][]*labels.Matcher{}}
	for _, m := range selector.LabelMatchers {
		r.matchers[m.Name] = append(r.matchers[m.Name], m)
	}
	rng := rand.New(rand.NewPCG(0, 0))
	for i := range 3 {
		if name, ok := satisfy(r.matchers[model.MetricNameLabel], i, rng, "unnamed"); ok && name != "" {
			r.metrics = append(r.metrics, w.metric(name))
		}
	}
	r.metrics = slices.Compact(r.metrics)
	delete(r.matchers, model.MetricNameLabel)
	r.locate(selector, path, times)

	var function string
	for _, node := range path {
		switch n := node.(type) {
		case *parser.AggregateExpr:
			r.under = n
		case *parser.Call:
			function = n.Func.Name
			for _, m := range r.metrics {
				m.vanishes = m.vanishes || strings.HasPrefix(function, "absent")
				m.histogram = m.histogram || function == "histogram_quantile"
			}
		}
	}
	for _, m := range r.metrics {
		m.reads = append(m.reads, r)
		m.counter = m.counter || slices.Contains([]string{"rate", "irate", "increase", "resets"}, function)
		for name := range r.matchers {
			m.labels[name] = true
		}
	}
	return r
}

func (w *workload) metric(name string) *metric {
	if w.metrics[name] == nil {
		w.metrics[name] = &metric{
			name: name, labels: labelNames{targetLabel: true}, series: map[string]labels.Labels{},
			histogram: strings.Contains(name, "_bucket"),
		}
	}
	return w.metrics[name]
}

// locate follows the offsets, ranges and @ modifiers down to the selector.
func (r *read) locate(selector *parser.VectorSelector, path []parser.Node, times []time.Time) {
	for _, t := range times {
		r.ends = append(r.ends, t.UnixMilli())
	}
	shift := func(at *int64, offset time.Duration) {
		if at != nil {
			r.ends, r.reach = []int64{*at}, 0
		}
		for i := range r.ends {
			r.ends[i] -= offset.Milliseconds()
		}
	}
	reach := memstore.Lookback
	for _, node := range path {
		switch n := node.(type) {
		case *parser.SubqueryExpr:
			shift(n.Timestamp, n.OriginalOffset)
			r.reach += n.Range.Milliseconds()
		case *parser.MatrixSelector:
			reach = n.Range
		}
	}
	shift(selector.Timestamp, selector.OriginalOffset)
	r.reach += reach.Milliseconds()
}
