// Package estimate says how many series and samples a PromQL expression has.
//
// Each figure comes from the best evidence that there is: what a server counted
// of that very selector and window; else what it counted of a wider selector;
// else the metric's series and label counts, with labels taken to be independent
// and their values equally common; else a default, which is then listed as
// assumed. A recorded metric without statistics has the series of its rules.
package estimate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/prom/normal"
)

// Caps that keep nested unions and subqueries from overflowing.
const (
	maxSeries  = 1e12
	maxSamples = 1e24
)

// Rule is a query of the workload.
type Rule struct {
	Expr *normal.Expr
	// Record is the metric that a recording rule writes, every Interval and with
	// Labels added. Any other query only shows which metrics are histograms.
	Record   string
	Interval time.Duration
	Labels   map[string]string
}

// Estimator sizes expressions, and remembers the answers. It is not safe for
// concurrent use.
type Estimator struct {
	statistics Statistics
	recorders  map[string][]Rule
	// native holds the metrics that some query reads as native histograms.
	native  map[string]bool
	metrics map[string]*metric
	// depth counts the recorded metrics whose estimates are under way.
	depth   int
	shapes  map[normal.ID]*Shape
	samples map[normal.ID]float64
	assumed map[Assumption]bool
}

// New returns an estimator for a workload's statistics and queries.
func New(statistics Statistics, rules []Rule) *Estimator {
	e := &Estimator{
		statistics: statistics, recorders: map[string][]Rule{}, native: map[string]bool{}, metrics: map[string]*metric{},
		shapes: map[normal.ID]*Shape{}, samples: map[normal.ID]float64{}, assumed: map[Assumption]bool{},
	}
	for _, r := range rules {
		e.findHistograms(r.Expr, false)
		if r.Record != "" {
			e.recorders[r.Record] = append(e.recorders[r.Record], r)
		}
	}
	// Going by name, the order of the rules does not matter even in a cycle.
	for _, name := range slices.Sorted(maps.Keys(e.recorders)) {
		e.metric(name)
	}
	// Shapes inside a cycle were estimated from defaults.
	clear(e.shapes)
	return e
}

// findHistograms notes the metrics that a histogram function reads, unless a
// name or a grouping by le shows them to be classic buckets.
func (e *Estimator) findHistograms(x *normal.Expr, under bool) {
	switch x.Kind {
	case normal.Call:
		under = under || readsHistograms(x)
	case normal.Aggregation:
		under = under && (x.Grouping.Without || !x.Grouping.Has(model.BucketLabel))
	case normal.Select:
		if under && !strings.Contains(x.Selector.Subject(), "_bucket") {
			e.native[x.Selector.Subject()] = true
		}
	}
	for _, arg := range x.Args {
		e.findHistograms(arg, under)
	}
}

func readsHistograms(x *normal.Expr) bool { return strings.HasPrefix(x.Op, "histogram_") }

// Of returns the shape of an expression's value, which must not be changed.
func (e *Estimator) Of(x *normal.Expr) *Shape {
	s := e.shapes[x.ID]
	if s == nil {
		s = new(e.estimate(x))
		e.shapes[x.ID] = s
	}
	return s
}

// Samples returns how many samples one instant evaluation reads. A sample counts
// once for each window that holds it, as in Prometheus's query statistics.
func (e *Estimator) Samples(x *normal.Expr) float64 {
	samples, known := e.samples[x.ID]
	if known {
		return samples
	}
	for _, arg := range x.Args {
		samples += e.Samples(arg)
	}
	switch x.Kind {
	case normal.Select:
		samples = e.Of(x).Series * e.Of(x).Samples
	case normal.Subquery:
		samples = min(samples*e.Of(x).Samples, maxSamples)
	}
	e.samples[x.ID] = samples
	return samples
}

// Step returns a subquery's step, which is the default if it states none.
func (e *Estimator) Step(subquery *normal.Expr) time.Duration {
	return cmp.Or(subquery.Step, e.statistics.DefaultStep)
}

// Assumed lists the defaults that the estimates so far rest on, in order.
func (e *Estimator) Assumed() []Assumption {
	return slices.SortedFunc(maps.Keys(e.assumed), func(a, b Assumption) int {
		return cmp.Or(cmp.Compare(a.Statistic, b.Statistic), cmp.Compare(a.Metric, b.Metric))
	})
}
