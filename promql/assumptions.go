package promql

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/prom/normal"
)

// Statistics returns the workload's statistics for the estimator that [Build]
// uses, so that this module's commands size a query as it does.
func (w *Workload) Statistics() estimate.Statistics {
	defaults := w.withDefaults().Defaults
	s := estimate.Statistics{
		Metrics:       make(map[string]estimate.Metric, len(w.Metrics)),
		DefaultSeries: float64(defaults.Series), DefaultSampleInterval: defaults.SampleInterval, DefaultStep: defaults.Interval,
	}
	for name, m := range w.Metrics {
		s.Metrics[name] = m.forEstimator()
	}
	return s
}

func (m Metric) forEstimator() estimate.Metric {
	e := estimate.Metric{
		Series: float64(m.Series), Absent: m.Absent, Partial: m.Partial, SampleInterval: m.SampleInterval,
		NonNegative: m.NonNegative, Histograms: m.NativeHistograms, Buckets: float64(m.Buckets), Labels: map[string]float64{},
	}
	for label, values := range m.Labels {
		e.Labels[label] = float64(values)
	}
	for _, s := range m.Selections {
		count := estimate.Count{Filters: normal.NewSelector(s.Matchers), Window: s.Window, Series: float64(s.Series), Samples: float64(s.Samples)}
		for _, g := range s.Groups {
			grouping := normal.NewGrouping(g.Grouping.Labels, g.Grouping.Without)
			count.Groups = append(count.Groups, estimate.GroupCount{Grouping: grouping, Series: float64(g.Series)})
		}
		e.Counts = append(e.Counts, count)
	}
	return e
}

func rulesOf(queries []query) []estimate.Rule {
	rules := make([]estimate.Rule, len(queries))
	for i, q := range queries {
		rules[i] = estimate.Rule{Expr: q.expr, Record: q.Record, Interval: q.schedule.Interval, Labels: q.Labels}
	}
	return rules
}

// assumptions lists the defaults that the memo rests on.
func assumptions(w *Workload, queries []query, estimator *estimate.Estimator) []Assumption {
	values := map[estimate.Statistic]string{
		estimate.Series:         strconv.Itoa(w.Defaults.Series),
		estimate.SampleInterval: normal.Duration(w.Defaults.SampleInterval),
		estimate.Labels:         strconv.Itoa(DefaultGroups),
		estimate.Buckets:        strconv.Itoa(estimate.UnknownBuckets),
	}
	var all []Assumption
	for _, a := range estimator.Assumed() {
		all = append(all, Assumption{Statistic: Statistic(a.Statistic), Subject: a.Metric, Value: values[a.Statistic]})
	}
	for _, q := range queries {
		if q.Schedule.Interval == 0 {
			all = append(all, Assumption{Statistic: AssumedInterval, Subject: q.name(), Value: normal.Duration(w.Defaults.Interval)})
		}
	}
	slices.SortFunc(all, func(a, b Assumption) int {
		return cmp.Or(cmp.Compare(a.Statistic, b.Statistic), cmp.Compare(a.Subject, b.Subject))
	})
	return slices.Compact(all)
}

// warnings names the queries that read a metric with no series.
func warnings(w *Workload, queries []query, estimator *estimate.Estimator) []string {
	var all []string
	for _, q := range queries {
		var absent set[string]
		q.expr.Walk(func(e *normal.Expr) {
			if name := e.Selector.Name(); name != "" && w.Metrics[name].Absent && estimator.Of(e).Series == 0 {
				absent.add(strconv.Quote(name))
			}
		})
		// A query may well ask whether a metric is absent, or have a fallback.
		if len(absent.items) == 0 || estimator.Of(q.expr).Series > 0 {
			continue
		}
		outcome := "has no result"
		if q.Alert {
			outcome = "cannot fire"
		}
		all = append(all, fmt.Sprintf("%s %s: the server has no series of %s", q.describe(), outcome, strings.Join(absent.items, " or ")))
	}
	return all
}
