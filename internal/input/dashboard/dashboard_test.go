package dashboard

import (
	"context"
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

func read(t require.TestingT, text string) (*Dashboard, []Request) {
	file, err := document.Parse("d.yaml", []byte(text))
	require.NoError(t, err)
	require.True(t, Is(file.Roots()[0]), text)
	d, err := Read(file.Roots()[0])
	require.NoError(t, err)
	require.NoError(t, d.View(context.Background(), 15*time.Second))
	return d, d.Requests
}

// planned lists what each request plans, or why it does not.
func planned(t *testing.T, text string) []string {
	_, requests := read(t, text)
	var exprs []string
	for _, r := range requests {
		exprs = append(exprs, r.Planned+r.Skip)
	}
	return exprs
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
			"D/L a", "D/v a library panel whose queries are not in this file"},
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
		{`{type: prometheus}`, `{type: loki}`, true},
		{`{type: loki}`, `{type: prometheus}`, false},
		{`"-- Mixed --"`, `{type: loki}`, false},
		{`null`, `{type: loki}`, false},
	} {
		_, queries := read(t, fmt.Sprintf(`
__inputs: [{name: DS_METRICS, pluginId: prometheus}, {name: DS_LOGS, pluginId: loki}]
templating: {list: [{name: logs, type: datasource, query: loki}]}
panels: [{datasource: %s, targets: [{expr: a, datasource: %s}]}]`, c.panel, c.target))
		assert.Equal(t, c.planned, queries[0].Skip == "", "%+v", c)
	}
}

func TestTheStepAndTheIntervalsAreGrafanas(t *testing.T) {
	// Each case gives the step, the span, $__interval and $__rate_interval.
	for _, c := range []struct{ time, panel, target, want string }{
		{`from: now-1h`, ``, ``, "15s 1h 15s 1m"},
		{`from: now-6h`, ``, ``, "20s 6h 20s 1m"},
		{`from: now-1000h, to: now`, ``, ``, "1h 41d16h 1h 1h15s"},
		{`from: now-1h`, `maxDataPoints: 10`, ``, "5m 1h 5m 5m15s"},
		{`from: now-1h`, `maxDataPoints: "10"`, `intervalFactor: 2`, "10m 1h 10m 5m15s"},
		{`from: now-30d`, `maxDataPoints: 100000`, ``, "5m 30d 5m 1m"},
		{`from: now-1h`, `interval: 1m`, ``, "1m 1h 1m 1m15s"},
		{`from: now-1h`, `interval: 90`, ``, "1m30s 1h 1m 1m45s"},
		{`from: now-1h`, `interval: 1m`, `interval: ">2m"`, "2m 1h 2m 8m"},
		{`from: now-1h`, `interval: 2m`, `interval: 30s`, "30s 1h 30s 2m30s"},
		{`from: now-1h`, `interval: 1s`, ``, "5s 1h 5s 1m"},
		{`from: now-1h`, ``, `interval: 1s`, "5s 1h 5s 16s"},
		{`from: now-1h`, `interval: $step`, ``, "5m 1h 5m 5m15s"},
		{`from: now-1h`, `interval: $unsaved`, ``, "15s 1h 15s 1m"},
		{`from: now-1h`, `interval: $__rate_interval`, ``, "15s 1h 15s 1m"},
		{`from: now-1h`, ``, `interval: $__rate_interval`, "1m 1h 1m 1m"},
		{`from: now-1d`, ``, `interval: "${__interval}"`, "1m 1d 1m 4m"},
		{`from: now-1h`, `timeFrom: 2h`, ``, "15s 2h 15s 1m"},
		{`from: now-1h`, `timeFrom: $__range, timeShift: never`, ``, "15s 1h 15s 1m"},
		{`from: now-1h`, ``, `instant: true`, "0s 0s 15s 1m"},
		{`from: now-3h, to: now-1h`, ``, ``, "15s 2h 15s 1m"},
		{`from: now/d, to: now`, ``, ``, "1m 1d 1m 1m15s"},
		{`from: "2024-01-01T00:00:00.000Z", to: "2024-01-01T03:00:00Z"`, `timeFrom: 2h`, ``, "15s 3h 15s 1m"},
		{`from: 1700000000000, to: 1700003600000`, ``, ``, "15s 1h 15s 1m"},
		{`from: now-1h`, `interval: often`, ``, `0s 0s the minimum step "often" is no duration`},
	} {
		d, requests := read(t, fmt.Sprintf(`
time: {%s}
templating: {list: [{name: step, type: interval, query: '5m,1h'}]}
panels: [{targets: [{expr: $__interval $__rate_interval, %s}], %s}]`, c.time, c.target, c.panel))
		require.Len(t, requests, 1)
		r := requests[0]
		assert.Equal(t, c.want, duration(r.Step)+" "+duration(r.Span)+" "+r.Expr+r.Skip, "%+v", c)
		assert.Empty(t, d.Warnings)
	}
}

func TestATargetThatIsBothInstantAndRangeSendsTwoRequests(t *testing.T) {
	_, requests := read(t, "panels: [{targets: [{expr: a, instant: true, range: true}]}]")
	require.Len(t, requests, 2)
	assert.Equal(t, []time.Duration{6 * time.Hour, 0}, []time.Duration{requests[0].Span, requests[1].Span})
}

func TestARequestKnowsHowFarBackItReaches(t *testing.T) {
	for _, c := range []struct{ time, panel, want string }{
		{`from: now-3h, to: now-1h`, ``, "3h"},
		{`from: now-1d/d, to: now-1d/d`, ``, "2d"},
		{`from: now-1h`, `timeFrom: 1d, timeShift: 1w`, "8d"},
		{`from: "2024-01-01", to: "2024-01-02"`, ``, "20y"},
	} {
		_, requests := read(t, fmt.Sprintf("time: {%s}\npanels: [{targets: [{expr: a}], %s}]", c.time, c.panel))
		assert.Equal(t, c.want, duration(requests[0].Reach), "%+v", c)
	}
}

func TestASectionRepeatsForEachValueInBothSchemas(t *testing.T) {
	const classic = `
templating:
  list:
  - {name: r, multi: true, current: {value: [a, b]}}
  - {name: p, type: custom, query: "x,y", includeAll: true, allValue: .*, current: {value: $__all}}
panels:
- {type: row, repeat: r}
- {repeat: p, targets: [{expr: 'm{r="$r",p="$p"}'}]}
- {repeatPanelId: 2, targets: [{expr: stale}]}
- {type: row}
- {targets: [{expr: 'm{r=~"$r",p=~"$p"}'}]}`
	const stale = "a saved copy of a repeated panel"
	assert.Equal(t, []string{`m{r="a",p="x"}`, `m{r="a",p="y"}`, stale, `m{r="b",p="x"}`, `m{r="b",p="y"}`, stale, `m{r=~"(a|b)",p=~".*"}`}, planned(t, classic))

	assert.Equal(t, []string{stale}, planned(t, "rows: [{repeatRowId: 1, panels: [{targets: [{expr: a}]}]}]"))

	const v2 = `
variables:
- {kind: QueryVariable, spec: {name: r, multi: true, current: {value: [a, b]}}}
- {kind: SwitchVariable, spec: {name: p, current: "off"}}
elements:
  one: &e {spec: {data: {spec: {queries: [{spec: {query: {spec: {expr: 'm{r=~"$r",p="$p"}'}}}}]}}}}
  unplaced: *e
layout:
  spec:
    rows:
    - spec:
        repeat: {mode: variable, value: r}
        variables: [{kind: CustomVariable, spec: {name: p, valuesFormat: json, query: '[{"value": "x"}, {"value": "y"}]', includeAll: true}}]
        layout: {spec: {items: [{spec: {repeat: {value: p}, element: {name: one}}}]}}`
	assert.Equal(t, []string{`m{r=~"a",p="x"}`, `m{r=~"a",p="y"}`, `m{r=~"b",p="x"}`, `m{r=~"b",p="y"}`, `m{r=~"(a|b)",p="off"}`}, planned(t, v2))
}

func TestFiltersGroupingsAndTimeShiftsArePlanned(t *testing.T) {
	const text = `
templating:
  list:
  - {name: f, type: adhoc, datasource: {uid: one}, filters: [{key: a, operator: "!=", value: x}, {key: b, operator: "=|", values: [y.z, w]}]}
  - {name: g, type: groupby, datasource: {uid: one}, current: {value: [pod]}}
panels:
- {datasource: {uid: one}, targets: [{expr: sum by (job) (m)}]}
- {datasource: {uid: two}, targets: [{expr: "m{$f}"}]}
- {datasource: {uid: two}, timeShift: 1d, targets: [{expr: "rate(m[5m] offset 1h) / max_over_time(n[1h:1m])"}]}`
	assert.Equal(t, []string{
		`sum by (job, pod) (m{a!="x",b=~"y\\.z|w"})`,
		`m{a!="x",b=~"y\\.z|w"}`,
		`rate(m[5m] offset 1d1h) / max_over_time(n[1h:1m] offset 1d)`,
	}, planned(t, text))
	_, requests := read(t, text)
	assert.Equal(t, []bool{true, false}, []bool{requests[0].Filtered, requests[1].Filtered})
}

func TestARequestSaysWhereItsVariablesStandAndFillsOtherExpressionsAlike(t *testing.T) {
	_, requests := read(t, `
templating: {list: [{name: c, type: constant, query: shop}, {name: job, current: {value: api}}]}
panels: [{targets: [{expr: 'rate(${c}_m{job="$job"}[$__rate_interval])'}]}]`)
	r := requests[0]
	assert.Equal(t, `rate(shop_m{job="api"}[1m])`, r.Expr)
	assert.Equal(t, []Fill{
		{Start: 5, End: 9, Written: "${c}", Fixed: true},
		{Start: 17, End: 20, Written: "$job", InString: true},
		{Start: 23, End: 25, Written: "$__rate_interval"},
	}, r.Fills)
	assert.Equal(t, `r{job="api"}[20s]`, r.Fill(`r{job="$job"}[$__interval]`))
}

func TestTheQueriesBehindVariablesAreListed(t *testing.T) {
	d, _ := read(t, `
panels: []
templating:
  list:
  - {name: a, type: query, query: 'label_values(up{a="1",b="$b"}, job)'}
  - {name: b, type: query, query: {query: query_result(sum(m))}}
  - {name: c, type: query, query: metrics(job:)}
  - {name: d, type: query, query: label_values(job)}
  - {name: e, type: query, query: select 1, datasource: {type: mysql}}`)
	assert.Equal(t, []string{`up{a="1",b="$b"}`, "sum(m)", "{__name__=~`.*(?:job:).*`}"}, d.VariableQueries)
}

func TestARangeWithNoLengthIsAssumedWithAWarning(t *testing.T) {
	for _, from := range []string{"2024-01-01", "yesterday", "now+1h", "now-30y", ""} {
		d, queries := read(t, "time: {from: '"+from+"'}\npanels: [{targets: [{expr: a}]}]")
		assert.Equal(t, 6*time.Hour, queries[0].Span)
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
  - {name: outer, type: custom, multi: true, query: "${prefix}.eu,us", includeAll: true}
  - {name: within, includeAll: true, allValue: $v.*, current: {value: $__all}}
  - {name: matchers, type: textbox, query: 'a=~"$many"'}
  - {name: loop, current: {value: $loop}}
  - {name: blank, type: query, current: {value: ""}}
  - {name: none, type: query, current: {value: "", isNone: true}}
  - {name: first, type: custom, query: "a,b", current: {value: ""}}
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
		`rate(m[$auto])`:                                      `rate(m[5m])`,
		`sum by ($by) (${prefix}_orders)`:                     `sum by (job) (shop_orders)`,
		`label_replace(m, "a", "$1", "b", "(.*)") # $v`:       `label_replace(m, "a", "$1", "b", "(.*)") # $v`,
		`rate($x[$x] offset $x) > $x`:                         `rate(var_x[1m] offset 1m) > 1`,
		`topk($x, m{$x, $x="a"} @ $__to)`:                     `topk(1, m{var_x!="", var_x="a"} @ end())`,
		`rate(m{a="b"$x}[${x}d])`:                             `rate(m{a="b"}[1d])`,
		`m{a=~"$outer",b=~"$within",$matchers}`:               `m{a=~"(shop\\.eu|us)",b=~"a.b.*",a=~"(a\\.b|c)"}`,
		`m{a="$loop"}`:                                        `m{a="var_loop"}`,
		`m$blank{a="$blank",b="$none",c="$first"}`:            `m{a="var_blank",b="",c="a"}`,
		`sum by ($blank) (m{$blank})`:                         `sum by () (m{})`,
		`m{a=${v:doublequote},b="${by:text}",c="$all"}`:       `m{a="a.b",b="Job",c="var_all"}`,
		`$x by (a $x) ($x(m[5m])) $x 5`:                       `sum by (a ) (rate(m[5m])) > 5`,
		`histogram_quantile(0.$x, m) / on (a) $x`:             `histogram_quantile(0.9, m) / on (a) var_x`,
		`clamp(m{a$x"b"}, $x, $x) or quantile by (a) ($x, m)`: `clamp(m{a="b"}, 1, 1) or quantile by (a) (1, m)`,
		`label_join(m, $x, ",", "a")`:                         `label_join(m, "var_x", ",", "a")`,
		`m @ $__from offset 1m + ($__to - $__from)`:           `m @ 1767222000000 offset 1m + (1767225600000 - 1767222000000)`,
		`m * $x`: `m * var_x`,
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
