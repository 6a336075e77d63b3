package against

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/internal/verify/synth"
)

// Limits on a world.
const (
	maxRules       = 1000
	maxEvaluations = 1_000_000
	// maxRetries bounds the evaluations that are made one by one, once a range query has failed.
	maxRetries = 5000
)

// world is generated series, and what the rules behind a pair record from them.
// Every rule runs at the multiples of its interval, and has always been running.
type world struct {
	engine *prom.Engine
	timeline
	// order holds the pair and its rules, each after those that it reads, and
	// history how long before the watched period each is read.
	order   []*item
	history map[*item]time.Duration
	// oldItems counts those of the old deployment, which come first.
	oldItems int
	// evaluations counts those of all rules.
	evaluations int
	scraped     *memstore.Store
	// recorded holds what each rule wrote.
	recorded map[*item][]prom.Series
}

func (c *comparison) newWorld(p pair, t timeline) (*world, error) {
	w := &world{engine: c.engine, timeline: t, history: map[*item]time.Duration{}}
	w.visit(p.old)
	w.oldItems = len(w.order)
	w.visit(p.new)
	if len(w.order) > maxRules {
		return nil, fmt.Errorf("it reads more than %d rules", maxRules)
	}
	for _, it := range slices.Backward(w.order) {
		if err := memstore.CheckSize(it.tree, c.subqueryStep); err != nil {
			return nil, err
		}
		for _, s := range w.stretchesOf(it) {
			w.evaluations += s.steps
		}
		if w.evaluations > maxEvaluations {
			return nil, fmt.Errorf("its rules need more than %d evaluations", maxEvaluations)
		}
		for _, input := range it.inputs {
			w.history[input] = max(w.history[input], w.history[it]+it.every+it.reach())
		}
	}
	return w, nil
}

func (w *world) visit(it *item) {
	if _, seen := w.history[it]; seen || it.tree == nil || len(w.history) > maxRules {
		return
	}
	w.history[it] = 0
	for _, input := range it.inputs {
		w.visit(input)
	}
	w.order = append(w.order, it)
}

func (w *world) stretchesOf(it *item) []stretch { return w.stretches(it.every, w.history[it]) }

// populate generates the scraped series, and runs the rules that the pair reads.
// A rule in a cycle sees nothing of those that come after it.
func (w *world) populate(ctx context.Context, opts synth.Options) error {
	isRead := map[*item]bool{}
	for _, it := range w.order {
		for _, input := range it.inputs {
			isRead[input] = true
		}
	}
	var queries []synth.Query
	for _, it := range w.order {
		q := synth.Query{Expr: it.tree}
		for _, s := range w.stretchesOf(it) {
			q.Times = append(q.Times, s.times()...)
		}
		if isRead[it] {
			q.Record = it.name
		}
		queries = append(queries, q)
		for _, expr := range narrowedInputs(it, it.selectors, maxNarrowing) {
			queries = append(queries, synth.Query{Expr: expr})
		}
	}
	var err error
	if w.scraped, err = synth.Generate(ctx, queries, opts); err != nil {
		return err
	}
	w.recorded = map[*item][]prom.Series{}
	for _, it := range w.order {
		if !isRead[it] {
			continue
		}
		if w.recorded[it], err = w.record(ctx, it); err != nil {
			return err
		}
	}
	return nil
}

// maxNarrowing is through how many rules a matcher is followed down.
const maxNarrowing = 2

// narrowedInputs returns the expressions of an item's inputs, with the matchers that
// the item puts on their results moved to their selectors. Series made for those
// are what the matchers pick and refuse.
func narrowedInputs(it *item, selectors []*parser.VectorSelector, depth int) []parser.Expr {
	var all []parser.Expr
	for _, selector := range selectors {
		i := slices.IndexFunc(it.inputs, func(input *item) bool { return input.tree != nil && input.mayMatch(selector.LabelMatchers) })
		if i < 0 || depth == 0 {
			continue
		}
		input := it.inputs[i]
		moved := slices.DeleteFunc(slices.Clone(selector.LabelMatchers), func(m *labels.Matcher) bool {
			return m.Name == model.MetricNameLabel || input.settings.labels.Has(m.Name)
		})
		narrowed, err := memstore.NewParser().ParseExpr(input.tree.String())
		if len(moved) == 0 || err != nil {
			continue
		}
		inner := selectorsOf(narrowed)
		for _, s := range inner {
			s.LabelMatchers = append(s.LabelMatchers, moved...)
		}
		all = append(append(all, narrowed), narrowedInputs(input, inner, depth-1)...)
	}
	return all
}

// record returns the series that a rule writes, each ending in a stale marker
// wherever it drops out of the result.
func (w *world) record(ctx context.Context, rule *item) ([]prom.Series, error) {
	written := map[string]*prom.Series{}
	view := w.viewOf(rule)
	for _, s := range w.stretchesOf(rule) {
		result, err := w.evaluate(ctx, view, rule.tree, s)
		if err != nil {
			return nil, err
		}
		for _, series := range result.series {
			set := labels.NewBuilder(series.Metric).Set(model.MetricNameLabel, rule.name)
			rule.settings.labels.Range(func(l labels.Label) { set.Set(l.Name, l.Value) })
			key := set.Labels().String()
			if written[key] == nil {
				written[key] = &prom.Series{Metric: set.Labels()}
			}
			written[key].Floats = append(written[key].Floats, series.Floats...)
			written[key].Histograms = append(written[key].Histograms, series.Histograms...)
		}
	}
	var all []prom.Series
	for _, key := range slices.Sorted(maps.Keys(written)) {
		all = append(all, withStaleMarkers(*written[key], rule.every.Milliseconds()))
	}
	return all, nil
}

func withStaleMarkers(s prom.Series, every int64) prom.Series {
	var times []int64
	for _, p := range s.Floats {
		times = append(times, p.T)
	}
	for _, p := range s.Histograms {
		times = append(times, p.T)
	}
	slices.Sort(times)
	for i, t := range times {
		if i+1 == len(times) || times[i+1] > t+every {
			s.Floats = append(s.Floats, prom.FPoint{T: t + every, F: math.Float64frombits(value.StaleNaN)})
		}
	}
	slices.SortStableFunc(s.Floats, func(a, b prom.FPoint) int { return cmp.Compare(a.T, b.T) })
	return s
}

// viewOf returns the series that an item sees.
func (w *world) viewOf(it *item) memstore.SelectFunc {
	var recorded []prom.Series
	for _, input := range it.inputs {
		for _, series := range w.recorded[input] {
			if !it.seesAtOnce(input) {
				series = justLater(series)
			}
			recorded = append(recorded, series)
		}
	}
	return func(matchers ...*labels.Matcher) []prom.Series {
		selected := w.scraped.Select(matchers...)
		for _, series := range recorded {
			if memstore.Matches(series.Metric, matchers) {
				selected = append(selected, series)
			}
		}
		return selected
	}
}

// justLater moves the samples a millisecond on, out of sight of an evaluation at their own time.
func justLater(s prom.Series) prom.Series {
	s.Floats, s.Histograms = slices.Clone(s.Floats), slices.Clone(s.Histograms)
	for i := range s.Floats {
		s.Floats[i].T++
	}
	for i := range s.Histograms {
		s.Histograms[i].T++
	}
	return s
}
