package input

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/promql"
)

// schedules has a line for each query: its expression, its interval and phase,
// and the points of a range query.
func schedules(in *Input) []string {
	var lines []string
	for _, q := range in.Workload.Queries {
		s := q.Schedule
		line := fmt.Sprintf("%s every %v", q.Expr, s.Interval)
		if s.Phase > 0 {
			line += fmt.Sprintf(" at %v", s.Phase)
		}
		if s.Span > 0 {
			line += fmt.Sprintf(", %d steps of %v", s.Span/s.Step, s.Step)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestSampleFilesPlanWhatTheirServersRun(t *testing.T) {
	const view = " every 10m0s, 1080 steps of 20s"
	const quantile = ", sum by (le) (rate(b[5m])))" + view
	for name, want := range map[string][]string{
		"dashboards/at-from.json": {"sum(sold_total @ end()) - sum(sold_total @ end() offset 30d) every 10m0s"},
		"dashboards/function-and-grouping-variables.json": {
			`sum(rate(spans{job="a"}[1m])) by (receiver )` + view, `sum(rate(spans[5m])) by (receiver ,pod)` + view,
			`sum(rate(spansvar_tail2{job="a"}[5m]))` + view, `sum(rate(spans{job="a"}[5m]))` + view,
		},
		"dashboards/hidden-inputs-of-expression.json": {"sum(rate(errs[5m]))" + view, "sum(rate(reqs[5m]))" + view},
		"dashboards/max-data-points.json": {
			"sum(increase(m[12h])) every 10m0s, 14 steps of 12h0m0s", "sum(increase(m[1w])) every 10m0s, 1 steps of 168h0m0s",
			"sum(rate(m[1h])) every 10m0s, 100 steps of 1h40m0s",
			"sum(increase(m[1d])) every 10m0s", "sum(increase(m[30d])) every 10m0s", "sum(increase(m[60d])) every 10m0s",
		},
		"dashboards/multi-value-grouping.json": {
			"sum by (pod,node) (m)" + view, "sum by (pod,node,zone) (m)" + view,
			`sum(m{code=~"(500|503)"})` + view, `sum(m{code!~"(500|503)"})` + view, `sum(m{code=~"pod|node"})` + view,
			"histogram_quantile(0.5" + quantile, "histogram_quantile(0.99" + quantile,
			`sum(m{kind="pod"})` + view, `sum(m{kind="node"})` + view, `sum(m{code="500"})` + view, `sum(m{code="503"})` + view,
			"histogram_quantile(0.5" + quantile, "histogram_quantile(0.99" + quantile,
		},
		"dashboards/number-and-matcher-variables.json": {
			"topk(7, up)" + view, `sum(up{a="1",b="2"})` + view, "sum(up{})" + view, `sum(up{job="x",var_q!=""})` + view, "sum(up) > 2.5" + view,
			"sum(rate(route_var_q__sum[1m]))" + view, "sum(up) and on() (vector(-1) == -1)" + view,
			"histogram_fraction(0, 1, h)" + view, `up{a="var_q"}` + view, `up{var_q="x"}` + view,
		},
		"dashboards/repeated-panels.json": {
			`disk_used{path="/"}` + view, `disk_used{path="/home"}` + view, `disk_used{path="/boot"}` + view,
			"histogram_quantile(0.5" + quantile, "histogram_quantile(0.99" + quantile, `count(up{job="var_job"})` + view,
		},
		"dashboards/v2-section-variables.json": {
			`sum(rate(loaves_total{oven="north"}[1d])) every 30s, 240 steps of 15s`, `sum(rate(burnt_total{oven="south"}[7d])) every 30s, 240 steps of 15s`,
		},
		"files/azure-rule-group-template.json":       {"sum by (job) (rate(req_total[5m])) every 1m0s"},
		"files/chart-values-bare-rule-list.yaml":     {"sum by (job) (rate(req_total[5m])) every 0s", "sum by (job) (rate(req_total[5m])) > 10 every 0s"},
		"files/eval-offset.yaml":                     {"sum(rate(m[1h])) every 1h0m0s at 7m0s", "sum(rate(m[1h])) every 1h0m0s"},
		"files/grafana-managed-alert-export.yaml":    {"sum(rate(req_total[5m])) every 1m0s", "sum by (job) (rate(req_total[5m])) every 1m0s"},
		"files/grafana-operator-gzip-dashboard.yaml": {"sum(up)" + view},
		"files/query-log.jsonl":                      {"sum(rate(loaves_total[5m])) every 30s, 240 steps of 15s"},
		"files/vmalert-bare-interval.yaml":           {"sum(m) every 30s"},
	} {
		in := load(t, filepath.Join("testdata", name))
		assert.Empty(t, cmp.Diff(want, schedules(in)), name)
		problem, err := promql.Build(t.Context(), *in.Workload)
		require.NoError(t, err, name)
		assert.Empty(t, append(problem.Skipped, in.Skips...), name)
	}
}

func TestAFunctionOfPrometheus2IsPlannedAndOneOfThanosSkipped(t *testing.T) {
	problem, err := promql.Build(t.Context(), *load(t, "testdata/files/older-and-thanos-functions.yaml").Workload)
	require.NoError(t, err)
	require.Len(t, problem.Skipped, 1)
	assert.Equal(t, "xincrease(m[1h]) > 1", problem.Skipped[0].Expr)
}

func TestAFormatThatIsNotReadIsNamed(t *testing.T) {
	for name, want := range map[string]string{"perses-dashboard.json": "a Perses dashboard", "sloth-slo.yaml": "sloth generate"} {
		_, err := Load(t.Context(), []string{filepath.Join("testdata", "files", name)}, nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestGrafanasOwnRulesAreInNoFileThatCouldBeRewritten(t *testing.T) {
	in := load(t, "testdata/files/grafana-managed-alert-export.yaml")
	assert.Empty(t, in.RuleFiles)
	assert.Empty(t, in.Dashboards)
	assert.True(t, in.Workload.Queries[0].Alert)
	assert.Equal(t, "job:req:rate5m", in.Workload.Queries[1].Record)

	in, err := loadText(t, "interval: 5m\nrules: ["+grafanaRule+"]")
	require.NoError(t, err)
	assert.Equal(t, []string{"up every 5m0s, 600 steps of 1s"}, schedules(in))
}

func TestAPanelsIntervalIsAssumedUnlessAWorkloadStatesIt(t *testing.T) {
	const panel = "time: {from: now-1h}\npanels: [{title: P, maxDataPoints: 100, targets: [{expr: up}]}]\n"
	for _, c := range []struct {
		refresh, workload string
		want              time.Duration
		assumed           string
	}{
		{"false", "", 10 * time.Minute, "[{view_interval dashboard/P 10m}]"},
		{"30s", "", 30 * time.Second, "[{refresh dashboard/P 30s}]"},
		{"1s", "", 5 * time.Second, "[{refresh dashboard/P 5s}]"},
		{"30s", "defaults: {view_interval: 1h}", time.Hour, "[]"},
		{"30s", "overrides: [{match: '*', view_interval: 2h}]", 2 * time.Hour, "[]"},
	} {
		in, err := loadText(t, panel+"refresh: "+c.refresh+"\n---\nversion: 1\n"+c.workload)
		require.NoError(t, err)
		assert.Equal(t, c.want, in.Workload.Queries[0].Schedule.Interval, "%+v", c)
		assert.Equal(t, c.assumed, fmt.Sprint(in.Assumed), "%+v", c)
	}
}

func TestTheLeastStepOfAPanelIsTheDefaultSampleInterval(t *testing.T) {
	in, err := loadText(t, board+"\n---\nversion: 1\ndefaults: {sample_interval: 1m}")
	require.NoError(t, err)
	assert.Equal(t, []string{"up every 10m0s, 360 steps of 1m0s"}, schedules(in))
}

func TestWhateverAViewMakesUpIsListed(t *testing.T) {
	in, err := loadText(t, `
templating: {list: [{name: job, includeAll: true}, {name: pod, includeAll: true}, {name: saved, current: {value: a}}]}
panels: [{title: P, repeat: pod, interval: $step, targets: [{expr: 'up{job=~"$job",pod="$pod",a="$saved",b=~"$job"}'}]}]`)
	require.NoError(t, err)
	var got []string
	for _, a := range in.Assumed {
		assert.Equal(t, "dashboard/P", a.Subject)
		got = append(got, string(a.Statistic)+": "+a.Value)
	}
	assert.Equal(t, []string{
		"variable: $step = nothing", "variable: $job = .+", "variable: $pod = var_pod",
		"points: 1000", "time_range: 6h", "repeats: $pod", "view_interval: 10m",
	}, got)
}
