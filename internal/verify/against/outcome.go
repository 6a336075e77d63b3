package against

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
)

// point is a series' value at one step, if it has one.
type point struct {
	value   float64
	present bool
}

// outcome is what an expression shows at each watched step of the old item.
type outcome struct {
	// series is keyed by labels. A histogram is two series, its count and its sum.
	series   map[string][]point
	failures []error
}

func (o outcome) at(series string, step int) point {
	if points := o.series[series]; points != nil {
		return points[step]
	}
	return point{}
}

// peak returns the greatest size of a series' finite values.
func (o outcome) peak(series string) float64 {
	peak := 0.0
	for _, p := range o.series[series] {
		if size := math.Abs(p.value); size > peak && !math.IsInf(size, 0) {
			peak = size
		}
	}
	return peak
}

// outcomes is an operand's outcome in both deployments.
type outcomes struct {
	stretch
	old, new outcome
}

// names returns the labels of every series of either side, in order.
func (o outcomes) names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(o.old.series)), maps.Keys(o.new.series))
	slices.Sort(names)
	return slices.Compact(names)
}

// watch runs an operand in both deployments.
func (w *world) watch(ctx context.Context, p pair, o operand) (outcomes, error) {
	both := outcomes{stretch: between(start, start.Add(w.watched), p.old.every)}
	var err error
	if both.old, err = w.outcomeOf(ctx, p.old, o.old, both.stretch); err != nil {
		return both, err
	}
	both.new, err = w.outcomeOf(ctx, p.new, o.new, both.stretch)
	return both, err
}

// outcomeOf runs part of an item at the item's own interval. At each watched step
// it takes the latest result, which a reader of a recorded series finds only
// within the lookback.
func (w *world) outcomeOf(ctx context.Context, it *item, expr parser.Expr, watched stretch) (outcome, error) {
	own := between(watched.first, watched.time(watched.steps-1), it.every)
	result, err := w.evaluate(ctx, w.viewOf(it), expr, own)
	if err != nil {
		return outcome{}, err
	}
	values := valuesOf(result.series)
	o := outcome{series: map[string][]point{}, failures: make([]error, watched.steps)}
	for name := range values {
		o.series[name] = make([]point, watched.steps)
	}
	for step, at := range watched.times() {
		latest := at.Truncate(it.every)
		if it.kind == recordingRule && at.Sub(latest) >= memstore.Lookback {
			continue
		}
		o.failures[step] = result.failures[latest.UnixMilli()]
		for name, byTime := range values {
			v, present := byTime[latest.UnixMilli()]
			o.series[name][step] = point{v, present}
		}
	}
	return o, nil
}

// valuesOf returns the values by labels and time. A rule replaces the metric's name
// and an alert drops it, so it counts only where nothing else tells series apart.
func valuesOf(all []prom.Series) map[string]map[int64]float64 {
	if values, distinct := index(all, model.MetricNameLabel); distinct {
		return values
	}
	values, _ := index(all)
	return values
}

func index(all []prom.Series, dropped ...string) (values map[string]map[int64]float64, distinct bool) {
	values, distinct = map[string]map[int64]float64{}, true
	add := func(name string, t int64, v float64) {
		if values[name] == nil {
			values[name] = map[int64]float64{}
		}
		_, taken := values[name][t]
		distinct = distinct && !taken
		values[name][t] = v
	}
	for _, series := range all {
		name := labels.NewBuilder(series.Metric).Del(dropped...).Labels().String()
		for _, p := range series.Floats {
			add(name, p.T, p.F)
		}
		for _, p := range series.Histograms {
			add("the count of "+name, p.T, p.H.Count)
			add("the sum of "+name, p.T, p.H.Sum)
		}
	}
	return values, distinct
}

// firstFiring returns the first step at which an alert with that "for" fires, and
// for how many steps in all it does.
func (o outcome) firstFiring(hold, every time.Duration) (first, steps int) {
	pending := map[string]int{}
	for step := range o.failures {
		fires := false
		for name, points := range o.series {
			pending[name]++
			if !points[step].present {
				pending[name] = 0
			}
			fires = fires || time.Duration(pending[name]-1)*every >= hold
		}
		if !fires {
			continue
		}
		if steps == 0 {
			first = step
		}
		steps++
	}
	return first, steps
}
