package promql_test

import (
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/promql"
)

func sameGroup(t *testing.T, a, b string) bool {
	t.Helper()
	m := build(t, workload(a, b)).Memo
	return m.Query(0).Root == m.Query(1).Root
}

func TestTwoSpellingsAreOneGroup(t *testing.T) {
	for _, pair := range [][2]string{
		{`m{a="1",b="2"}`, `m{b='2', a="1", a="1"}`},
		{`m`, `{__name__="m"}`},
		{`m`, `{"m"}`},
		{`rate(m[60s])`, "(rate((m[1m]))) # a comment"},
		{`m[2*5m] offset 60`, `m[10m] offset 1m`},
		{`m offset 0s`, `m`},
		{`sum by (a, b) (m)`, `SUM(m) BY (b, a, a)`},
		{`sum(m)`, `sum by () (m)`},
		{`a + b`, `b + a`},
		{`2 * m`, `m * 2.0`},
		{`a / on (x, y) group_left (p, q) b`, `a / on (y, x) group_left (q, p) b`},
		{`topk(5, m)`, `topk(5.5, m)`},
		{`max_over_time(m[1h:])`, `max_over_time(m[1h:1m])`},
		{`absent(m{a="1",b="2"})`, `absent({b="2",a="1",__name__="m"})`},
	} {
		assert.True(t, sameGroup(t, pair[0], pair[1]), "%q", pair)
	}
}

func TestDifferentResultsAreDifferentGroups(t *testing.T) {
	for _, pair := range [][2]string{
		{`m{a="1"}`, `m{a=~"1"}`},
		{`m{a=""}`, `m`},
		{`m offset 1m`, `m offset -1m`},
		{`m @ 100`, `m @ 100.001`},
		{`m @ start()`, `m @ end()`},
		{`sum by (a) (m)`, `sum without (a) (m)`},
		{`sum(m)`, `sum without () (m)`},
		{`a - b`, `b - a`},
		{`a or b`, `b or a`},
		{`a > b`, `a > bool b`},
		{`a * on (x) b`, `b * on (x) a`},
		{`a + fill_left (0) b`, `b + fill_left (0) a`},
		{`{job="x"} + b`, `b + {job="x"}`},
		{`(a + b) + c`, `a + (b + c)`},
		{`max_over_time(m[1h:1m])`, `max_over_time(m[1h])`},
		{`rate(m[5m])`, `rate(m[5m] anchored)`},
		{`absent(m{a="1",a=~"2"})`, `absent(m{a=~"2",a="1"})`},
		{strings.Repeat("abs(", 100) + "a" + strings.Repeat(")", 100), strings.Repeat("abs(", 100) + "b" + strings.Repeat(")", 100)},
	} {
		assert.False(t, sameGroup(t, pair[0], pair[1]), "%q", pair)
	}
}

func TestEveryFunctionOfTheParserGetsAPlan(t *testing.T) {
	arguments := map[parser.ValueType]string{
		parser.ValueTypeVector: "m", parser.ValueTypeMatrix: "m[5m]", parser.ValueTypeScalar: "scalar(signed)", parser.ValueTypeString: `"job"`,
	}
	var exprs []string
	for name, function := range parser.Functions {
		var written []string
		for _, typ := range function.ArgTypes {
			written = append(written, arguments[typ])
		}
		if name == "info" {
			written = written[:1]
		}
		exprs = append(exprs, name+"("+strings.Join(written, ", ")+")")
	}
	assert.Positive(t, optimum(t, workload(exprs...)))
}

func TestEveryKindOfExpressionGetsAPlan(t *testing.T) {
	for _, expr := range []string{
		`1`, `"text"`, `-m`, `time() - 1`, `vector(1) or m`, `m[5m]`, `m[5m:]`, `vector(1)[5m:1m]`, `scalar(m)`,
		`{job="a"}`, `{__name__=~"a|b"}`, `{"dotted.name", "a label"="ü"}`, `sum by ("a label") (m)`,
		`absent({__name__="inf"})`, `absent({"on"})`, `sum by ("nan", "without", "a:b") (m)`,
		`count_values("v", m)`, `limitk(2, m)`, `limit_ratio(0.5, m)`, `topk(scalar(m), m)`, `topk(NaN, m)`, `topk(1e30, m)`,
		`quantile(2, m)`, `quantile_over_time(NaN, m[5m])`, `quantile(scalar(m), vector(1))`, `stddev without (a) (m)`,
		`rate(m[5m] smoothed)`, `m smoothed`, `rate(m[1ms])`, `rate(m[10y])`, `rate(m[5m] @ end() offset -1h)`,
		`deriv(max_over_time(rate(m[1m])[5m:10s] offset 1m)[1h:5m] @ 1000)`, `info(rate(m[5m]), {__name__="build_info"})`,
	} {
		assert.Positive(t, optimum(t, workload(expr)), expr)
	}
}

func TestARecordedMetricHasTheSeriesOfItsRule(t *testing.T) {
	cost := func(w promql.Workload) float64 { return build(t, w).Baseline.Queries[0] }
	recorded := workload("rate(job:m[1h])", "sum by (job) (m)")
	recorded.Queries[1].Record, recorded.Queries[1].Schedule.Interval = "job:m", 30*time.Second
	declared := workload("rate(job:m[1h])")
	declared.Metrics["job:m"] = promql.Metric{Series: 4, SampleInterval: 30 * time.Second}
	assert.InEpsilon(t, cost(declared), cost(recorded), 1e-12)
}

func TestRulesMayReadEachOtherInACycle(t *testing.T) {
	w := workload("b or m", "a + a offset 1m")
	w.Queries[0].Record, w.Queries[1].Record = "a", "b"
	cost := optimum(t, w)
	w.Queries[0], w.Queries[1] = w.Queries[1], w.Queries[0]
	assert.InEpsilon(t, cost, optimum(t, w), tolerance)
}

func TestOnlyTheDefaultsThatWereUsedAreListed(t *testing.T) {
	w := workload("m + other", "m")
	w.Queries[0].Schedule.Interval = time.Second
	w.Metrics["other"] = promql.Metric{Series: 5}
	require.Equal(t, []promql.Assumption{
		{Statistic: promql.AssumedInterval, Subject: "m", Value: "1m"},
		{Statistic: promql.AssumedLabels, Subject: "other", Value: "10"},
		{Statistic: promql.AssumedSampleInterval, Subject: "other", Value: "15s"},
	}, build(t, w).Assumptions)
}
