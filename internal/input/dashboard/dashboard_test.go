package dashboard

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/prom/promexpr"
)

func read(t require.TestingT, text string) (*Dashboard, []Query) {
	file, err := document.Parse("d.yaml", []byte(text))
	require.NoError(t, err)
	v := file.Roots()[0]
	ok := Is(v)
	require.True(t, ok, text)
	d, err := Read(v)
	require.NoError(t, err)
	queries, err := d.Queries(15 * time.Second)
	require.NoError(t, err)
	return d, queries
}

func TestEveryTargetIsFoundOrSkipped(t *testing.T) {
	for text, want := range map[string][]string{
		`{title: D, panels: [{type: row, collapsed: true, targets: [{refId: A}], panels: [{title: P, targets: [{expr: a}], panels: [{id: 7, targets: [{expr: b}]}]}]}]}`: {
			"D/P a", "D/panel 7 b"},
		`{rows: [{panels: [{title: P, targets: [{refId: A, expr: a}, {expr: b}, {expr: ""}]}]}]}`: {"dashboard/P/A a", "dashboard/P/2 b"},
		`{title: D, panels: [{title: P, targets: [{expr: a, hide: true}]}]}`:                      {"D/P the target is hidden"},
		`{title: D, panels: [{title: P, targets: [{rawSql: a}]}]}`:                                {"D/P the target has no expr, so it is no Prometheus query"},
		`{title: D, panels: [], annotations: {list: [{name: N, expr: a}, {builtIn: 1}]}}`:         {"D/N the query of an annotation, not of a panel"},
		`{title: D, __elements: {u: {model: {title: L, targets: [{expr: a}]}}}, panels: [{libraryPanel: {uid: u}}, {libraryPanel: {uid: v}}]}`: {
			"D/L a", "D/v " + missingLibraryPanel},
		`{result: {name: N, model: {title: L, targets: [{expr: a}]}}}`: {"N/L a"},
		`{spec: {title: D, layout: {}, variables: [{kind: ConstantVariable, spec: {name: v, query: a}}], elements: {p: {spec: {title: P, data: {spec: {queries: [
			{spec: {refId: A, query: {kind: DataQuery, group: prometheus, spec: {expr: $v}}}},
			{spec: {refId: B, query: {kind: loki, spec: {expr: b}}}},
			{spec: {refId: C, hidden: true, query: {kind: prometheus, spec: {expr: c}}}}]}}}}}}}`: {
			"D/P/A a", `D/P/B the data source is "loki", not Prometheus`, "D/P/C the target is hidden"},
	} {
		_, queries := read(t, text)
		var got []string
		for _, q := range queries {
			got = append(got, q.Name+" "+q.Expr+q.Skip)
		}
		assert.Equal(t, want, got)
	}
}

func TestOnlyADataSourceKnownToBeAnotherIsSkipped(t *testing.T) {
	for _, c := range []struct {
		panel, target string
		planned       bool
	}{
		{`null`, `null`, true},
		{`Thanos`, `null`, true},
		{`{type: grafana-amazonprometheus-datasource}`, `null`, true},
		{`{type: victoriametrics-metrics-datasource}`, `null`, true},
		{`"${DS_METRICS}"`, `null`, true},
		{`{type: datasource, uid: "-- Mixed --"}`, `{type: prometheus}`, true},
		{`{type: datasource, uid: "-- Mixed --"}`, `{type: loki}`, false},
		{`{type: prometheus}`, `{uid: __expr__}`, false},
		{`{type: victoriametrics-logs-datasource}`, `null`, false},
		{`"${DS_LOGS}"`, `null`, false},
		{`{uid: $logs}`, `null`, false},
		{`Loki`, `null`, false},
	} {
		_, queries := read(t, fmt.Sprintf(`
__inputs: [{name: DS_METRICS, pluginId: prometheus}, {name: DS_LOGS, pluginId: loki}]
templating: {list: [{name: logs, type: datasource, query: loki}]}
panels: [{datasource: %s, targets: [{expr: a, datasource: %s}]}]`, c.panel, c.target))
		assert.Equal(t, c.planned, queries[0].Skip == "", "%+v", c)
	}
}

func TestTheStepIsTheLargestOfTheMinimumTheSampleIntervalAndAThousandthOfTheRange(t *testing.T) {
	for _, c := range []struct{ time, panel, target, want string }{
		{`from: now-1h`, ``, ``, "15s 1h"},
		{`from: now-1000h, to: now`, ``, ``, "1h 41d16h"},
		{`from: now-1h`, `interval: 1m`, ``, "1m 1h"},
		{`from: now-1h`, `interval: 1m`, `interval: ">2m"`, "2m 1h"},
		{`from: now-1h`, `interval: 1s`, ``, "15s 1h"},
		{`from: now-1h`, `interval: 30`, ``, "30s 1h"},
		{`from: now-1h`, `interval: $step`, ``, "5m 1h"},
		{`from: now-1h`, `interval: $__rate_interval`, ``, "15s 1h"},
		{`from: now-1h`, `timeFrom: 2h`, ``, "15s 2h"},
		{`from: now-1h`, ``, `instant: true`, "0s 0s"},
		{`from: now-1h`, ``, `instant: true, range: true`, "15s 1h"},
		{`from: now-3h, to: now-1h`, ``, ``, "15s 2h"},
		{`from: now/d, to: now`, ``, ``, "1m26s400ms 1d"},
		{`from: "2024-01-01T00:00:00.000Z", to: "2024-01-01T03:00:00Z"`, ``, ``, "15s 3h"},
		{`from: 1700000000000, to: 1700003600000`, ``, ``, "15s 1h"},
		{`from: now-1h`, `interval: often`, ``, `0s 0sthe minimum step "often" is no duration`},
	} {
		d, queries := read(t, fmt.Sprintf("time: {%s}\ntemplating: {list: [{name: step, type: interval, query: '5m,1h'}]}\npanels: [{targets: [{expr: a, %s}], %s}]",
			c.time, c.target, c.panel))
		assert.Equal(t, c.want, duration(queries[0].Step)+" "+duration(queries[0].Span)+queries[0].Skip, "%+v", c)
		assert.Empty(t, d.Warnings)
	}
}

func TestARangeWithNoLengthIsAssumedWithAWarning(t *testing.T) {
	for _, from := range []string{"2024-01-01", "yesterday", "now+1h", "now-30y", ""} {
		d, queries := read(t, "time: {from: '"+from+"'}\npanels: [{targets: [{expr: a}]}]")
		assert.Equal(t, defaultRange, queries[0].Span)
		require.Len(t, d.Warnings, 1)
		assert.ErrorContains(t, d.Warnings[0], "d.yaml:1: assumed a time range of 6h")
	}
}

func TestVariablesAreFilledInWhereverTheyStand(t *testing.T) {
	const head = `
time: {from: now-1h}
__inputs: [{name: VAR_PREFIX, type: constant, value: shop}]
templating:
  list:
  - {name: v, current: {value: a.b}}
  - {name: many, multi: true, current: {value: [a.b, c]}}
  - {name: all, includeAll: true, current: {value: [$__all]}}
  - {name: star, includeAll: true, allValue: .*, current: {}}
  - {name: unsaved, type: query, current: {}}
  - {name: by, type: custom, query: "Job : job,pod"}
  - {name: w, type: interval, current: {value: 5m}}
  - {name: auto, type: interval, auto_count: 10, current: {value: $__auto_interval_auto}}
  - {name: rate, type: custom, current: {value: $__rate_interval}}
  - {name: prefix, type: constant, query: "${VAR_PREFIX}"}
`
	for expr, want := range map[string]string{
		`m{a="$v",b="${v}",c="[[v]]",d='x$v:80'}`:         `m{a="a.b",b="a.b",c="a.b",d='xa.b:80'}`,
		`m{a=~"${v:regex}",b=~"[[v:regex]]"}`:             `m{a=~"a\\.b",b=~"a\\.b"}`,
		`m{a=~"$many",b=~"${many:pipe}",c="${many:csv}"}`: `m{a=~"(a\\.b|c)",b=~"a.b|c",c="a.b,c"}`,
		`m{a=~"$all",b=~"$star",c="$unsaved",d=~"x$"}`:    `m{a=~".+",b=~".*",c="var_unsaved",d=~"x$"}`,
		`rate(m[$__rate_interval]) + rate(m[$rate])`:      `rate(m[1m]) + rate(m[1m])`,
		`m[$__range:${__interval}]`:                       `m[1h:15s]`,
		`rate(m[${__range_s}s]) / $__interval_ms`:         `rate(m[3600s]) / 15000`,
		`rate(m[$w] offset ${w}) + rate(m[[[w]]])`:        `rate(m[5m] offset 5m) + rate(m[5m])`,
		`rate(m[$auto])`:                                `rate(m[6m])`,
		`sum by ($by) (${prefix}_orders)`:               `sum by (job) (shop_orders)`,
		`label_replace(m, "a", "$1", "b", "(.*)") # $v`: `label_replace(m, "a", "$1", "b", "(.*)") # $v`,
		`rate($x[$x] offset $x) > $x`:                   `rate(var_x[1m] offset 1m) > 1`,
		`topk($x, m{$x, $x="a"} @ $__to)`:               `topk(1, m{var_x!="", var_x="a"} @ end())`,
		`rate(m{a="b"$x}[${x}d])`:                       `rate(m{a="b"}[1d])`,
		`m * $x`:                                        `m * var_x`,
	} {
		_, queries := read(t, head+"panels: [{targets: [{expr: "+strconv.Quote(expr)+"}]}]")
		assert.Equal(t, want, queries[0].Expr)
		_, err := promexpr.Parse(queries[0].Expr)
		assert.NoError(t, err, expr)
	}
}

func TestAValueStaysInsideItsString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOfN(rapid.RuneFrom([]rune("\"'\\\n$}{ x日")), 1, 8, -1).Draw(t, "value")
		quote := rapid.SampledFrom([]string{`"`, `'`}).Draw(t, "quote")
		_, queries := read(t, fmt.Sprintf("templating: {list: [{name: v, current: {value: %q}}]}\npanels: [{targets: [{expr: %q}]}]", "x"+value, "m{a="+quote+"$v"+quote+"}"))
		expr, err := promexpr.Parse(queries[0].Expr)
		require.NoError(t, err)
		require.Equal(t, fmt.Sprintf("m{a=%q}", "x"+value), expr.String())
	})
}
