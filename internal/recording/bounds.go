package recording

import (
	"math"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/promql"
)

// span is the least and the most that a figure can be.
type span struct{ low, high float64 }

var unknown = span{0, math.Inf(1)}

func (s span) plus(t span) span     { return span{s.low + t.low, s.high + t.high} }
func (s span) times(n float64) span { return span{s.low * n, s.high * n} }

// bounds holds the series that an expression returns, and the samples that one
// evaluation reads, as far as the statistics pin them down. Unlike an estimate,
// it assumes nothing of how series are spread over labels or over time.
type bounds struct{ series, samples span }

// present is how far back a count of the present moment is taken to hold. A
// longer window also holds the series that have ended since.
const present = time.Hour

type bounder struct {
	*book
	known map[normal.ID]bounds
}

func newBounder(b *book) *bounder { return &bounder{b, map[normal.ID]bounds{}} }

func (b *bounder) of(x *normal.Expr) bounds {
	if found, ok := b.known[x.ID]; ok {
		return found
	}
	// A rule that reads what it records finds this.
	b.known[x.ID] = bounds{unknown, unknown}
	var found bounds
	if x.Kind == normal.Select {
		found = b.selection(x)
	} else {
		found.series = b.series(x)
		for _, arg := range x.Args {
			found.samples = found.samples.plus(b.of(arg).samples)
		}
	}
	if x.Kind == normal.Subquery {
		steps := float64(x.Window.Range) / float64(b.estimate.Step(x))
		found.samples = span{found.samples.low * math.Floor(steps), found.samples.high * (steps + 1)}
	}
	b.known[x.ID] = found
	return found
}

// series bounds the result of anything but a selector.
func (b *bounder) series(x *normal.Expr) span {
	inputs := x.Vectors()
	if len(inputs) == 0 || x.Type == parser.ValueTypeScalar || x.Is(normal.Call, "vector", "absent", "absent_over_time") {
		return span{0, 1}
	}
	first, last := b.of(inputs[0]).series, b.of(inputs[len(inputs)-1]).series
	switch {
	case x.Is(normal.Binary, "or") && len(inputs) == 1:
		return span{0, first.high + 1}
	case x.Is(normal.Binary, "or"):
		return span{0, first.high + last.high}
	case x.Is(normal.Binary, "and", "unless"):
		return span{0, max(first.high, 1)}
	case x.Kind == normal.Binary && x.Matching != nil && x.Matching.Card == parser.CardOneToOne:
		return span{0, min(first.high, last.high)}
	case x.Kind == normal.Binary:
		return span{0, max(first.high, last.high)}
	case x.Kind == normal.Subquery && last.high > 1, x.Is(normal.Call, "histogram_quantiles"):
		return unknown
	case x.Is(normal.Call, "histogram_quantile", "histogram_fraction"):
		return span{0, min(last.high, b.histograms(inputs[len(inputs)-1]))}
	case x.Kind != normal.Aggregation || x.PicksRows() || x.Op == "count_values":
		return span{min(last.low, 1), last.high}
	}
	return span{min(last.low, 1), min(last.high, b.groups(inputs[len(inputs)-1], x.Grouping))}
}

// histograms returns the most classic histograms that some buckets can make.
func (b *bounder) histograms(buckets *normal.Expr) float64 {
	if !buckets.Is(normal.Aggregation, "sum") || buckets.Grouping.Without {
		return math.Inf(1)
	}
	others := slices.DeleteFunc(slices.Clone(buckets.Grouping.Labels), func(label string) bool { return label == labels.BucketLabel })
	return b.groups(buckets.Args[0], normal.NewGrouping(others, false))
}

// groups returns the most groups that the series of x can fall into.
func (b *bounder) groups(x *normal.Expr, by normal.Grouping) float64 {
	most := math.Inf(1)
	if !by.Without {
		most = 1
		for _, label := range by.Labels {
			most *= max(b.values(x, label), 1)
		}
	}
	// What was counted of a selector holds for any function of its single series.
	for len(x.Vectors()) == 1 && x.Matching == nil && !writesLabels(x) && x.Kind != normal.Subquery && x.Kind != normal.Aggregation {
		x = x.Vectors()[0]
	}
	if x.Kind != normal.Select {
		return most
	}
	for _, count := range b.covering(x) {
		for _, counted := range count.Groups {
			if counted.Grouping.Holds(by) {
				most = min(most, counted.Series)
			}
		}
	}
	return most
}

func writesLabels(x *normal.Expr) bool {
	return x.Is(normal.Call, "label_replace", "label_join", "info", "histogram_quantiles") || x.Op == "count_values"
}

// values returns the most values that a label can have among the series of x.
func (b *bounder) values(x *normal.Expr, label string) float64 {
	if writesLabels(x) || x.Kind == normal.Subquery {
		return b.of(x).series.high
	}
	if x.Kind != normal.Select {
		total := 0.0
		for _, input := range x.Vectors() {
			total += b.values(input, label)
		}
		return total
	}
	most := b.of(x).series.high
	if counted := b.evidence(x).Labels[label]; counted > 0 && len(b.covering(x)) > 0 {
		most = min(most, counted)
	}
	for _, m := range x.Selector {
		switch {
		case m.Name != label:
		case m.Type == labels.MatchEqual:
			most = 1
		case m.Type == labels.MatchRegexp && len(m.SetMatches()) > 0:
			most = min(most, float64(len(m.SetMatches())))
		}
	}
	return most
}

// evidence returns the statistics of a selector's metric. Partial figures are
// none, and nor is a metric's absence, which may end at any moment.
func (b *bounder) evidence(selector *normal.Expr) estimate.Metric {
	if m := b.statistics.Metrics[selector.Selector.Subject()]; !m.Partial && !m.Absent {
		return m
	}
	return estimate.Metric{}
}

// counts returns all that was counted of a selector's metric.
func (b *bounder) counts(selector *normal.Expr) []estimate.Count {
	m := b.evidence(selector)
	if m.Series == 0 {
		return m.Counts
	}
	return append(slices.Clone(m.Counts), estimate.Count{Series: m.Series, Samples: m.Series})
}

// covering returns the counts that include every series of a selector.
func (b *bounder) covering(selector *normal.Expr) []estimate.Count {
	if !selector.Window.Trails() {
		return nil
	}
	reach := selector.Window.Range + selector.Window.Offset
	wider := slices.DeleteFunc(slices.Clone(b.counts(selector)), func(c estimate.Count) bool {
		return slices.ContainsFunc(c.Filters, selector.Selector.Lacks)
	})
	longer := slices.DeleteFunc(slices.Clone(wider), func(c estimate.Count) bool { return c.Window < reach })
	if len(longer) == 0 && reach <= present {
		return wider
	}
	return longer
}

func (b *bounder) selection(x *normal.Expr) bounds {
	if len(b.counts(x)) == 0 {
		return b.recorded(x)
	}
	found, window := bounds{unknown, unknown}, x.Window.Range
	densest, sparsest := b.evidence(x).SampleInterval, b.workload.Metrics[x.Selector.Subject()].SparsestInterval
	for _, c := range b.covering(x) {
		found.series.high = min(found.series.high, c.Series)
		if c.Window >= window+x.Window.Offset {
			found.samples.high = min(found.samples.high, c.Samples)
		}
	}
	if window == 0 || densest > 0 {
		found.samples.high = min(found.samples.high, found.series.high*max(math.Ceil(float64(window)/float64(max(densest, 1))), 1))
	}
	for _, c := range b.counts(x) {
		if x.Window != (normal.Window{Range: window}) || c.Window > window || slices.ContainsFunc(x.Selector.Filters(), c.Filters.Lacks) {
			continue
		}
		found.series.low = max(found.series.low, c.Series)
		found.samples.low = max(found.samples.low, c.Samples)
		if c.Window == 0 && sparsest > 0 {
			found.samples.low = max(found.samples.low, c.Series*float64(window/sparsest))
		}
	}
	return found
}

// recorded bounds a selector by the rules of its name, if nothing else writes it.
func (b *bounder) recorded(x *normal.Expr) bounds {
	name := x.Selector.Name()
	if len(b.recorders[name]) == 0 || !b.ownsName(name) {
		return bounds{unknown, unknown}
	}
	var total bounds
	for _, r := range b.recorders[name] {
		if r.term == nil {
			return bounds{unknown, unknown}
		}
		series := b.of(r.term.Normal).series
		if len(x.Selector.Filters()) > 0 {
			series.low = 0
		}
		total.samples = total.samples.plus(series.times(max(x.Window.Range.Seconds()*r.group.rate(), 1)))
		if x.Window.Range > present && series.high > 1 {
			series.high = math.Inf(1)
		}
		total.series = total.series.plus(series)
	}
	return total
}

// ownsName reports whether only the book's rules are known to write a name. An
// added name ends in a hash, so that it takes evidence to doubt it.
func (b *book) ownsName(name string) bool {
	m := b.workload.Metrics[name]
	return !b.outside.recorded[name] && (effect.IsAdded(name) || m.Writers == promql.OwnRulesOnly && !m.Partial)
}
