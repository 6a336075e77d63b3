package promql_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

var seeds = flag.Int("seeds", 100, "random workloads for each property")

// generator makes random workloads. Small vocabularies make their queries overlap.
type generator struct{ *rand.Rand }

func oneOf[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) selector() string {
	return "data" + oneOf(g, "", "", `{job="a"}`, `{job="b"}`, `{job="a",region="x"}`, `{code=~"5.."}`, `{job!="a"}`)
}

func (g generator) window() string {
	return oneOf(g, "[1m]", "[5m]", "[6m]", "[8m]", "[1h]", "[1d]") + oneOf(g, "", "", "", "", " offset 90s", " offset 1h")
}

func (g generator) series() string {
	if g.IntN(5) == 0 {
		return g.selector()
	}
	function := oneOf(g, "rate(", "rate(", "increase(", "avg_over_time(", "max_over_time(", "last_over_time(", "deriv(",
		"quantile_over_time(0.9, ", "quantile_over_time(0.9, ", "quantile_over_time(0.5, ")
	return function + g.selector() + g.window() + ")"
}

// expression wraps one of a workload's few series expressions.
func (g generator) expression(series []string) string {
	// Changing only the matchers gives the siblings that real rule sets have.
	in := oneOf(g, series...)
	if g.IntN(2) == 0 && !strings.Contains(in, "{") {
		in = strings.Replace(in, "data", g.selector(), 1)
	}
	by := oneOf(g, "", " by (job)", " by (region)", " by (job, region)", " by (code, region)", " without (user)")
	switch g.IntN(12) {
	case 0, 1:
		return in
	case 2:
		return fmt.Sprintf("topk(%d, sum by (user) (%s))", oneOf(g, 1, 5, 20), in)
	case 3:
		return "count(count by (user) (" + in + "))"
	case 4:
		return "quantile" + by + " (0.9, " + in + ")"
	case 5:
		return "max_over_time((" + g.expression(series) + ")[30m:5m])"
	case 6:
		return "(" + g.expression(series) + ") " + oneOf(g, "/", "*", "+", ">") + " (" + g.expression(series) + ")"
	}
	return oneOf(g, "sum", "sum", "max", "max", "count", "avg") + by + " (" + in + ")"
}

func (g generator) workload() promql.Workload {
	data := promql.Metric{
		Series: oneOf(g, 40, 20_000), SampleInterval: oneOf(g, time.Second, 15*time.Second), NonNegative: g.IntN(4) > 0,
		Labels: oneOf(g, nil, map[string]int{"job": 2, "region": 4, "code": 5, "user": 500}),
		Blocks: promql.Blocks{Count: oneOf(g, 0, 0, 0, 6)},
	}
	w := promql.Workload{
		Metrics: map[string]promql.Metric{"data": data},
		Deployment: oneOf(g, promql.Deployment{}, promql.Deployment{}, promql.Deployment{MemoryOnly: true}, promql.Deployment{NoRaw: true},
			promql.Deployment{Prometheus: true}, promql.Deployment{ResultsRetained: true, ManyLevels: true},
			promql.Deployment{NoIngestion: true}, promql.Deployment{NoIngestion: true, ResultsRetained: true}),
	}
	series := []string{g.series(), g.series(), g.series()}[:1+g.IntN(3)]
	schedules := []promql.Schedule{
		{Interval: time.Minute},
		oneOf(g, promql.Schedule{Interval: 15 * time.Second}, promql.Schedule{Interval: 40 * time.Second, Phase: 10 * time.Second},
			promql.Schedule{Interval: 5 * time.Minute, Step: time.Minute, Span: time.Hour}),
	}[:1+g.IntN(2)]
	metric := oneOf(g, memo.Exact, memo.RelativeError)
	for range 2 + g.IntN(5) {
		w.Queries = append(w.Queries, promql.Query{
			Expr: g.expression(series), Schedule: oneOf(g, schedules...),
			Accuracy: memo.Accuracy{Metric: metric, Epsilon: oneOf(g, 0, 0.01, 0.05, 0.2), Delta: oneOf(g, 0.01, 0.001)},
		})
	}
	return w
}

// forRandomWorkloads calls check with seeded workloads and their optima.
func forRandomWorkloads(t *testing.T, check func(t *testing.T, g generator, w promql.Workload, cost float64)) {
	for seed := range uint64(*seeds) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		w := g.workload()
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Logf("%+v\n%+v", w.Metrics, w.Deployment)
			for _, q := range w.Queries {
				t.Logf("%s %v %v", q.Expr, q.Schedule, q.Accuracy)
			}
			check(t, g, w, optimum(t, w))
		})
	}
}

// tolerance allows for the gap within which two optima were proved.
const tolerance = 1e-8

func requireNoLower(t *testing.T, changed, original float64, what ...any) {
	t.Helper()
	require.GreaterOrEqual(t, changed, original*(1-tolerance), what...)
}

func TestATighterTargetNeverLowersTheOptimum(t *testing.T) {
	forRandomWorkloads(t, func(t *testing.T, g generator, w promql.Workload, cost float64) {
		for i := range w.Queries {
			if a := &w.Queries[i].Accuracy; a.Epsilon > 0 {
				a.Epsilon, a.Delta = a.Epsilon*oneOf(g, 0, 0.2, 0.9, 1), a.Delta*oneOf(g, 0.1, 1)
			}
		}
		requireNoLower(t, optimum(t, w), cost)
	})
}

func TestAnAddedQueryNeverLowersTheOptimum(t *testing.T) {
	forRandomWorkloads(t, func(t *testing.T, _ generator, w promql.Workload, cost float64) {
		for i := range w.Queries {
			fewer := w
			fewer.Queries = slices.Delete(slices.Clone(w.Queries), i, i+1)
			requireNoLower(t, cost, optimum(t, fewer), "adding query %d", i)
		}
	})
}

func TestARuleSwitchedOffNeverLowersTheOptimum(t *testing.T) {
	forRandomWorkloads(t, func(t *testing.T, _ generator, w promql.Workload, cost float64) {
		for _, rule := range promql.Rules() {
			// Without raw data, a short range has no plan but from tumbling windows.
			if rule != promql.TumblingWindows || !w.Deployment.NoRaw {
				requireNoLower(t, optimum(t, without(w, rule)), cost, "without %s", rule)
			}
		}
	})
}

// moved returns the queries on another metric with the same statistics.
func moved(w promql.Workload, metric string) []promql.Query {
	w.Metrics[metric] = w.Metrics["data"]
	queries := slices.Clone(w.Queries)
	for i := range queries {
		queries[i].Name, queries[i].Expr = fmt.Sprint(metric, i), strings.ReplaceAll(queries[i].Expr, "data", metric)
	}
	return queries
}

func TestReorderingAndRenamingKeepTheOptimum(t *testing.T) {
	forRandomWorkloads(t, func(t *testing.T, g generator, w promql.Workload, cost float64) {
		w.Queries = moved(w, oneOf(g, "a", "zebra"))
		g.Shuffle(len(w.Queries), func(i, j int) { w.Queries[i], w.Queries[j] = w.Queries[j], w.Queries[i] })
		require.InEpsilon(t, cost, optimum(t, w), tolerance)
	})
}

func TestACopyOnAnotherMetricDoublesTheOptimum(t *testing.T) {
	forRandomWorkloads(t, func(t *testing.T, _ generator, w promql.Workload, cost float64) {
		w.Queries = append(w.Queries, moved(w, "other")...)
		require.InEpsilon(t, 2*cost, optimum(t, w), tolerance)
	})
}

func TestUsefulWidthsCostNoMoreThanAllDivisors(t *testing.T) {
	forRandomWorkloads(t, func(t *testing.T, _ generator, w promql.Workload, cost float64) {
		w.Widths = promql.AllDivisors
		require.InEpsilon(t, cost, optimum(t, w), tolerance)
	})
}

func TestTheBaselinePricesEachQueryAloneAndBoundsTheOptimum(t *testing.T) {
	forRandomWorkloads(t, func(t *testing.T, _ generator, w promql.Workload, cost float64) {
		baseline := build(t, w).Baseline
		if w.Deployment.NoRaw {
			require.Nil(t, baseline)
			return
		}
		requireNoLower(t, baseline.Total, cost)
		for i, q := range w.Queries {
			alone := w
			alone.Queries = []promql.Query{{Expr: q.Expr, Schedule: q.Schedule}}
			require.InEpsilon(t, baseline.Queries[i], build(t, alone).Baseline.Queries[0], tolerance)
		}
	})
}

func TestBuildingTwiceGivesTheSameMemo(t *testing.T) {
	forRandomWorkloads(t, func(t *testing.T, _ generator, w promql.Workload, _ float64) {
		first, second := build(t, w).Memo, build(t, w).Memo
		require.Equal(t, first.NumCandidates(), second.NumCandidates())
		for id := range memo.CandidateID(first.NumCandidates()) {
			a, b := *first.Candidate(id), *second.Candidate(id)
			a.Payload, b.Payload = nil, nil
			require.Equal(t, a, b)
		}
	})
}

func TestAKeyNamesTheSameGroupAfterQueriesAreReorderedAndAdded(t *testing.T) {
	forRandomWorkloads(t, func(t *testing.T, _ generator, w promql.Workload, _ float64) {
		before := build(t, w).Memo
		slices.Reverse(w.Queries)
		w.Queries = slices.Insert(w.Queries, 0, promql.Query{Expr: "sum(rate(another[1h]))"})
		after := build(t, w).Memo
		for id := range memo.CandidateID(before.NumCandidates()) {
			found, ok := after.FindCandidate(before.Key(id))
			require.True(t, ok, before.Key(id))
			require.Equal(t, before.Group(before.Candidate(id).Group), after.Group(after.Candidate(found).Group))
		}
	})
}
