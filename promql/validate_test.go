package promql_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

func TestABadExpressionIsSkippedAndTheRestArePlanned(t *testing.T) {
	for expr, reason := range map[string]string{
		"":                    "no expression",
		"rate(m)":             "expected type range vector",
		"sum(m":               "parse error",
		`m{a=~"("}`:           "error parsing regexp",
		"rate(m[30y])":        "more than 20y away",
		"m offset -30y":       "more than 20y away",
		"rate(m[1m-5m])":      "greater than 0",
		"m[15y:1y] offset 6y": "more than 20y away",
		"max_over_time(max_over_time(m[1y:1ms])[1y:1ms])":              "more than 1e+12 points",
		strings.Repeat("abs(", 1000) + "m" + strings.Repeat(")", 1000): "nests more than 1000 deep",
		strings.Repeat("m+", 30_000) + "m":                             "more than 10000 tokens",
		strings.Repeat("m+", 40_000) + "m":                             "over the limit of 65536",
	} {
		w := workload(expr, "m")
		w.Queries[0].Source = "rules.yaml:3"
		p, err := promql.Build(t.Context(), w)
		require.NoError(t, err)
		assert.Equal(t, []int{1}, p.Queries)
		require.Len(t, p.Skipped, 1)
		assert.Equal(t, "rules.yaml:3", p.Skipped[0].Source)
		assert.Contains(t, p.Skipped[0].Reason, reason)
	}
}

func TestABadWorkloadIsAnError(t *testing.T) {
	metric := func(m promql.Metric) func(*promql.Workload) { return func(w *promql.Workload) { w.Metrics["m"] = m } }
	for message, spoil := range map[string]func(*promql.Workload){
		"the workload has no query":      func(w *promql.Workload) { w.Queries = nil },
		"no query can be planned":        func(w *promql.Workload) { w.Queries[0].Expr = "(" },
		"over the limit of 100000":       func(w *promql.Workload) { w.Queries = make([]promql.Query, 100_001) },
		`no sharing rule "rollup"`:       func(w *promql.Workload) { w.Disabled = []promql.Rule{"rollup"} },
		`no sketch family "sort"`:        func(w *promql.Workload) { w.Deployment.Sketches = []promql.Family{promql.Sort} },
		"no such choice of widths":       func(w *promql.Workload) { w.Widths = 7 },
		"prices: an operation is NaN":    func(w *promql.Workload) { w.Prices = &costs.Prices{CPUOp: math.NaN()} },
		"defaults: the interval is -1s":  func(w *promql.Workload) { w.Defaults.Interval = -time.Second },
		"2 children to a merge":          func(w *promql.Workload) { w.Deployment.FanOut.MaxMerges = 1 },
		"must be whole milliseconds":     func(w *promql.Workload) { w.Queries[0].Schedule.Phase = time.Microsecond },
		`query "m": a span needs a step`: func(w *promql.Workload) { w.Queries[0].Schedule.Span = time.Hour },
		"epsilon is 2":                   func(w *promql.Workload) { w.Queries[0].Accuracy.Epsilon = 2 },
		"not a range vector": func(w *promql.Workload) {
			w.Queries[0] = promql.Query{Expr: "m[5m]", Schedule: promql.Schedule{Step: time.Minute, Span: time.Hour}}
		},
		`metric "m": the number of series is -1`:  metric(promql.Metric{Series: -1}),
		`label "job" has 0 values`:                metric(promql.Metric{Labels: map[string]int{"job": 0}}),
		"3 blocks are counted, but 1 have a size": metric(promql.Metric{Blocks: promql.Blocks{Count: 3, Sizes: []int64{1}}}),
		"block 2 has a negative size":             metric(promql.Metric{Blocks: promql.Blocks{Sizes: []int64{1, -1}}}),
		"the number of blocks is":                 metric(promql.Metric{Blocks: promql.Blocks{Count: 100_001}}),
	} {
		w := workload("m")
		spoil(&w)
		_, err := promql.Build(t.Context(), w)
		assert.ErrorContains(t, err, message)
	}
}

func TestBuildStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := promql.Build(ctx, workload("m"))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestBuildLeavesTheWorkloadAsItWas(t *testing.T) {
	fresh := func() promql.Workload { return within(memo.Exact, 0.05, workload(p90, users, `sum(m{job="a"})`)) }
	w := fresh()
	build(t, w)
	assert.Equal(t, fresh(), w)
}

func TestALongChainOfRulesIsPlanned(t *testing.T) {
	w := workload()
	for i := range 1000 {
		w.Queries = append(w.Queries, promql.Query{Record: fmt.Sprintf("r%04d", i), Expr: fmt.Sprintf("r%04d or r%04[1]d", i+1)})
	}
	assert.Equal(t, 1000, build(t, w).Memo.NumQueries())
}

// FuzzBuild checks that any two expressions give a well-formed memo.
func FuzzBuild(f *testing.F) {
	f.Add(`sum by (job) (rate(m{job="a"}[1h]))`, "avg without (user) (rate(m[1h]))", uint8(0))
	f.Add("max("+p90+") / "+users, `topk(3, sum by (user) (m{job!="a"} offset 5m))`, uint8(1))
	f.Add("max_over_time(deriv(m[5m])[1h:1m] @ end())", `absent(m{job="a"}) or info(m[5m*2] anchored)`, uint8(6))
	f.Fuzz(func(t *testing.T, a, b string, flags uint8) {
		w := within(memo.ErrorMetric(flags%4), 0.05, workload("m", a, b))
		w.Deployment.NoRaw = flags&4 != 0
		p, err := promql.Build(t.Context(), w)
		require.NoError(t, err)
		requireWellFormed(t, p.Memo)
	})
}
