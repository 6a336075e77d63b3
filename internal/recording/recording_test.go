package recording

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/prom/effect"
)

func TestRulesShareWhatTheyHaveInCommon(t *testing.T) {
	for name, c := range map[string]struct{ rules, want []string }{
		"two spellings of one expression": {
			[]string{`A = sum(rate(a{pod="0",job="api"}[300s])) by (job, code) > 1`, `B = (sum by (code,job) (rate({__name__="a",job="api",pod="0"}[5m]))) > 2`},
			[]string{`new1 = sum by (code, job) (rate(a{job="api",pod="0"}[5m]))`, "A = sum by (code, job) (<new1>) > 1", "B = (sum by (code, job) (<new1>)) > 2"},
		},
		"swapped operands": {
			[]string{"x = sum(rate(a[5m]) * rate(b[5m]))", "y = sum(rate(b[5m]) * rate(a[5m]))"},
			[]string{"x = sum(rate(a[5m]) * rate(b[5m]))", "y = sum(<x>)"},
		},
		"twice in one rule, with no space around it": {
			[]string{"A = max(rate(a[5m]))>1 or(max(rate(a[5m]))<1)and max(rate(a[5m]))unless b"},
			[]string{"new1 = max(rate(a[5m]))", "A = max(<new1>)>1 or(max(<new1>)<1)and max(<new1>) unless b"},
		},
		"an earlier rule that nothing else writes": {
			[]string{"x = sum(rate(a[5m]))", "A = sum(rate(a[5m])) > 1"},
			[]string{"x = sum(rate(a[5m]))", "A = sum(<x>) > 1"},
		},
		"an earlier rule of which that is not known": {
			[]string{"y = sum(rate(a[5m]))", "A = sum(rate(a[5m])) > 1"},
			[]string{"new1 = sum(rate(a[5m]))", "y = sum(<new1>)", "A = sum(<new1>) > 1"},
		},
		"a later rule stays where it is": {
			[]string{"A = sum(rate(a[5m])) > 1", "x = sum(rate(a[5m]))"},
			[]string{"new1 = sum(rate(a[5m]))", "A = sum(<new1>) > 1", "x = sum(<new1>)"},
		},
		"an earlier rule with labels, among others of its name": {
			[]string{`x = sum by (job) (rate(a[5m])) ; labels: {of: a}`, `x = sum by (job) (rate(b[5m])) ; labels: {of: b}`, "A = sum by (job) (rate(b[5m])) > 1"},
			[]string{"x = sum by (job) (rate(a[5m]))", "x = sum by (job) (rate(b[5m]))", `A = sum by (job) (<x{of="b"}>) > 1`},
		},
		"an earlier rule that sets a label which it has summed away": {
			[]string{
				`x = sum without (pod) (rate(a[5m])) ; labels: {pod: all}`, "y = sum without (pod) (rate(a[5m])) * 60",
				"A = max by (pod) (sum without (pod) (rate(a[5m]))) > 0",
			},
			[]string{
				"x = sum without (pod) (rate(a[5m]))", `y = sum without (pod) (<x{pod="all"}>) * 60`,
				`A = max by (pod) (sum without (pod) (<x{pod="all"}>)) > 0`,
			},
		},
		"an earlier rule that sets a label which its function has dropped": {
			[]string{`x = histogram_quantile(0.9, rate(a[5m])) ; labels: {le: none}`, "y = histogram_quantile(0.9, rate(a[5m])) * 1000"},
			[]string{"x = histogram_quantile(0.9, rate(a[5m]))", `y = sum without (le) (<x{le="none"}>) * 1000`},
		},
		"a wider selection": {
			[]string{`x = sum(rate(a{code="500"}[5m])) / sum(rate(a[5m]))`},
			[]string{`new1 = sum by (code) (rate(a[5m]))`, `x = sum(<new1{code="500"}>) / sum(<new1>)`},
		},
		"a finer grouping, where counts add up": {
			[]string{"y = count by (job) (rate(a[5m]))", "z = count by (code) (rate(a[5m]))"},
			[]string{"new1 = count by (code, job) (rate(a[5m]))", "y = sum by (job) (<new1>)", "z = sum by (code) (<new1>)"},
		},
		"a mean is filtered but not regrouped": {
			[]string{"x = avg by (code) (rate(a[5m]))", `y = avg by (code) (rate(a{code="500"}[5m]))`, "z = avg(rate(a[5m]))"},
			[]string{"x = avg by (code) (rate(a[5m]))", `y = sum by (code) (<x{code="500"}>)`, "z = avg(rate(a[5m]))"},
		},
		"unknown labels, where they cannot show": {
			[]string{"x = rate(a[5m])", "y = 2 * rate(a[5m])", "A = max by (job) (rate(a[5m])) > 2"},
			[]string{"x = rate(a[5m])", "y = 2 * <x>", "A = max by (job) (<x>) > 2"},
		},
		"only after the rule whose series are read": {
			[]string{"A = sum(rate(x[1h])) > 0", "x = a", "B = sum(rate(x[1h])) > 1", "C = sum(rate(x[1h])) > 2"},
			[]string{"A = sum(rate(x[1h])) > 0", "x = a", "new1 = sum(rate(x[1h]))", "B = sum(<new1>) > 1", "C = sum(<new1>) > 2"},
		},
		"selectors that cannot match the new series": {
			[]string{`x = count({pod="0"}) + count({__name__=~"job:.*"})`, "A = sum by (job) (rate(a[5m])) > 1", "B = sum by (job) (rate(a[5m])) > 2"},
			[]string{
				`x = count({pod="0"}) + count({__name__=~"job:.*"})`, "new1 = sum by (job) (rate(a[5m]))",
				"A = sum by (job) (<new1>) > 1", "B = sum by (job) (<new1>) > 2",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := fileOf(c.rules...)
			out, report := plan(t, DefaultOptions(), text, measured)
			require.Equal(t, c.want, linesOf(t, out))
			require.Less(t, report.SamplesAfter, report.SamplesBefore)
			requireSettled(t, DefaultOptions(), out, measured)
			times := minutes(4, 1)
			data := seriesFor(t, text, 1, times)
			require.Empty(t, differences(evaluate(t, text, data, times), evaluate(t, out, data, times)))
		})
	}
}

func TestNothingStandsInForWhatItDoesNotEqual(t *testing.T) {
	// Only existing rules may serve, so that each case has one thing to go wrong.
	const shared = "max by (job, le) (rate(a[5m]))"
	reader := func(format string) string { return fileOf("x = "+shared, strings.ReplaceAll(format, "%s", shared)) }
	twice := []string{"x = " + shared, "y = " + shared}
	_, control := plan(t, Options{}, fileOf(twice...), measured)
	require.Len(t, control.Changes, 1)
	for name, text := range map[string]string{
		"under a subquery":            reader("y = max_over_time(%s[1h:1m])"),
		"under an offset":             reader("y = last_over_time(%s[1m:1m] offset 1h)"),
		"under @":                     reader("y = last_over_time(%s[1m:1m] @ 100)"),
		"under timestamp":             reader("y = timestamp(%s)"),
		"under absent":                reader("y = absent(%s)"),
		"another group":               "groups:\n" + groupOf("g", "", twice[0]) + groupOf("h", "", twice[1]),
		"a second rule of the name":   "groups:\n" + groupOf("g", "", twice...) + groupOf("h", "", "x = b"),
		"a label of the producer":     fileOf("x = rate(a[5m]) ; labels: {tier: x}", "y = rate(a[5m])"),
		"a label that is overwritten": fileOf("x = sum by (job) (a) ; labels: {job: x}", "y = sum by (job) (a)"),
		"input written in between":    fileOf(twice[0], "a = b", twice[1]),
		"alerts written in between":   fileOf("x = count(ALERTS)", "A = b", "y = count(ALERTS)"),
		"a rule that reads itself":    fileOf("x = sum(rate(x[1h]))", "y = sum(rate(x[1h]))"),
		"the rate of a sum":           fileOf("x = sum(a)", "y = sum(rate(a[5m]))"),
		"windows that add up":         fileOf("x = sum(increase(a[5m]))", "y = sum(increase(a[1d]))"),
		"a mean of means":             fileOf("x = avg by (job) (a)", "y = avg(a)"),
		"a filter on a merged label":  fileOf("x = sum by (job) (a)", `y = sum by (job) (a{code="500"})`),
		"without, from by":            fileOf("x = sum by (job, code) (a)", "y = sum without (pod) (a)"),
		"a narrower selection":        fileOf(`x = sum by (code) (a{code=~"5.."})`, `y = sum by (code) (a{code=~"5..|"})`),
		"a filter past a relabelling": fileOf(`x = label_replace(rate(a[5m]), "code", "1", "", "")`, `y = label_replace(rate(a{code="2"}[5m]), "code", "1", "", "")`),
	} {
		t.Run(name, func(t *testing.T) { requireSettled(t, Options{}, text, measured) })
	}
}

func TestNewNamesHaveAPrefixAndNeverCollide(t *testing.T) {
	alerts := []string{`A = sum(rate(http_requests_total[5m])) > 1`, `B = sum(rate(http_requests_total[5m])) > 2`}
	_, first := plan(t, DefaultOptions(), fileOf(alerts...))
	name := first.NewRules[0].Record
	require.Regexp(t, `^planselect:all:http_requests:sum_rate5m_ps[0-9a-f]{6}$`, name)

	_, edited := plan(t, DefaultOptions(), fileOf(append([]string{"x = up"}, alerts...)...))
	require.Equal(t, name, edited.NewRules[0].Record, "other rules do not change a name")

	for _, other := range []string{name + " = up", "x = " + name} {
		_, report := plan(t, DefaultOptions(), fileOf(alerts...), fileOf(other))
		require.NotEqual(t, name, report.NewRules[0].Record)
	}
	_, twins := plan(t, DefaultOptions(), fileOf(alerts...), fileOf(alerts...))
	require.NotEqual(t, twins.NewRules[0].Record, twins.NewRules[1].Record)

	const odd = `sum by ("0 é") (rate({"a.b", "0 é"="1"}[5m]))`
	_, report := plan(t, eager(), fileOf("x = "+odd+" / "+odd))
	require.Regexp(t, `^planselect:[a-zA-Z_]\w*:a_b:\w+$`, report.NewRules[0].Record)
}

func TestRulesOfTheFirstReleaseStayAndAreReused(t *testing.T) {
	const name = "job:a:sum_rate5m_psbc51cd"
	written := []string{name + " = sum by (job) (rate(a[5m]))", "A = " + name + " > 1", "B = " + name + " > 2"}
	requireSettled(t, DefaultOptions(), fileOf(written...), measured)
	out, report := plan(t, DefaultOptions(), fileOf(append(written, "C = sum by (job) (rate(a[5m])) > 3")...), measured)
	require.True(t, strings.HasPrefix(out, fileOf(written...)))
	require.Contains(t, report.Changes[0].New, name)
	require.Empty(t, report.NewRules)
}

func TestLimitsKeepTheChangesThatSaveMost(t *testing.T) {
	text := fileOf("x = sum by (job) (rate(a[5m])) / sum by (job) (rate(a[5m]))", "y = sum by (job) (rate(b[1h])) / sum by (job) (rate(b[1h]))")
	for name, c := range map[string]struct {
		Options
		changed, checks []string
	}{
		"none":         {DefaultOptions(), []string{"y", "x"}, nil},
		"series":       {Options{MaxNewSeries: 3}, []string{"y"}, []string{"series"}},
		"no series":    {Options{}, nil, []string{"series"}},
		"rules":        {Options{MaxNewSeries: 100, MaxGroupRules: 3}, []string{"y"}, []string{"group-size"}},
		"saving":       {Options{MaxNewSeries: 100, MinSaving: 2000}, []string{"y"}, nil},
		"series price": {Options{MaxNewSeries: 100, SeriesPrice: 2000}, []string{"y"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			out, report := plan(t, c.Options, text, measured)
			require.ElementsMatch(t, c.changed, each(report.Changes, func(c Change) string { return c.Name }))
			require.ElementsMatch(t, c.checks, checksOf(report))
			requireSettled(t, c.Options, out, measured)
		})
	}
}

func TestAGroupForMimirStaysWithinItsLimitAndAnyOtherIsWarnedOf(t *testing.T) {
	var lines []string
	for i := range 18 {
		lines = append(lines, fmt.Sprintf("A%d = sum(rate(m%d[5m])) > 2", i, i/2))
	}
	_, plain := plan(t, DefaultOptions(), fileOf(lines...))
	require.Len(t, plain.NewRules, 9)
	require.Contains(t, strings.Join(plain.Warnings, "\n"), "grows from 18 rules to 27")
	_, mimir := plan(t, DefaultOptions(), "namespace: shop\n"+fileOf(lines...))
	require.Len(t, mimir.NewRules, 2)
}

func TestEachChangeShowsItsSavingNetOfTheNewRules(t *testing.T) {
	_, report := plan(t, DefaultOptions(), fileOf("y = sum by (job) (rate(a[5m]))", "z = sum by (pod) (rate(a[5m]))"), measured)
	const scan = 6000 * 20 / 60.0
	require.InDelta(t, 2*4, report.NewSeries, 0)
	require.InDelta(t, 2*scan, report.SamplesBefore, 1e-6)
	require.InDelta(t, scan+2*8/60.0, report.SamplesAfter, 1e-6)
	require.InDelta(t, scan/2-8/60.0, report.Changes[0].Saved, 1e-6)
}

func TestSharingAcrossGroupsIsDelayedAndOnlyFromAFasterGroup(t *testing.T) {
	o := withAcrossGroups()
	const expr = " = sum(rate(a[1h]))"
	out, report := plan(t, o, "groups:\n"+groupOf("slow", "interval: 2m", "x"+expr, "y = 2 * x", "B = y > 5")+
		groupOf("fast", "interval: 1m", "A"+expr+" > 1")+groupOf("late", "interval: 2m\n  query_offset: 1m", "z"+expr), measured)
	require.Equal(t, []string{
		"x = # planselect: delayed by up to 1m sum(new1)", "y = 2 * x", "B = y > 5", "new1" + expr, "A = sum(<new1>) > 1", "z" + expr,
	}, linesOf(t, out))
	require.Equal(t, []effect.Kind{effect.Same, effect.Delayed}, []effect.Kind{report.Changes[0].Effect, report.Changes[1].Effect})
	require.Equal(t, []string{"y: delayed", "B: delayed"}, each(report.Reached, func(a Affected) string { return fmt.Sprint(a.Name, ": ", a.Effect) }))
	require.InDelta(t, 60, report.NewRules[0].WarmUpSeconds, 0)
	requireSettled(t, o, out, measured)

	// A result that is minutes old could be past the lookback.
	requireSettled(t, o, "groups:\n"+groupOf("g", "interval: 5m", "x"+expr)+groupOf("h", "interval: 5m", "y"+expr), measured)
	object := func(namespace, rule string) string {
		return fmt.Sprintf("apiVersion: monitoring.coreos.com/v1\nkind: PrometheusRule\nmetadata: {namespace: %s}\n"+
			"spec: {groups: [{name: g, interval: 1m, rules: [{record: %s, expr: 'sum(rate(a[1h]))'}]}]}\n", namespace, rule)
	}
	requireSettled(t, o, object("one", "x")+"---\n"+object("two", "y"), measured)
	_, report = plan(t, o, object("one", "x")+"---\n"+object("one", "y"), measured)
	require.Len(t, report.Changes, 1)
}

func TestCommentsInAnExpressionAndSkippedRulesStay(t *testing.T) {
	const before = `groups:
- name: g
  rules:
  - {record: x, expr: "sum(rate(a[5m]))"}
  - {alert: Loki, expr: '{app="a"} |= "b"'}
  - &base {alert: Anchored, expr: "sum(rate(a[5m])) > 1"}
  - {<<: *base, alert: Merged}
  - alert: A
    expr: |
      2 * # first
        sum( # second (or so)
          rate(a[5m])
        ) # third (yes)
      > 1
`
	out, report := plan(t, DefaultOptions(), before, measured)
	require.Equal(t, strings.Replace(before, "sum( # second (or so)\n          rate(a[5m])\n        )", "# second (or so)\n        sum(last_over_time(x[1ms]))", 1), out)
	require.Len(t, report.Skipped, 3)
}

func TestTheRewrittenWorkloadHasTheNewRulesInTheirGroup(t *testing.T) {
	in := load(t, save(t, "groups:\n"+groupOf("g", "interval: 30s", "A = sum(rate(a[5m])) > 1", "B = sum(rate(a[5m])) > 2")))
	w, err := Rewritten(t.Context(), in)
	require.NoError(t, err)
	require.Len(t, w.Queries, 3)
	added := w.Queries[2]
	require.Contains(t, w.Queries[0].Expr, added.Record)
	require.Equal(t, 30*time.Second, added.Schedule.Interval)
	require.Equal(t, w.Queries[0].Group, added.Group)
	require.Equal(t, "sum(rate(a[5m])) > 1", in.Workload.Queries[0].Expr)
}

func TestASearchThatIsCutShortSaysSo(t *testing.T) {
	o := DefaultOptions()
	o.Search.TimeLimit = time.Nanosecond
	_, report := plan(t, o, fileOf("A = sum(rate(a[5m])) > 1", "B = sum(rate(a[5m])) > 2"))
	require.Equal(t, "feasible", report.Status)
	require.Contains(t, report.headline(), "cut short")
}

func TestPlanningStopsWithItsContext(t *testing.T) {
	in := load(t, save(t, fileOf("x = sum(a)", "y = sum(a)")))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Plan(ctx, in, DefaultOptions())
	require.ErrorIs(t, err, context.Canceled)
}
