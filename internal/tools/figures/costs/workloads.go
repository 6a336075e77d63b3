//go:build unix

package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/planselect/planselect/fixtures"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

type workload struct {
	promql.Workload
	name string
	// reach is how far back the queries read, and period the length of one round.
	reach, period time.Duration
}

// scraped returns a workload over so many series of the gauge m, the counter
// m_total or both. Its ranges must be within reach.
func scraped(name string, series int, interval, reach time.Duration, queries ...[]promql.Query) workload {
	w := workload{name: name, reach: reach, period: max(reach/12, 10*time.Minute)}
	w.Metrics = map[string]promql.Metric{"m": metricOf(series, interval)}
	for _, some := range queries {
		for _, q := range some {
			q.Name = fmt.Sprint(len(w.Queries))
			if w.Queries = append(w.Queries, q); strings.Contains(q.Expr, "m_total") {
				w.Metrics["m_total"] = w.Metrics["m"]
			}
		}
	}
	return w
}

// every returns exact instant queries.
func every(interval time.Duration, exprs ...string) []promql.Query {
	queries := make([]promql.Query, len(exprs))
	for i, expr := range exprs {
		queries[i] = promql.Query{Expr: expr, Schedule: promql.Schedule{Interval: interval}}
	}
	return queries
}

// each returns the expression with each of some words in place of $.
func each(expr, words string) (exprs []string) {
	for word := range strings.FieldsSeq(words) {
		exprs = append(exprs, strings.ReplaceAll(expr, "$", word))
	}
	return exprs
}

func within(metric memo.ErrorMetric, epsilon float64, queries []promql.Query) []promql.Query {
	for i := range queries {
		queries[i].Accuracy = memo.Accuracy{Metric: metric, Epsilon: epsilon, Delta: 0.01}
	}
	return queries
}

// panels returns range queries over half an hour.
func panels(exprs ...string) []promql.Query {
	queries := every(5*time.Minute, exprs...)
	for i := range queries {
		queries[i].Schedule.Step, queries[i].Schedule.Span = time.Minute, 30*time.Minute
	}
	return queries
}

func (w workload) on(d promql.Deployment) workload {
	w.Deployment = d
	return w
}

func workloads() []workload {
	const second, minute, hour = time.Second, time.Minute, time.Hour
	var all []workload
	for _, name := range fixtures.Names() {
		w := workload{must(fixtures.Workload(name)), "fixture " + name, 10 * minute, 10 * minute}
		m := w.Metrics["m"]
		w.Metrics["m"] = metricOf(m.Series, m.SampleInterval)
		all = append(all, w)
	}
	return append(all,
		scraped("one rate over a day", 100, scrape, 24*hour, every(5*minute, `sum(rate(m_total[1d]))`)),
		scraped("burn rates, 5m to 6h", 200, scrape, 6*hour,
			every(minute, each(`sum(rate(m_total{code="4"}[$])) / sum(rate(m_total[$]))`, "5m 30m 1h 2h 6h")...)),
		scraped("burn rates, no ingestion", 200, scrape, 2*hour,
			every(minute, each(`sum by (job) (rate(m_total[$]))`, "5m 30m 1h 2h")...)).on(promql.Deployment{NoIngestion: true}),
		scraped("averages at three intervals", 200, second, 30*minute,
			every(10*second, `avg_over_time(m[1m])`), every(15*second, `avg_over_time(m[10m])`), every(minute, `sum_over_time(m[30m])`)),
		scraped("ranges with offsets", 300, scrape, 4*hour,
			every(minute, each(`max_over_time(m[1h] offset $) - min_over_time(m[1h] offset $)`, "1m 1h 3h")...)),
		scraped("kept results", 200, second, hour,
			every(30*second, each(`increase(m_total[$])`, "5m 15m 1h")...)).on(promql.Deployment{NoIngestion: true, ResultsRetained: true}),
		scraped("one rate, six groupings", 2000, scrape, 10*minute,
			every(minute, each(`sum by ($) (rate(m_total[5m]))`, "job region code job,region job,code job,region,code")...)),
		scraped("a sum for each job", 2000, scrape, 10*minute, every(minute, each(`sum by (region) (m{job="$"})`, "0 1 2 3")...), every(minute, `sum(m)`)),
		scraped("sums, counts and averages", 2000, scrape, 10*minute,
			every(minute, each(`$ by (job) (m)`, "sum count avg")...), every(minute, each(`$ by (region) (m)`, "sum count avg")...)),
		scraped("thresholds", 1000, scrape, 10*minute, every(30*second, each(`rate(m_total[5m]) > $`, "100 200 400")...)),
		scraped("joins", 1000, scrape, 10*minute,
			every(minute, `m / m_total`, `m / on (job) group_left sum by (job) (m)`, `m unless on (instance) m_total{code="0"}`)),
		scraped("rankings", 2000, scrape, 10*minute, every(minute, each(`topk($, rate(m_total[5m]))`, "3 10 50")...)),
		scraped("functions with no state", 300, scrape, hour,
			every(minute, `deriv(m[1h])`, `changes(m[15m])`, `predict_linear(m[1h], 3600)`, `stddev_over_time(m[30m])`)),
		scraped("subqueries", 200, scrape, 30*minute, every(minute, each(`$_over_time(sum by (job) (rate(m_total[5m]))[20m:1m])`, "max avg")...)),
		scraped("a dashboard", 200, scrape, 2*hour,
			panels(`sum by (job) (rate(m_total[5m]))`, `sum by (code) (rate(m_total[5m]))`, `max by (region) (max_over_time(m[1h]))`)),
		scraped("exact quantiles", 200, scrape, hour, every(minute, each(`quantile_over_time($, m[1h])`, "0.5 0.9 0.99")...)),
		scraped("quantiles by rank error", 100, second, hour,
			within(memo.RankError, 0.02, every(minute, each(`quantile_over_time(0.99, m[$])`, "10m 1h")...)),
			within(memo.RankError, 0.05, every(2*minute, `quantile_over_time(0.5, m{job="0"}[30m])`))),
		scraped("quantiles by relative error", 100, second, hour,
			within(memo.RelativeError, 0.02, every(minute, each(`quantile_over_time($, m[1h])`, "0.5 0.99")...))),
		scraped("quantiles across series", 5000, scrape, 10*minute,
			within(memo.RankError, 0.02, every(minute, each(`quantile by (job) ($, m)`, "0.5 0.9 0.99")...))),
		scraped("distinct counts", 5000, scrape, 10*minute,
			within(memo.RelativeError, 0.05, every(minute, `count(count by (instance) (m))`, `count by (job) (count by (job, instance) (m))`))),
		scraped("heavy hitters", 5000, scrape, 10*minute,
			within(memo.AbsoluteError, 0.01, every(minute, each(`topk($, sum by (instance) (m))`, "5 20")...))),
	)
}
