package recording

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
)

// groupOf writes a group from lines of "name = expr". A name that starts with a
// capital is an alert's, and more keys of the rule can follow " ; ".
func groupOf(name, keys string, lines ...string) string {
	text := "- name: " + name + "\n"
	if keys != "" {
		text += "  " + keys + "\n"
	}
	text += "  rules:\n"
	for _, line := range lines {
		name, rest, _ := strings.Cut(line, " = ")
		expr, more, _ := strings.Cut(rest, " ; ")
		kind := "record"
		if name != strings.ToLower(name) {
			kind = "alert"
		}
		text += fmt.Sprintf("  - %s: %s\n    expr: %q\n    %s\n", kind, name, expr, more)
	}
	return text
}

func fileOf(lines ...string) string { return "groups:\n" + groupOf("g", "", lines...) }

var addedNames = regexp.MustCompile(`[\w:]+_ps[0-9a-f]{6}`)

// linesOf is the reverse of groupOf, with added rules named new1, new2 and so on.
func linesOf(t *testing.T, text string) (lines []string) {
	short := map[string]string{}
	for _, g := range loadable(t, text) {
		for _, r := range g.Rules {
			line := r.Record + r.Alert + " = " + strings.Join(strings.Fields(r.Expr), " ")
			lines = append(lines, addedNames.ReplaceAllStringFunc(line, func(name string) string {
				if short[name] == "" {
					short[name] = fmt.Sprint("new", len(short)+1)
				}
				return short[name]
			}))
		}
	}
	return lines
}

func TestRulesShareWhatTheyHaveInCommon(t *testing.T) {
	for name, c := range map[string]struct{ rules, want []string }{
		"two spellings of one expression": {
			[]string{`A = sum(rate(a{pod="0",job="api"}[300s])) by (job, code) > 1`, `B = (sum by (code,job) (rate({__name__="a",job="api",pod="0"}[5m]))) > 2`},
			[]string{`new1 = sum by (code, job) (rate(a{job="api",pod="0"}[5m]))`, "A = new1 > 1", "B = (new1) > 2"},
		},
		"twice in one rule, with no space around it": {
			[]string{"x = max(rate(a[5m]))>1 or(max(rate(a[5m]))<1)and max(rate(a[5m]))unless b"},
			[]string{"new1 = max(rate(a[5m]))", "x = new1>1 or(new1<1)and new1 unless b"},
		},
		"an earlier rule": {
			[]string{"x = sum(rate(a[5m]))", "A = sum(rate(a[5m])) > 1"},
			[]string{"x = sum(rate(a[5m]))", "A = x > 1"},
		},
		"a later rule stays where it is": {
			[]string{"A = sum(rate(a[5m])) > 1", "x = sum(rate(a[5m]))"},
			[]string{"new1 = sum(rate(a[5m]))", "A = new1 > 1", "x = new1"},
		},
		"an earlier rule with labels, among others of its name": {
			[]string{`x = sum by (job) (rate(a[5m])) ; labels: {of: a}`, `x = sum by (job) (rate(b[5m])) ; labels: {of: b}`, "A = sum by (job) (rate(b[5m])) > 1"},
			[]string{"x = sum by (job) (rate(a[5m]))", "x = sum by (job) (rate(b[5m]))", `A = sum by (job) (x{of="b"}) > 1`},
		},
		"a wider selection": {
			[]string{`x = sum(rate(a{code="500"}[5m])) / sum(rate(a{code=~"500|200"}[5m]))`},
			[]string{`new1 = sum by (code) (rate(a{code=~"500|200"}[5m]))`, `x = sum(new1{code="500"}) / sum(new1)`},
		},
		"a finer grouping, where counts add up": {
			[]string{"x = count by (job) (rate(a[5m]))", "y = count by (code) (rate(a[5m]))"},
			[]string{"new1 = count by (code, job) (rate(a[5m]))", "x = sum by (job) (new1)", "y = sum by (code) (new1)"},
		},
		"a mean is filtered but not regrouped": {
			[]string{"x = avg by (job) (rate(a[5m]))", `y = avg by (job) (rate(a{job="db"}[5m]))`, "z = avg(rate(a[5m]))"},
			[]string{"x = avg by (job) (rate(a[5m]))", `y = x{job="db"}`, "z = avg(rate(a[5m]))"},
		},
		"an alert that prints its labels gets no name": {
			[]string{"x = max(rate(a[5m]))", "A = max(rate(a[5m])) > 1 ; annotations: {all: '{{ $labels }}'}"},
			[]string{"x = max(rate(a[5m]))", "A = max(x) > 1"},
		},
		"only after the rule whose series are read": {
			[]string{"A = sum(rate(x[1h])) > 0", "x = a", "B = sum(rate(x[1h])) > 1", "C = sum(rate(x[1h])) > 2"},
			[]string{"A = sum(rate(x[1h])) > 0", "x = a", "new1 = sum(rate(x[1h]))", "B = new1 > 1", "C = new1 > 2"},
		},
		"a selector that cannot match the new series": {
			[]string{`x = count({pod="0"})`, "A = sum(rate(a[5m])) > 1", "B = sum(rate(a[5m])) > 2"},
			[]string{`x = count({pod="0"})`, "new1 = sum(rate(a[5m]))", "A = new1 > 1", "B = new1 > 2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := fileOf(c.rules...)
			out, report := plan(t, DefaultOptions(), text)
			require.Equal(t, c.want, linesOf(t, out))
			require.Less(t, report.SamplesAfter, report.SamplesBefore)
			require.Contains(t, report.Warnings, warnOfFailure)
			requireSettled(t, DefaultOptions(), out)
			times := minutes(4, 1)
			data := seriesFor(t, text, 1, times)
			require.Empty(t, differences(evaluate(t, text, data, times), evaluate(t, out, data, times)))
		})
	}
}

func TestNoChangeIsMadeThatCouldAlterAResult(t *testing.T) {
	// Only existing rules may serve, so that each case has one thing to go wrong.
	const shared = "abs(rate(a[5m]))"
	reader := func(format string) string { return fileOf("x = "+shared, strings.ReplaceAll(format, "%s", shared)) }
	twice := []string{"x = " + shared, "y = " + shared}
	_, control := plan(t, Options{}, fileOf(twice...))
	require.Len(t, control.Changes, 1)
	for name, text := range map[string]string{
		"under a subquery":             reader("y = max_over_time(%s[1h:1m])"),
		"under an offset":              reader("y = last_over_time(%s[1m:1m] offset 1h)"),
		"under @":                      reader("y = last_over_time(%s[1m:1m] @ 100)"),
		"under timestamp":              reader("y = timestamp(%s)"),
		"under absent":                 reader("y = absent(%s)"),
		"where order breaks ties":      reader("y = topk(1, %s)"),
		"grouped by name":              reader("y = sum by (__name__) (%s)"),
		"joined on the name":           reader("y = %s * on (__name__) b"),
		"name copied to a label":       reader(`y = label_join(%s, "was", "", "__name__")`),
		"sampled by name":              reader("y = limit_ratio(0.5, %s)"),
		"buckets under two names":      reader("y = histogram_quantile(0.9, %s or b * 1)"),
		"name in an annotation":        reader("Y = %s > 1 ; annotations: {a: '{{ $labels.__name__ }}'}"),
		"all labels in a label":        reader("Y = %s > 1 ; labels: {a: '{{ range .Labels }}{{ . }}{{ end }}'}"),
		"all data in an annotation":    reader("Y = %s > 1 ; annotations: {a: '{{ template \"t\" . }}'}"),
		"a limit":                      "groups:\n" + groupOf("g", "limit: 5", twice...),
		"labels of the group":          "groups:\n" + groupOf("g", "labels: {team: a}", twice...),
		"other tenants' data":          "groups:\n" + groupOf("g", "source_tenants: [a]", twice...),
		"another group":                "groups:\n" + groupOf("g", "", twice[0]) + groupOf("h", "", twice[1]),
		"a second rule of the name":    "groups:\n" + groupOf("g", "", twice...) + groupOf("h", "", "x = b"),
		"a label of the producer":      fileOf(twice[0]+" ; labels: {tier: x}", twice[1]),
		"a label that is overwritten":  fileOf("x = sum by (job) (a) ; labels: {job: x}", "y = sum by (job) (a)"),
		"series told apart by name":    fileOf(`x = {__name__=~"a|b"} > 1`, `y = count({__name__=~"a|b"} > 1)`),
		"input written in between":     fileOf(twice[0], "a = b", twice[1]),
		"alerts written in between":    fileOf("x = count(ALERTS)", "A = b", "y = count(ALERTS)"),
		"a rule that reads itself":     fileOf("x = sum(rate(x[1h]))", "y = sum(rate(x[1h]))"),
		"the rate of a sum":            fileOf("x = sum(a)", "y = sum(rate(a[5m]))"),
		"windows that add up":          fileOf("x = sum(increase(a[5m]))", "y = sum(increase(a[1d]))"),
		"a mean of means":              fileOf("x = avg by (job) (a)", "y = avg(a)"),
		"subtotals in a difference":    fileOf("x = sum by (job) (a)", "y = sum(a) - sum(b)"),
		"subtotals compared elsewhere": fileOf("x = sum by (job) (a)", "y = sum(a)", "z = y * 2", "A = z == 1"),
		"native histograms":            fileOf("x = sum by (job) (rate(a[5m]))", "y = sum(rate(a[5m]))", "z = histogram_count(y)"),
		"a filter on a merged label":   fileOf("x = sum by (job) (a)", `y = sum by (job) (a{code="500"})`),
		"without, from by":             fileOf("x = sum by (job, code) (a)", "y = sum without (pod) (a)"),
		"a narrower selection":         fileOf(`x = sum by (code) (a{code=~"5.."})`, `y = sum by (code) (a{code=~"5..|"})`),
		"a filter past a relabelling":  fileOf(`x = label_replace(rate(a[5m]), "code", "1", "", "")`, `y = label_replace(rate(a{code="2"}[5m]), "code", "1", "", "")`),
	} {
		t.Run(name, func(t *testing.T) { requireSettled(t, Options{}, text) })
	}
}

func TestNothingIsAddedThatAnExistingSelectorCouldMatch(t *testing.T) {
	alerts := []string{"A = sum by (job) (rate(a[5m])) > 1", "B = sum by (job) (rate(a[5m])) > 2"}
	for name, files := range map[string][]string{
		"a rule":     {fileOf(append(alerts, `x = count({job="api"})`)...)},
		"a pattern":  {fileOf(alerts...), fileOf(`x = count({__name__=~".*:a:.*"})`)},
		"a panel":    {fileOf(alerts...), `{"title": "d", "schemaVersion": 39, "panels": [{"title": "p", "targets": [{"expr": "count({__name__!=\"\"})"}]}]}`},
		"a template": {fileOf(append(alerts, "C = b ; annotations: {a: '{{ query `count({job=\"api\"})` }}'}")...)},
	} {
		t.Run(name, func(t *testing.T) {
			out, report := plan(t, eager(), files[0], files[1:]...)
			require.Equal(t, files[0], out)
			require.Contains(t, strings.Join(report.Warnings, "\n"), "could match their series")
		})
	}
}

func TestNewNamesFollowTheConventionAndNeverCollide(t *testing.T) {
	alerts := []string{`A = sum by (job) (rate(http_requests_total[5m])) > 1`, `B = sum by (job) (rate(http_requests_total[5m])) > 2`}
	_, first := plan(t, DefaultOptions(), fileOf(alerts...))
	name := first.NewRules[0].Record
	require.Regexp(t, `^job:http_requests:sum_rate5m_ps[0-9a-f]{6}$`, name)

	_, edited := plan(t, DefaultOptions(), fileOf(append([]string{"x = up"}, alerts...)...))
	require.Equal(t, name, edited.NewRules[0].Record, "other rules do not change a name")

	for _, other := range []string{name + " = up", "x = " + name} {
		_, report := plan(t, DefaultOptions(), fileOf(alerts...), fileOf(other))
		require.NotEqual(t, name, report.NewRules[0].Record)
	}
	_, twins := plan(t, DefaultOptions(), fileOf(alerts...), fileOf(alerts...))
	require.NotEqual(t, twins.NewRules[0].Record, twins.NewRules[1].Record)

	_, odd := plan(t, eager(), fileOf(`x = sum by ("0 é") (rate({"a.b"}[5m])) / sum by ("0 é") (rate({"a.b"}[5m]))`))
	require.Regexp(t, `^[a-zA-Z_]\w*:a_b:\w+$`, odd.NewRules[0].Record)
}

func TestLimitsKeepTheChangesThatSaveMost(t *testing.T) {
	text := fileOf("x = sum by (job) (rate(a[5m])) / sum by (job) (rate(a[5m]))", "y = sum by (job) (rate(b[1h])) / sum by (job) (rate(b[1h]))")
	for name, c := range map[string]struct {
		Options
		changed []string
	}{
		"none":         {DefaultOptions(), []string{"y", "x"}},
		"series":       {Options{MaxNewSeries: 19}, []string{"y"}},
		"no series":    {Options{}, nil},
		"saving":       {Options{MaxNewSeries: 100, MinSaving: 200}, []string{"y"}},
		"series price": {Options{MaxNewSeries: 100, SeriesPrice: 40}, []string{"y"}},
	} {
		t.Run(name, func(t *testing.T) {
			out, report := plan(t, c.Options, text)
			var changed []string
			for _, change := range report.Changes {
				changed = append(changed, change.Name)
			}
			require.Equal(t, c.changed, changed)
			requireSettled(t, c.Options, out)
		})
	}
}

func TestStatisticsDecideWhatIsWorthRecording(t *testing.T) {
	statistics := func(labels string) string {
		return "version: 1\nmetrics: {a: {series: 6000, labels: {" + labels + "}}}"
	}
	groupings := fileOf("x = sum by (job) (rate(a[5m]))", "y = sum by (pod) (rate(a[5m]))")
	_, report := plan(t, DefaultOptions(), groupings, statistics("job: 2, pod: 3"))
	require.InDelta(t, 6, report.NewSeries, 0)
	require.InDelta(t, 2*6000*20/60.0, report.SamplesBefore, 1e-9)
	require.InDelta(t, (6000*20+2*6)/60.0, report.SamplesAfter, 1e-9)
	requireSettled(t, DefaultOptions(), groupings, statistics("job: 20, pod: 300"))

	selections := fileOf(`x = sum(rate(a{code!="200"}[5m]))`, `y = sum(rate(a{code!="404"}[5m]))`)
	out, _ := plan(t, DefaultOptions(), selections, statistics("code: 10"))
	require.Equal(t, "new1 = sum by (code) (rate(a[5m]))", linesOf(t, out)[0])
	requireSettled(t, DefaultOptions(), selections)

	requireSettled(t, DefaultOptions(), groupings, "version: 1\nmetrics: {a: {native_histograms: true}}")
}

func TestSharingAcrossGroupsIsDelayedAndOnlyFromAFasterGroup(t *testing.T) {
	o := DefaultOptions()
	o.AcrossGroups = true
	const expr = " = sum(rate(a[1h]))"
	out, report := plan(t, o, "groups:\n"+groupOf("slow", "interval: 2m", "x"+expr)+groupOf("fast", "", "A"+expr+" > 1")+groupOf("late", "query_offset: 1m", "y"+expr))
	require.Equal(t, []string{"x = new1", "new1" + expr, "A = new1 > 1", "y" + expr}, linesOf(t, out))
	require.Equal(t, []Effect{Same, Delayed}, []Effect{report.Changes[0].Effect, report.Changes[1].Effect})
	require.InDelta(t, 60, report.NewRules[0].WarmUpSeconds, 0)
	require.Contains(t, report.Warnings, warnOfDelay)
	requireSettled(t, o, out)

	requireSettled(t, o, "groups:\n"+groupOf("g", "", "x"+expr)+groupOf("h", "", "y"+expr+" - sum(rate(b[1h]))"))
	// A result that is minutes old could be past the lookback.
	requireSettled(t, o, "groups:\n"+groupOf("g", "interval: 5m", "x"+expr)+groupOf("h", "interval: 5m", "y"+expr))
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
	out, report := plan(t, DefaultOptions(), before)
	require.Equal(t, strings.Replace(before, "sum( # second (or so)\n          rate(a[5m])\n        )", "# second (or so)\n        x", 1), out)
	require.Len(t, report.Skipped, 3)
}

func TestPlanningStopsWithItsContext(t *testing.T) {
	in, err := input.Load(t.Context(), []string{"-"}, strings.NewReader(fileOf("x = sum(a)", "y = sum(a)")))
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Plan(ctx, in, DefaultOptions())
	require.ErrorIs(t, err, context.Canceled)
}
