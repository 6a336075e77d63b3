package recording

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// holdCase is a set of files in which one check keeps all rules as they are.
type holdCase struct {
	options Options
	files   []string
}

func heldCases() map[string][]holdCase {
	// With no room for new series, only the existing rule x can serve.
	reuse := func(lines ...string) holdCase { return holdCase{Options{}, []string{fileOf(lines...), measured}} }
	alerts := []string{"A = sum by (job) (rate(a[5m])) > 1", "B = sum by (job) (rate(a[5m])) > 2"}
	beside := func(files ...string) holdCase {
		return holdCase{eager(), slices.Concat([]string{fileOf(alerts...), measured}, files)}
	}
	template := func(text string) holdCase { return beside(fileOf("C = b ; annotations: {a: '" + text + "'}")) }
	panel := func(expr string) holdCase {
		return beside(`{"title": "d", "schemaVersion": 39, "templating": {"list": [{"name": "v", "type": "query", "current": {"value": "up"}}]},
			"panels": [{"title": "p", "targets": [{"expr": "` + expr + `"}]}]}`)
	}
	withKeys := func(keys string) holdCase {
		return holdCase{eager(), []string{"groups:\n" + groupOf("g", keys, alerts...), measured}}
	}
	across := func(keys string, lines ...string) holdCase {
		return holdCase{Options{AcrossGroups: true}, []string{
			"groups:\n" + groupOf("g", "interval: 30s", "x = sum(rate(a[5m]))") + groupOf("h", keys, lines...), measured,
		}}
	}
	stage := func(lines ...string) holdCase { return holdCase{staging(), []string{fileOf(lines...), measured}} }
	const sum, long = "sum(rate(a[5m]))", "sum(rate(a[1d]))"
	return map[string][]holdCase{
		"ruler":      {withKeys("partial_response_strategy: warn"), withKeys("concurrency: 2"), beside("groups:\n" + groupOf("h", "concurrency: 2", "y = b"))},
		"group-keys": {withKeys("limit: 5"), withKeys("labels: {team: a}"), withKeys("source_tenants: [a]")},
		"selectors": {
			beside(fileOf(`x = count({job="api"})`)), beside(fileOf(`x = count({__name__=~".*:a:.*"})`)), beside(fileOf(`x = count({namespace="shop"})`)),
			beside(fileOf("x = unknown(b)")), beside("groups: [{{ template }}\nexpr: up"),
			panel(`count({__name__!=\"\"})`), panel(`count({job=\"api\"}`), panel(`count({__name__=~\"$v\"})`), panel(`count($v{job=\"api\"})`),
			template("{{ query `count({job=\"api\"})` }}"), template(`{{ printf "{job=%q}" $labels.job | query }}`),
			template(`{{ range query (printf "%s{job=\"api\"}" $labels.name) }}{{ end }}`), template("{{ $q := `up` }}{{ query $q }}"),
		},
		"other-writers": {
			reuse("y = "+sum, "z = "+sum),
			{Options{}, []string{fileOf("y = "+sum, "z = "+sum), measured, "version: 2\nmetrics: {y: {other_writers: true}}"}},
		},
		"added-labels": {
			reuse("x = rate(a[5m])", "A = rate(a[5m]) > 2"), reuse("x = sum without (pod) (a)", "y = sum without (pod) (a) / b"),
			reuse("x = rate(a[5m])", "y = sum by (__name__) (rate(a[5m]))"),
		},
		"failure": {
			reuse("x = sum(a / on (job) b)", "y = sum(a / on (job) b)"), reuse(`x = count({__name__=~"a|b"})`, `y = count({__name__=~"a|b"})`),
			reuse(`x = sum(label_replace(a, "pod", "1", "", ""))`, `y = sum(label_replace(a, "pod", "1", "", ""))`),
		},
		"absence": {
			reuse("x = "+sum, "A = b unless on () "+sum), reuse("x = "+sum, "A = ("+sum+" or vector(0)) < 5"),
			reuse("x = "+sum, "y = "+sum, "A = absent(y)"),
		},
		"rounding": {
			reuse("x = sum by (job) (a)", "y = sum(a) - sum(b)"), reuse("x = sum by (job) (a)", "y = sum(a)", "z = y * 2", "A = z > 0.6"),
			reuse("x = max by (job) (a)", "y = topk(1, max by (job) (a))"), reuse("x = max by (job) (a)", "A = sum(max by (job) (a)) > 0.6"),
		},
		"histograms": {
			reuse("x = sum by (job) (rate(a[5m]))", "y = "+sum, "z = histogram_count(y)"), reuse("x = sum by (job) (rate(c[5m]))", "y = sum(rate(c[5m]))"),
		},
		"interval": {across("", "y = "+sum), {staging(), []string{"groups:\n" + groupOf("g", "", "x = "+long), measured}}},
		"delayed-operand": {
			across("interval: 1m", "y = sum(b) / "+sum), across("interval: 1m", "y = "+sum, "A = b and on () y"),
			stage("A = " + sum + " / avg_over_time(" + sum + "[1d:5m]) > 1.25"),
			stage("x = " + sum + " / " + long), stage("x = abs(" + long + ") / (sum(rate(b[5m])) + 1)"), stage("x = max(a) / max(max_over_time(a[1d]))"),
			across("interval: 1m", "A = time() - "+sum+" > 90"),
			{Options{SlowFrom: time.Hour, MaxNewSeries: 10}, []string{fileOf("y = "+long, "z = y / sum(b)"), measured}},
		},
		"brittle": {
			stage("A = " + long + " == 5"), stage("A = " + long + " > 0"), stage("x = "+long, "y = x - sum(b)"), stage("x = "+long, "A = x > sum(b)"),
			stage("A = sum(count_over_time(a[1d])) < 5000"),
		},
		"sampling": {stage("x = sum(rate(c[1d]))")},
		"history":  {stage("planselect:a:b:c_ps000000 = sum(b)", "x = "+long)},
		"panel": {
			{charting(), []string{fileOf("x = " + sum), measured, dashboardOf(sum)}},
			{charting(), []string{fileOf("x = " + sum), measured, history("x", "1h"), dashboardOf(sum)}},
		},
		"series":     {{eager(), []string{fileOf(alerts...)}}, {Options{MaxNewSeries: 1}, []string{fileOf(alerts...), measured}}},
		"worst-case": {{eager(), []string{fileOf("A = sum(c) > 1", "B = sum(c) > 2")}}},
		"group-size": {{Options{MaxNewSeries: 10, MaxGroupRules: 2}, []string{fileOf(alerts...), measured}}},
	}
}

func TestEachCheckHoldsBackItsCasesAndIsNamed(t *testing.T) {
	cases := heldCases()
	for _, check := range checks {
		t.Run(check.name, func(t *testing.T) {
			require.NotEmpty(t, cases[check.name])
			for i, c := range cases[check.name] {
				out, report := plan(t, c.options, c.files[0], c.files[1:]...)
				if out != c.files[0] || !slices.Contains(checksOf(report), check.name) {
					t.Errorf("case %d is held back by %v:\n%s\n%s", i, checksOf(report), out, strings.Join(c.files[1:], "\n"))
				}
			}
		})
	}
}

func TestEveryCheckIsInTheManual(t *testing.T) {
	manual := readFile(t, "../../docs/rules.md")
	for _, check := range checks {
		require.True(t, strings.Contains(manual, "| `"+check.name+"` |"), check.name)
	}
}

func TestTheReportSaysWhatMeasuringWouldOpenUp(t *testing.T) {
	text := fileOf("A = sum by (job) (rate(a[5m])) > 1", "B = sum by (job) (rate(a[5m])) > 2")
	report := requireSettled(t, DefaultOptions(), text)
	require.InEpsilon(t, 1000*20/60.0, report.MeasuringCouldSave, 0.01)
	require.Zero(t, requireSettled(t, DefaultOptions(), text, fileOf(`x = count({job="api"})`)).MeasuringCouldSave)
}

func TestAQueryInATemplateThatNamesItsMetricHoldsNothingBack(t *testing.T) {
	_, report := plan(t, DefaultOptions(), fileOf("A = sum(rate(a[5m])) > 1",
		`B = sum(rate(a[5m])) > 2 ; annotations: {a: 'A slow query: {{ printf "up{job=%q}" $labels.job | query | first | value }}'}`))
	require.Len(t, report.Changes, 2)
}
