package promql_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// every sets the queries' intervals, repeating the last.
func every(w promql.Workload, intervals ...time.Duration) promql.Workload {
	for i := range w.Queries {
		w.Queries[i].Schedule.Interval = intervals[min(i, len(intervals)-1)]
	}
	return w
}

func deployed(d promql.Deployment, w promql.Workload) promql.Workload {
	w.Deployment = d
	return w
}

// refreshed makes the queries range queries over an hour, with a step of 15s.
func refreshed(interval time.Duration, w promql.Workload) promql.Workload {
	for i := range w.Queries {
		w.Queries[i].Schedule = promql.Schedule{Interval: interval, Step: 15 * time.Second, Span: time.Hour}
	}
	return w
}

func retaining(w promql.Workload) promql.Workload {
	return deployed(promql.Deployment{ResultsRetained: true}, w)
}

// apart puts the first query on another schedule than the rest.
func apart(exprs ...string) promql.Workload {
	return every(workload(exprs...), 30*time.Second, time.Minute)
}

func twoQuantiles() promql.Workload {
	w := within(memo.RankError, 0.02, workload("quantile_over_time(0.99, m[1h])", "quantile_over_time(0.5, m[1h])"))
	w.Queries[1].Accuracy.Epsilon = 0.03
	return w
}

// ruleCases holds, for each rule, workloads whose optimum needs it, and near
// misses where it must offer nothing.
var ruleCases = map[promql.Rule]struct{ hits, misses []promql.Workload }{
	promql.TumblingWindows: {
		hits: []promql.Workload{
			every(workload("max_over_time(m[150s])"), 30*time.Second),
			deployed(promql.Deployment{NoIngestion: true, ResultsRetained: true}, every(workload("rate(m[150s])"), 30*time.Second)),
		},
		misses: []promql.Workload{
			workload("deriv(m[5m])"),
			workload("quantile_over_time(0.9, m[5m])"),
			workload("max_over_time(m[5m:1m])"),
			deployed(promql.Deployment{NoIngestion: true}, workload("rate(m[5m])")),
		},
	},
	promql.TwoLevelWindows: {
		hits: []promql.Workload{
			workload("rate(m[3d])"),
			deployed(promql.Deployment{NoRaw: true}, workload("rate(m[3d])")),
		},
		misses: []promql.Workload{
			workload("rate(m[2m])"),
			workload("deriv(m[3d])"),
			every(workload("rate(m[3d])"), 72*time.Hour),
		},
	},
	promql.MultiLevelWindows: {
		hits: []promql.Workload{
			refreshed(15*time.Second, within(memo.RelativeError, 0.05, workload("quantile_over_time(0.99, m[6h])"))),
			deployed(promql.Deployment{ManyLevels: true}, every(workload("rate(m[30d])"), 15*time.Second)),
		},
		misses: []promql.Workload{
			every(workload("rate(m[30d])"), 15*time.Second),
			deployed(promql.Deployment{ManyLevels: true}, workload("rate(m[10m])")),
			deployed(promql.Deployment{ManyLevels: true}, every(workload("rate(m[1d])"), 7*time.Hour)),
		},
	},
	promql.RetainedSteps: {
		hits: []promql.Workload{
			retaining(refreshed(time.Minute, workload("sum(deriv(m[5m]))"))),
			retaining(refreshed(time.Minute, within(memo.RankError, 0.05, workload("quantile_over_time(0.9, m[1h])")))),
			retaining(workload("max_over_time(sum(rate(m[5m]))[1d:1m])")),
		},
		misses: []promql.Workload{
			refreshed(time.Minute, workload("sum(m)")),
			retaining(workload("sum(m)")),
			retaining(refreshed(61*time.Minute+time.Second, workload("sum(m)"))),
			retaining(refreshed(time.Minute, workload("sum(m @ end())", "sum(m offset -1m)", "sum(m) * range()", "scalar(m)"))),
			retaining(workload("max_over_time(sum(m)[1d:1m] @ 1000)", "max_over_time(sum(m @ start())[1d:1m])")),
		},
	},
	promql.WidenedScan: {
		hits: []promql.Workload{
			workload("sum by (job) (m)", "max by (region) (m)"),
			workload("sum by (job) (m) / max by (job, region) (m)"),
		},
		misses: []promql.Workload{
			workload("sum by (job) (m)", "max by (region) (m offset 1m)"),
			workload("sum by (job) (m)", "max by (region) (signed)"),
			apart("sum by (job) (m)", "max by (region) (m)"),
		},
	},
	promql.LongerScan: {
		hits: []promql.Workload{
			workload("deriv(m[5m])", "changes(m[10m])"),
			workload(`deriv(m{job="a"}[5m])`, "changes(m[10m])"),
		},
		misses: []promql.Workload{
			workload("deriv(m[5m] offset 1m)", "changes(m[10m])"),
			workload("m", "changes(m[10m])"),
			workload("absent_over_time(m[5m])", "changes(m[10m])"),
			apart("deriv(m[5m])", "changes(m[10m])"),
		},
	},
	promql.WiderSelection: {
		hits: []promql.Workload{
			workload(`m{job="a"}`, "m"),
			workload(`deriv(m{job="a"}[1h])`, "deriv(m[1h])"),
			workload(`quantile_over_time(0.5, m{job="a"}[1h])`, "quantile_over_time(0.9, m[1h])"),
			apart(`rate(m{job="a"}[1h])`, "rate(m[2h])"),
			workload(`m{job!="a"}`, `m{region!="x"}`),
			deployed(promql.Deployment{NoRaw: true}, apart(`deriv(m{job="a"}[1h])`, "changes(m[2h])")),
		},
		misses: []promql.Workload{
			workload(`m{job="a"}`, `m{job="b"}`),
			workload(`m{job="a"}`, `m offset 1m`),
			workload(`m{job="a"}`, `{job="a"}`),
			workload(`rate(m{__unit__="seconds"}[5m])`, "rate(m[5m])"),
			apart(`m{job="a"}`, "m"),
		},
	},
	promql.RollUp: {
		hits: []promql.Workload{
			workload("sum by (job, region) (m)", "sum by (job) (m)"),
			workload("max by (job) (rate(m[5m]))", "max by (region) (rate(m[5m]))"),
			workload(`sum(rate(m{job="a"}[5m]))`, "sum by (job) (rate(m[5m]))"),
			workload("count without (user, job) (m)", "count without (user) (m)"),
			workload("avg by (job) (m)", "sum by (job) (m)", "count by (job, region) (m)"),
		},
		misses: []promql.Workload{
			workload("sum by (job, region) (m)", "max by (job) (m)"),
			workload("stddev by (job, region) (m)", "stddev by (job) (m)"),
			workload("quantile by (job, region) (0.5, m)", "quantile by (job) (0.5, m)"),
			workload("sum by (job, region) (rate(m[5m]))", "sum by (job) (rate(m[10m]))"),
			workload(`sum(label_replace(m{job="a"}, "job", "b", "", ""))`, `sum by (job) (label_replace(m, "job", "b", "", ""))`),
			apart("sum by (job, region) (m)", "sum by (job) (m)"),
		},
	},
	promql.Ranking: {
		hits: []promql.Workload{
			workload("topk(10, m)", "topk(3, m)"),
			workload("bottomk by (job) (10, m)", "bottomk by (job) (3, m)"),
		},
		misses: []promql.Workload{
			workload("topk(10, m)", "bottomk(3, m)"),
			workload("topk(10, m)", "topk by (job) (3, m)"),
			workload("topk(10, m)", `topk(3, m{job="a"})`),
			workload("topk(10, m)", "topk(scalar(signed), m)"),
			workload("limitk(10, m)", "limitk(3, m)"),
		},
	},
	promql.Sizes: {
		hits: []promql.Workload{twoQuantiles()},
		misses: []promql.Workload{
			within(memo.RankError, 0.02, workload("quantile_over_time(0.99, m[1h])", "quantile_over_time(0.5, signed[1h])")),
			within(memo.RankError, 0.02, workload("quantile by (job) (0.99, m)", "quantile by (region) (0.5, m)")),
			workload("quantile_over_time(0.99, m[1h])", "quantile_over_time(0.5, m[1h])"),
		},
	},
}

func TestEachRuleMakesSomeOptimumCheaper(t *testing.T) {
	for _, rule := range promql.Rules() {
		require.NotEmpty(t, ruleCases[rule].hits, rule)
		for _, w := range ruleCases[rule].hits {
			t.Run(fmt.Sprint(rule, " ", w.Queries[0].Expr), func(t *testing.T) {
				on, off := build(t, w), build(t, without(w, rule))
				result := solve(t, on)
				assert.True(t, usesRule(on, result.Plan, rule), "the optimum uses the rule")
				assert.False(t, offersRule(off, rule), "switched off, the rule offers nothing")
				assert.Less(t, result.Cost, solve(t, off).Cost*(1-tolerance))
			})
		}
	}
}

func TestNoRuleAppliesToANearMiss(t *testing.T) {
	for _, rule := range promql.Rules() {
		require.NotEmpty(t, ruleCases[rule].misses, rule)
		for i, w := range ruleCases[rule].misses {
			assert.False(t, offersRule(build(t, w), rule), "%s, near miss %d: %s", rule, i, w.Queries[0].Expr)
		}
	}
}

func TestWithEveryRuleOffEqualResultsAreStillShared(t *testing.T) {
	p := build(t, without(workload("deriv(m[1h]) > 1", "deriv(m[1h]) < 0"), promql.Rules()...))
	assert.Len(t, chosen[promql.Scan](p, solve(t, p).Plan), 1)
}

func mergeWidths(p *promql.Problem) []time.Duration {
	return set(offers[promql.Merge](p), func(o offer[promql.Merge]) time.Duration { return o.op.Width })
}

func TestAWidthDividesRangeOffsetIntervalPhaseAndStep(t *testing.T) {
	for want, q := range map[time.Duration]promql.Query{
		time.Minute:      {Expr: "rate(m[5m])"},
		30 * time.Second: {Expr: "rate(m[90s])"},
		20 * time.Second: {Expr: "rate(m[5m] offset 80s)"},
		15 * time.Second: {Expr: "rate(m[5m])", Schedule: promql.Schedule{Interval: 45 * time.Second}},
		10 * time.Second: {Expr: "rate(m[5m])", Schedule: promql.Schedule{Phase: 50 * time.Second}},
		12 * time.Second: {Expr: "rate(m[5m])", Schedule: promql.Schedule{Step: 24 * time.Second, Span: time.Hour}},
	} {
		w := workload()
		w.Queries = []promql.Query{q}
		merges := offers[promql.Merge](build(t, w))
		require.Len(t, merges, 1)
		assert.Equal(t, want, merges[0].op.Width)
		assert.Equal(t, want, merges[0].Alignment)
	}
}

func TestUsefulWidthsAreClosedUnderGCD(t *testing.T) {
	p := build(t, every(workload("rate(m[1m])", "increase(m[2m])"), 15*time.Second, 10*time.Second))
	assert.ElementsMatch(t, []time.Duration{15 * time.Second, 10 * time.Second, 5 * time.Second}, mergeWidths(p))
}

func TestRangesAndOffsetsShareOneChain(t *testing.T) {
	p := build(t, without(workload("rate(m[5m])", "increase(m[10m] offset 1h)", "delta(m[2m])"), promql.TwoLevelWindows))
	assert.Equal(t, []string{"1m counter windows of m"}, groupNames(p, promql.KindChain))
	assert.ElementsMatch(t, []time.Duration{5 * time.Minute, 70 * time.Minute, 2 * time.Minute},
		set(offers[promql.Merge](p), func(o offer[promql.Merge]) time.Duration { return o.Inputs[0].Keep }))
}

func TestMatchersInManyCombinationsKeepTheMemoSmall(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 0))}
	w := workload()
	for i := range 300 {
		var matchers string
		for label := range 6 {
			matchers += fmt.Sprintf(`l%d="%d",`, label, g.IntN(3))
		}
		expr := fmt.Sprintf("sum by (l%d) (rate(m{%s}[%s]))", i%7, matchers, oneOf(g, "5m", "1h"))
		w.Queries = append(w.Queries, promql.Query{Expr: expr})
	}
	p := build(t, w)
	assert.Less(t, p.Memo.NumCandidates(), 50*len(w.Queries))
	assert.True(t, offersRule(p, promql.RollUp) && offersRule(p, promql.WiderSelection), "the widest covers remain")
}
