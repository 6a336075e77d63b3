package promql_test

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// load returns the workload in a file or folder of testdata.
func load(t *testing.T, name string) promql.Workload {
	t.Helper()
	in, err := input.Load(t.Context(), []string{filepath.Join("testdata", name)}, nil)
	require.NoError(t, err)
	return *in.Workload
}

func baselineOf(t *testing.T, w promql.Workload) *promql.Baseline {
	t.Helper()
	baseline, err := promql.BaselineOf(t.Context(), w)
	require.NoError(t, err)
	return baseline
}

// asRules makes each query a rule, of the group at its place in groups.
func asRules(w promql.Workload, groups ...string) promql.Workload {
	for i := range w.Queries {
		w.Queries[i].Kind, w.Queries[i].Group = promql.RuleQuery, groups[i]
	}
	return w
}

func TestARangeQueryDecodesEachSampleOnce(t *testing.T) {
	w := load(t, "range-query.yaml")
	whole := baselineOf(t, w).Queries[0]
	w.Queries[0].Schedule.Span = 0
	apart := 1001 * baselineOf(t, w).Queries[0]
	assert.Greater(t, apart/whole, 15.0)
}

func TestStepsFarApartDecodeOnlyTheirOwnChunks(t *testing.T) {
	w := workload("rate(m[5m])")
	once := baselineOf(t, w).Queries[0]
	w.Queries[0].Schedule = promql.Schedule{Step: 24 * time.Hour, Span: 9 * 24 * time.Hour}
	assert.InEpsilon(t, 10*once, baselineOf(t, w).Queries[0], 0.2)
}

func TestARangeQueryEvaluatesEachStepOfItsSubqueryOnce(t *testing.T) {
	w := workload("max_over_time(sum(deriv(m[5m]))[1h:1m])")
	once := baselineOf(t, w).Queries[0]
	w.Queries[0].Schedule = promql.Schedule{Step: time.Minute, Span: time.Hour}
	assert.InEpsilon(t, 2*once, baselineOf(t, w).Queries[0], 0.1)
}

func TestRuleGroupsShareNoEvaluationUnlessTheDeploymentSaysSo(t *testing.T) {
	scans := func(w promql.Workload) int {
		p := build(t, w)
		return len(chosen[promql.Scan](p, solve(t, p).Plan))
	}
	rules := func() promql.Workload { return workload("deriv(m[5m]) > 1", `changes(m{job="a"}[2m])`) }
	assert.Equal(t, 1, scans(asRules(rules(), "a", "a")))
	assert.Equal(t, 2, scans(asRules(rules(), "a", "b")))
	assert.Equal(t, 1, scans(deployed(promql.Deployment{GroupsShare: true}, asRules(rules(), "a", "b"))))
}

func TestTheSLOPlanSharesNoResultBetweenGroupsAndSavesNoRetention(t *testing.T) {
	w := load(t, "slo")
	p := build(t, w)
	result := solve(t, p)
	assert.Zero(t, p.Baseline.Retention)
	groupOf := map[memo.RunID]string{}
	var visit func(id memo.RunID, group string)
	visit = func(id memo.RunID, group string) {
		run := result.Plan.Runs[id]
		if _, raw := p.Payload(run.Candidate).Operator.(promql.Source); raw {
			assert.Zero(t, result.Breakdown.Runs[id].Total())
		}
		if p.Memo.Candidate(run.Candidate).Placement.Materialization == memo.Kept {
			return
		}
		if earlier, seen := groupOf[id]; seen {
			require.Equal(t, earlier, group)
		}
		groupOf[id] = group
		for _, in := range run.Inputs {
			visit(in, group)
		}
	}
	for q, root := range result.Plan.Roots {
		visit(root, w.Queries[p.Queries[q]].Group)
	}
}

// Prometheus 2.42 took 2.1 ms of CPU a second for these rules, and 760 ms for a view.
// `go run ./internal/tools/measure -only baseline` compares each group and panel.
func TestTheSLOBaselineIsWithinAFactorOfTwoOfAServer(t *testing.T) {
	w := load(t, "slo")
	var rules, view float64
	for i, cost := range baselineOf(t, w).Queries {
		if q := w.Queries[i]; q.Kind == promql.RuleQuery {
			rules += cost
		} else {
			view += cost * q.Schedule.Interval.Seconds()
		}
	}
	assert.True(t, rules > 2.1/2 && rules < 2.1*2, "the rules take %v ms a second", rules)
	assert.True(t, view > 760/2 && view < 760*2, "a view takes %v ms", view)
}

func TestPrometheusComputesWhatAQuerySaysTwiceTwice(t *testing.T) {
	cost := func(expr string) float64 { return baselineOf(t, asRules(workload(expr), "a")).Total }
	assert.InEpsilon(t, cost("rate(m[1h]) / rate(signed[1h])"), cost("rate(m[1h]) / rate(m[1h])"), tolerance)
}

func TestAMetricThatTheServerLacksHasNoSeries(t *testing.T) {
	p := build(t, load(t, "not-found"))
	assert.Less(t, p.Baseline.Queries[1], p.Baseline.Queries[0]/3, "only the selector's look-up is left")
	require.Len(t, p.Warnings, 1)
	assert.Contains(t, p.Warnings[0], `"Misspelt" cannot fire: the server has no series of "http_request_total"`)
}

func TestEveryOperatorPlansOverAnAbsentMetric(t *testing.T) {
	empty := []string{
		"sum by (job) (rate(gone[1d]))", "topk(3, sum by (user) (gone))", "count(count by (user) (gone))", "quantile(0.9, gone)",
		"quantile_over_time(0.9, gone[1h])", "m / gone", "gone unless m", "max_over_time(gone[1h:1m])",
	}
	answered := []string{"absent(gone)", "gone or vector(0)", "gone or m", "m unless gone"}
	w := retaining(refreshed(time.Minute, within(memo.Exact, 0.05, workload(slices.Concat(empty, answered)...))))
	w.Metrics["gone"] = promql.Metric{Absent: true, NonNegative: true}
	p := build(t, w)
	solve(t, p)
	assert.Len(t, p.Warnings, len(empty))
}

func TestNativeHistogramsArePricedByTheirBuckets(t *testing.T) {
	w := load(t, "native-histograms")
	assumed := build(t, w)
	assert.Contains(t, assumed.Assumptions, promql.Assumption{Statistic: promql.AssumedBuckets, Subject: "m", Value: "40"})

	m := w.Metrics["m"]
	m.Buckets = 10
	w.Metrics["m"] = m
	assert.InEpsilon(t, assumed.Baseline.Total/4, baselineOf(t, w).Total, 0.1)

	// A server took 113 ms for histograms of 40 buckets, and 1.4 ms for floats.
	w.Queries = w.Queries[2:4]
	m.Buckets = 40
	w.Metrics["m"] = m
	histograms := baselineOf(t, w).Total
	w.Metrics["m"] = promql.Metric{Labels: m.Labels}
	ratio := histograms / baselineOf(t, w).Total
	assert.True(t, ratio > 113/1.4/3 && ratio < 113/1.4*3, "histograms cost %v times as much", ratio)
}

func TestPresentAndLastSaveAsMuchAsCount(t *testing.T) {
	w := load(t, "long-present-last.yaml")
	for _, q := range slices.Clone(w.Queries) {
		w.Queries = []promql.Query{q}
		p := build(t, w)
		assert.Less(t, solve(t, p).Cost, 0.04*p.Baseline.Total, q.Expr)
	}
}

func TestALongRangeWithAShortStepGainsFromMoreLevelsAndFromRetainedSteps(t *testing.T) {
	w := load(t, "long-range-short-step.yaml")
	twoLevels, manyLevels := optimum(t, without(w, promql.MultiLevelWindows)), optimum(t, w)
	assert.Less(t, manyLevels, 0.8*twoLevels)
	// Each request has one new step of 241.
	assert.Less(t, optimum(t, retaining(w)), manyLevels/50)
}

func TestAFunctionOfPrometheus2IsPlannedAsWritten(t *testing.T) {
	p, err := promql.Build(t.Context(), load(t, "older-and-thanos-functions.yaml"))
	require.NoError(t, err)
	require.Len(t, p.Skipped, 1)
	assert.Contains(t, p.Skipped[0].Reason, "xincrease")
	assert.Contains(t, chosen[promql.Evaluate](p, solve(t, p).Plan), promql.Evaluate{Expr: "holt_winters(__input0__[1h], 0.5, 0.5)"})
}

func TestBaselineOfIsTheBaselineOfBuild(t *testing.T) {
	forRandomWorkloads(t, func(t *testing.T, _ generator, w promql.Workload, _ float64) {
		require.Equal(t, build(t, w).Baseline, baselineOf(t, w))
	})
}
