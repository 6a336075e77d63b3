package executor_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/verify"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

// refreshed is a range query whose requests overlap.
var refreshed = promql.Schedule{Interval: time.Minute, Step: 30 * time.Second, Span: 20 * time.Minute}

// agrees checks a plan that uses a rule against Prometheus's engine, and returns
// its operators.
func agrees(t *testing.T, d promql.Deployment, rule promql.Rule, queries ...promql.Query) []promql.Operator {
	t.Helper()
	w := promql.Workload{
		Deployment: d, Queries: queries,
		Metrics: map[string]promql.Metric{"m": {Series: 10_000, SampleInterval: 5 * time.Second, NonNegative: true}},
	}
	p, err := promql.Build(t.Context(), w)
	require.NoError(t, err)
	plan, err := verify.Plan(t.Context(), p, rule, selection.Options{Solver: selection.Builtin})
	require.NoError(t, err)
	report, err := verify.Check(t.Context(), w, p, plan, verify.Options{Series: 4})
	require.NoError(t, err)
	require.Empty(t, report.Mismatches)
	require.Equal(t, len(queries), report.Checked)
	require.Positive(t, report.Rules[rule])
	var operators []promql.Operator
	for _, run := range plan.Runs {
		operators = append(operators, p.Payload(run.Candidate).Operator)
	}
	return operators
}

func TestLastAndPresentComeFromWindows(t *testing.T) {
	for _, expr := range []string{"last_over_time(m[2h])", "present_over_time(m[2h])"} {
		for _, rule := range []promql.Rule{promql.TumblingWindows, promql.TwoLevelWindows} {
			agrees(t, promql.Deployment{}, rule, promql.Query{Expr: expr})
		}
	}
}

func TestManyLevelsGiveTheSameAnswerOverEitherKindOfEnds(t *testing.T) {
	for _, d := range []promql.Deployment{{}, {NoRaw: true}} {
		agrees(t, d, promql.MultiLevelWindows,
			promql.Query{Expr: "rate(m[8h] offset 7s)", Schedule: refreshed},
			promql.Query{Expr: `count_over_time(m{job="a"}[7h] offset 1s)`, Schedule: refreshed})
	}
}

func TestRetainedStepsAnswerRangeQueriesAndSubqueries(t *testing.T) {
	for _, d := range []promql.Deployment{{ResultsRetained: true}, {ResultsRetained: true, NoRaw: true}, {ResultsRetained: true, NoIngestion: true}} {
		agrees(t, d, promql.RetainedSteps,
			promql.Query{Expr: "sum by (job) (rate(m[10m]))", Schedule: refreshed},
			promql.Query{Expr: "rate(m[10m])", Schedule: promql.Schedule{Interval: 20 * time.Second}},
			promql.Query{Expr: "quantile_over_time(0.9, m[30m])", Schedule: refreshed, Accuracy: memo.Accuracy{Epsilon: 0.05, Delta: 0.01}},
			promql.Query{Expr: "max_over_time(sum(rate(m[5m]))[1h:2m] offset 3m)"})
	}
}

func TestRetainedStepsCanReadOtherRetainedSteps(t *testing.T) {
	operators := agrees(t, promql.Deployment{ResultsRetained: true}, promql.RetainedSteps,
		promql.Query{Expr: "max_over_time(sum(deriv(m[5m]))[1h:2m])", Schedule: refreshed})
	require.Contains(t, operators, promql.Retain{Step: 2 * time.Minute})
	require.Contains(t, operators, promql.Retain{Step: 30 * time.Second})
}
