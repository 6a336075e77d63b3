package recording

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/prom/effect"
)

func charting() Options {
	o := DefaultOptions()
	o.Dashboards = true
	return o
}

// dashboardOf writes a dashboard over 6h with one panel, and the variable $job.
func dashboardOf(expr string) string {
	quoted, _ := json.Marshal(expr)
	return `{"title": "d", "schemaVersion": 39, "refresh": "1m", "time": {"from": "now-6h", "to": "now"},
  "templating": {"list": [{"name": "job", "type": "query", "current": {"value": "api"}}]},
  "panels": [{"title": "p", "targets": [{"expr": ` + strings.ReplaceAll(string(quoted), `\u003e`, ">") + `}]}]}`
}

// chartInTwoSteps returns the rules and the report once any new rules have a history.
func chartInTwoSteps(t *testing.T, rules, expr string) (string, Report) {
	beside := []string{dashboardOf(expr), measured}
	first := planPaths(t, warming(charting()), save(t, append([]string{rules}, beside...)...))
	require.Equal(t, dashboardOf(expr), string(first.Files[1].Data), "a warm-up changes no panel")
	for _, added := range first.Report.NewRules {
		require.InDelta(t, 6*3600, added.WarmUpSeconds, 0)
		beside = append(beside, history(added.Record, "6h"))
	}
	second := planPaths(t, charting(), save(t, append([]string{string(first.Files[0].Data)}, beside...)...))
	require.Zero(t, second.Report.longestWarmUp())
	for _, changed := range second.Report.Panels {
		require.Equal(t, dashboardOf(changed.New), string(second.Files[1].Data), "only expr changes")
	}
	return string(second.Files[0].Data), second.Report
}

func TestAPanelGivesTheSameSeriesForEveryValueOfItsVariable(t *testing.T) {
	for _, expr := range []string{
		`sum(rate(a{job="$job",code="500"}[10m])) / sum(rate(a{job="$job"}[10m]))`,
		`100 * avg by (code) (rate(a{job="${job}"}[10m]))`,
		`count by (code) (rate(a{job=~"$job"}[10m]))`,
		`sum by (code) (rate(a{job="$job"}[10m])) / on () group_left () sum(rate(b{job="$job"}[10m]))`,
		`sum by (job) (rate(a{job=~"$job"}[10m])) / sum by (job) (rate(b{job=~"$job"}[10m]))`,
		`max(rate(a[10m]))`,
	} {
		t.Run(expr, func(t *testing.T) {
			rules, report := chartInTwoSteps(t, fileOf("x = up"), expr)
			require.Len(t, report.Panels, 1)
			require.Equal(t, effect.Delayed, report.Panels[0].Effect)
			require.Less(t, report.Panels[0].SamplesAfter, report.Panels[0].SamplesBefore/100)
			data, times := counters(rand.New(rand.NewPCG(1, 1))), minutes(3, 1)
			for _, job := range []string{"api", "db", "api|db"} {
				// A rule after all others stands in for the panel.
				shown := func(rules, expr string) outcome {
					filled := strings.NewReplacer("${job}", job, "$job", job).Replace(expr)
					return evaluate(t, rules+fmt.Sprintf("  - {record: shown, expr: %q}\n", filled), data, times)
				}
				before := shown(fileOf("x = up"), expr)
				require.True(t, len(before) > 0 || job == "api|db")
				require.Empty(t, differences(before, shown(rules, report.Panels[0].New)), job)
			}
		})
	}
}

func TestAPanelStaysIfNoRuleHoldsItForEveryValue(t *testing.T) {
	for _, expr := range []string{
		`sum(rate(a{job=~"$job"}[10m])) / sum(rate(b{job=~"$job"}[10m]))`,
		`sum(rate(a{job="$job"}[10m])) / sum(rate(b[10m]))`,
		`sum(rate(a{job="$job"}[10m])) or vector(0)`,
		`sum(rate(a{job="$job"}[$__rate_interval]))`,
		`sum(rate(a{job="$job"}[10m] offset $job))`,
		`sum(rate({__name__="$job"}[10m]))`,
	} {
		_, report := chartInTwoSteps(t, fileOf("x = up"), expr)
		require.Empty(t, report.Panels, expr)
	}
}

func TestNothingIsRecordedThatDependsOnAPanelsRequest(t *testing.T) {
	for _, expr := range []string{
		"sum by (job) (rate(a[5m])) and on (job) topk(1, sum by (job) (rate(a[1h] @ end())))",
		"sum(rate(a[5m])) / sum(rate(a[5m] @ start()))",
		"sum(rate(a[5m])) / sum(rate(a[5m] offset -10m))",
		"sum(rate(a[5m + step()]))",
		"sum(increase(a[1h + range()]))",
	} {
		rules, report := chartInTwoSteps(t, fileOf("x = up"), expr)
		require.Equal(t, fileOf("x = up"), rules, expr)
		require.Empty(t, report.Panels, expr)
		require.Contains(t, checksOf(report), "panel", expr)
	}

	_, report := plan(t, charting(), fileOf("x = sum(rate(a[5m]))"), dashboardOf("sum(rate(a[5m + step()]))"), measured, history("x", "7h"))
	require.Empty(t, report.Panels)
}

func TestAnInstantPanelKeepsItsOrder(t *testing.T) {
	const unsorted = "sum by (code) (rate(a[5m]))"
	for expr, want := range map[string][]string{
		"sort_desc(" + unsorted + ")":     {unsorted},
		"100 * topk(2, " + unsorted + ")": {},
		"sum(topk(2, " + unsorted + "))":  {"sum(topk(2, " + unsorted + "))"},
	} {
		table := strings.NewReplacer(`"expr"`, `"instant": true, "expr"`, `"1m"`, `"5s"`).Replace(dashboardOf(expr))
		_, report := plan(t, warming(charting()), fileOf("x = up"), table, measured)
		require.ElementsMatch(t, want, each(report.NewRules, func(added NewRule) string { return added.Expr }), expr)
	}
}

func TestAPanelReadsAnExistingRuleFirst(t *testing.T) {
	const expr = `max by (code) (rate(a{job=~"$job"}[5m])) > $limit`
	changed := func(rule string) []string {
		_, report := plan(t, charting(), fileOf("x = "+rule), dashboardOf(expr), measured, history("x", "7h"))
		return each(report.Panels, func(c Change) string { return c.New })
	}
	require.Equal(t, []string{"# planselect: delayed by up to 1m\n" + `max by (code) (x{job=~"$job"}) > $limit`}, changed("max by (code, job) (rate(a[5m]))"))
	// These lack other values of the variable, whichever is saved.
	require.Empty(t, changed(`max by (code, job) (rate(a{job="api"}[5m]))`))
	require.Empty(t, changed(`max by (code, job) (rate(a{job!=""}[5m]))`))

	_, warm := plan(t, warming(charting()), fileOf("x = sum by (job) (rate(a[5m]))"), dashboardOf(`sum(rate(a{job="$job"}[5m]))`), measured, history("x", "7h"))
	require.Empty(t, warm.NewRules)
}

func TestAPanelWithAnAdHocFilterStays(t *testing.T) {
	const expr = "sum(rate(a[5m]))"
	filtered := strings.Replace(dashboardOf(expr), `"type": "query"`, `"type": "adhoc"`, 1)
	_, report := plan(t, charting(), fileOf("x = "+expr), filtered, measured, history("x", "7h"))
	require.Empty(t, report.Panels)
	require.Contains(t, checksOf(report), "panel")
}
