//go:build unix

package main

import (
	"context"
	"math"
)

const (
	// The server has so many series of the counter m, a few native histograms
	// h, and one series of one.
	serverSeries     = 100
	serverHistograms = 2
	serverBuckets    = 40
	// A range query has so many steps after its first, one scrape apart.
	furtherSteps = 20
	// serverRounds is how often each query is timed. The least time counts, and the
	// queries are short so that some run of each is not interrupted.
	serverRounds = 100
)

// probe is a query, at one time or over further steps.
type probe struct {
	expr  string
	steps int
}

// stopwatch holds the least time of each probe so far, in nanoseconds.
type stopwatch struct {
	server *server
	least  map[probe]float64
	// fresh holds the probes that have been run in this round.
	fresh map[probe]bool
}

func (w *stopwatch) time(p probe) float64 {
	if !w.fresh[p] {
		w.fresh[p] = true
		if _, seen := w.least[p]; !seen {
			w.least[p] = math.Inf(1)
		}
		w.least[p] = min(w.least[p], w.server.time(p))
	}
	return w.least[p]
}

// once returns the time of an instant query.
func (w *stopwatch) once(expr string) float64 { return w.time(probe{expr, 0}) }

// step returns the time of each further step of a range query.
func (w *stopwatch) step(expr string) float64 {
	return (w.time(probe{expr, furtherSteps}) - w.once(expr)) / furtherSteps
}

// measurePrometheus times a real server.
func measurePrometheus(ctx context.Context) []entry {
	s := startServer(ctx)
	defer s.stop()
	w := &stopwatch{server: s, least: map[probe]float64{}}
	var entries []entry
	for range serverRounds {
		w.fresh = map[probe]bool{}
		entries = w.entries()
	}
	return entries
}

// entries gets each time as the difference of two queries that differ in it.
func (w *stopwatch) entries() []entry {
	const (
		n = serverSeries
		// A window of 30m holds so many samples more than one of 1m.
		longer  = 116
		buckets = serverHistograms * serverBuckets * longer
	)
	// row returns what an operator over m adds for a row at a step.
	row := func(expr string) float64 { return (w.step(expr) - w.step("m")) / n }
	first := func(expr string) float64 { return (w.once(expr)-w.once("m"))/n - row(expr) }
	windowSample := (row("rate(m[30m])") - row("rate(m[1m])")) / longer
	scanSample := (w.once("rate(m[2h30m])")-w.once("rate(m[30m])"))/(n*480) - windowSample
	bucket := func(function string) float64 {
		return (w.once(function+"(h[30m])") - w.once(function+"(h[1m])")) / buckets
	}
	return []entry{
		{"Selector", "selector in a request", w.once("one")},
		{"ScanSeries", "series that it selects", (w.once("m") - w.once("one")) / n},
		{"ScanSample", "sample decoded", scanSample},
		{"StepRow", "series at a further step", w.step("m") / n},
		{"FirstRow", "row of an operator's input, once in a request", (first("abs(m)") + first("sum by (job) (m)") + first("rate(m[1m])")) / 3},
		{"Call", "operator at a step", w.step("sum(one)") - w.step("one")},
		{"FunctionRow", "row of a function or a scalar operator", row("abs(m)")},
		{"JoinRow", "row on either side of a join", (w.step("m / m")/2 - w.step("m")) / n},
		{"RelabelRow", "row of `histogram_quantile` or `label_replace`", row("histogram_quantile(0.9, m)")},
		{"AggregateRow", "row aggregated", row("sum by (job) (m)")},
		{"AggregateKey", "row, for each further key", max(row("sum by (job, cluster, namespace) (m)")-row("sum by (job) (m)"), 0) / 2},
		{"WindowRow", "series under a range function", row("rate(m[1m])")},
		{"WindowSample", "sample under `rate`, or a sum or extreme over time", windowSample},
		{"RangeSample", "sample under another range function", (row("deriv(m[10m])") - row("deriv(m[1m])")) / 36},
		{"DecodeBucket", "bucket of a native histogram decoded", bucket("count_over_time")},
		{"AddBucket", "bucket computed with", bucket("rate") - bucket("count_over_time")},
	}
}
