package recording

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/cardinality"
	"github.com/planselect/planselect/internal/recording/term"
	"github.com/planselect/planselect/promql"
)

// Caps that keep nested unions and subqueries from overflowing.
const (
	maxSeries  = 1e12
	maxSamples = 1e24
)

// size is a term's series, and the samples that one evaluation of it reads.
type size struct {
	cardinality.Set
	samples float64
	// interval is the time between two samples of a selector.
	interval time.Duration
}

// recorder is a recording rule with its group.
type recorder struct {
	*rule
	group *group
}

// excludedBy reports whether the labels that the rule sets fail a matcher.
func (r recorder) excludedBy(matchers []*labels.Matcher) bool {
	return slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return r.labels.Has(m.Name) && !m.Matches(r.labels.Get(m.Name)) })
}

// estimator sizes terms from a workload's statistics. The size of a recorded
// metric follows from its rules.
type estimator struct {
	workload  *promql.Workload
	recorders map[string][]recorder
	sizes     map[string]size
	// open holds the rules being sized. One that reads itself finds the defaults.
	open map[*rule]bool
	// assumed holds the metrics whose series were not given.
	assumed map[string]bool
}

func newEstimator(w *promql.Workload, groups []*group) *estimator {
	e := &estimator{
		workload: w, recorders: map[string][]recorder{},
		sizes: map[string]size{}, open: map[*rule]bool{}, assumed: map[string]bool{},
	}
	for _, g := range groups {
		for _, r := range g.rules {
			if r.record != "" {
				e.recorders[r.record] = append(e.recorders[r.record], recorder{r, g})
			}
		}
	}
	// In a cycle of rules, sizes depend on where one starts. That must not move
	// as rules are added.
	for _, g := range groups {
		for _, r := range g.rules {
			if r.term != nil && !isAdded(r.record) {
				e.result(r)
			}
		}
	}
	return e
}

func (e *estimator) result(r *rule) size {
	e.open[r] = true
	defer delete(e.open, r)
	return e.of(r.term)
}

// series returns how many series a rule with that term records.
func (e *estimator) series(t *term.Term) float64 { return math.Ceil(e.of(t).Series) }

func (e *estimator) of(t *term.Term) size {
	s, known := e.sizes[t.Text]
	if known {
		return s
	}
	if selector := t.Selector(); selector != nil {
		s = e.selection(t.Metric(), selector.LabelMatchers)
		s.samples = s.Series * max(float64(t.Range())/float64(s.interval), 1)
	} else {
		s.Set = e.rows(t)
		for _, arg := range t.Args {
			s.samples += e.of(arg).samples
		}
	}
	if q, ok := t.Expr.(*parser.SubqueryExpr); ok {
		s.samples *= max(float64(q.Range)/float64(cmp.Or(q.Step, e.workload.Defaults.Interval, promql.DefaultInterval)), 1)
	}
	s.Series, s.samples = min(s.Series, maxSeries), min(s.samples, maxSamples)
	e.sizes[t.Text] = s
	return s
}

func (e *estimator) selection(metric string, matchers []*labels.Matcher) size {
	declared, defaults := e.workload.Metrics[metric], e.workload.Defaults
	recorded, isRecorded := e.recorded(metric, matchers)
	if isRecorded && declared.Series == 0 {
		return recorded
	}
	if declared.Series == 0 {
		e.assumed[metric] = true
	}
	all := cardinality.Set{Series: float64(cmp.Or(declared.Series, defaults.Series, promql.DefaultSeries)), Labels: map[string]float64{}}
	for label, values := range declared.Labels {
		all.Labels[label] = float64(values)
	}
	return size{
		Set:      all.Select(matchers),
		interval: cmp.Or(declared.SampleInterval, recorded.interval, defaults.SampleInterval, promql.DefaultSampleInterval),
	}
}

// recorded adds up the rules whose series the matchers may select.
func (e *estimator) recorded(metric string, matchers []*labels.Matcher) (size, bool) {
	total := size{Set: cardinality.Set{Labels: map[string]float64{}}}
	for _, r := range e.recorders[metric] {
		if r.term == nil || e.open[r.rule] || r.excludedBy(matchers) {
			continue
		}
		rows := e.result(r.rule).Select(matchers)
		total.Series += rows.Series
		// Groups come fastest first.
		total.interval = cmp.Or(total.interval, r.group.every)
		for label, values := range rows.Labels {
			total.Labels[label] = max(total.Labels[label], values)
		}
	}
	return total, total.interval > 0
}

func (e *estimator) rows(t *term.Term) cardinality.Set {
	var operands []cardinality.Set
	for _, arg := range t.Args {
		if hasSeries(arg) {
			operands = append(operands, e.of(arg).Set)
		}
	}
	if len(operands) == 0 || !hasSeries(t) {
		return cardinality.Set{Series: 1}
	}
	rows := operands[0]
	switch expr := t.Expr.(type) {
	case *parser.AggregateExpr:
		groups := rows.Group(expr.Grouping, expr.Without)
		if !t.PicksRows() {
			return groups
		}
		if k, ok := t.Args[0].Expr.(*parser.NumberLiteral); ok && k.Val >= 1 {
			rows.Series = min(rows.Series, k.Val*groups.Series)
		}
	case *parser.BinaryExpr:
		if len(operands) == 2 {
			return joined(expr, rows, operands[1])
		}
	case *parser.Call:
		switch expr.Func.Name {
		case "absent", "absent_over_time":
			return cardinality.Set{Series: 1}
		case "histogram_quantile", "histogram_fraction":
			rows.Series = max(rows.Series/max(rows.Labels[model.BucketLabel], 1), 1)
		}
	}
	return rows
}

func hasSeries(t *term.Term) bool { return t.IsVector() || t.Expr.Type() == parser.ValueTypeMatrix }

func joined(expr *parser.BinaryExpr, left, right cardinality.Set) cardinality.Set {
	switch card := expr.VectorMatching.Card; {
	case expr.Op == parser.LOR:
		left.Series += right.Series
	case card == parser.CardOneToMany, card == parser.CardOneToOne && right.Series < left.Series:
		return right
	}
	return left
}
