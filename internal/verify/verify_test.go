package verify_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/fixtures"
	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/internal/verify"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

func planOf(t *testing.T, w promql.Workload, rule promql.Rule) (*promql.Problem, memo.Plan) {
	t.Helper()
	p, err := promql.Build(t.Context(), w)
	require.NoError(t, err)
	plan, err := verify.Plan(t.Context(), p, rule, selection.Options{Solver: selection.Builtin})
	require.NoError(t, err)
	return p, plan
}

// agreeing returns the report on a workload that must have no mismatch.
func agreeing(t *testing.T, w promql.Workload, rule promql.Rule, series int) *verify.Report {
	t.Helper()
	p, plan := planOf(t, w, rule)
	report, err := verify.Check(t.Context(), w, p, plan, verify.Options{Series: series})
	require.NoError(t, err)
	require.Empty(t, report.Mismatches)
	return report
}

func workloadOf(accuracy memo.Accuracy, exprs ...string) promql.Workload {
	w := promql.Workload{Metrics: map[string]promql.Metric{"m": {Series: 100_000, SampleInterval: time.Second, NonNegative: true}}}
	for _, expr := range exprs {
		w.Queries = append(w.Queries, promql.Query{Expr: expr, Source: "q.yaml:1", Accuracy: accuracy})
	}
	return w
}

func TestFixturesAgreeUnderEveryRule(t *testing.T) {
	for _, name := range fixtures.Names() {
		w, err := fixtures.Workload(name)
		require.NoError(t, err)
		for _, rule := range append(promql.Rules(), "") {
			require.Equal(t, len(w.Queries), agreeing(t, w, rule, 0).Checked, "fixture %s, rule %q", name, rule)
		}
	}
}

func TestEveryRuleCanBeForcedIntoAPlan(t *testing.T) {
	w := workloadOf(memo.Accuracy{Epsilon: 0.05, Delta: 0.01},
		`rate(m[5m])`, `rate(m{job="a"}[5m])`, `rate(m[1h])`, `sum by (job) (m)`, `sum by (zone) (m)`,
		`topk(2, m)`, `topk(3, m)`, `quantile_over_time(0.5, m[5m])`, `quantile_over_time(0.9, m[5m])`,
		`quantile_over_time(0.5, m[6h] offset 15s)`, `max_over_time(sum(m)[10m:1m])`)
	w.Deployment = promql.Deployment{ResultsRetained: true, ManyLevels: true}
	for _, rule := range promql.Rules() {
		report := agreeing(t, w, rule, 0)
		require.Positive(t, report.Rules[rule], rule)
		require.Equal(t, len(w.Queries), report.Checked, rule)
	}
}

func TestEverySketchMeetsItsTargetAtThePlannersSize(t *testing.T) {
	for _, c := range []struct {
		family promql.Family
		metric memo.ErrorMetric
		expr   string
		series int
	}{
		{promql.KLL, memo.RankError, `quantile_over_time(0.9, m[30m])`, 4},
		{promql.DDSketch, memo.RelativeError, `quantile_over_time(0.9, m[30m])`, 4},
		{promql.HyperLogLog, memo.RelativeError, `count(count by (instance) (m))`, 500},
		{promql.CountMin, memo.AbsoluteError, `topk(3, sum by (instance) (m))`, 500},
	} {
		w := workloadOf(memo.Accuracy{Metric: c.metric, Epsilon: 0.1, Delta: 0.01}, c.expr)
		w.Metrics["m"] = promql.Metric{Series: 100_000, SampleInterval: time.Second, NonNegative: true, Labels: map[string]int{"instance": 100_000}}
		p, plan := planOf(t, w, "")
		require.Equal(t, c.family, p.Payload(plan.Runs[plan.Roots[0]].Candidate).Operator.(promql.Finalize).Family)
		require.Equal(t, 1, agreeing(t, w, "", c.series).Checked, c.family)
	}
}

func TestAFixedTimeOutlivesAnyKeep(t *testing.T) {
	w := workloadOf(memo.Accuracy{}, `rate(m[5m] @ 1735680000)`, `max_over_time(sum(m)[10m:1m] @ 1735680000)`)
	require.Equal(t, 2, agreeing(t, w, "", 0).Checked)
}

func TestTypeAndUnitAreDroppedWithTheName(t *testing.T) {
	const m = `m{__type__="counter", __unit__="bytes"}`
	w := workloadOf(memo.Accuracy{}, m, `rate(`+m+`[5m])`, `quantile without (instance) (0.5, `+m+`)`, `sum by (__unit__) (`+m+`)`)
	for _, rule := range promql.Rules() {
		require.Equal(t, len(w.Queries), agreeing(t, w, rule, 0).Checked, rule)
	}
}

func TestAJoinOnLabelsThatMatchersFixIsChecked(t *testing.T) {
	require.Equal(t, 1, agreeing(t, workloadOf(memo.Accuracy{}, `a{id="x"} / on (id) group_left b{id="x"}`), "", 0).Checked)
}

func TestAReportNamesTheQueryAndTheSeriesThatDiffer(t *testing.T) {
	p, plan := planOf(t, workloadOf(memo.Accuracy{}, `sum by (job) (m)`, `m`), "")
	report, err := verify.Check(t.Context(), workloadOf(memo.Accuracy{}, `2 * sum by (job) (m)`, `m`), p, plan, verify.Options{})
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, report.WriteText(&text))
	require.Regexp(t, `^1 of 2 queries checked against Prometheus, 1 mismatch \(seed 0\)
.*

MISMATCH sum by \(job\) \(m\) \(q.yaml:1\)
  2 \* sum by \(job\) \(m\)
  differs in \d+ of \d+ evaluations, first at 202\S+:
  the plan gives \S+ for \{job="v\d"\}, and Prometheus \S+
$`, text.String())
}

func TestPublicWorkloadsAgree(t *testing.T) {
	for pattern, leastChecked := range map[string]float64{
		"coupled/mixed-16.yaml": 1, "coupled/mixed-64.yaml": 1, "coupled/quantile-16.yaml": 1, "coupled/quantile-64.yaml": 1,
		"prometheus/kube-prometheus/manifests/*Rule.yaml": 0.8,
	} {
		t.Run(pattern, func(t *testing.T) {
			paths, err := filepath.Glob(testenv.Corpus(t, pattern))
			require.NoError(t, err)
			problem, err := pipeline.Load(t.Context(), paths, nil)
			require.NoError(t, err)
			report := agreeing(t, *problem.Workload, "", 2)
			require.GreaterOrEqual(t, float64(report.Checked), leastChecked*float64(len(problem.Workload.Queries)))
		})
	}
}
