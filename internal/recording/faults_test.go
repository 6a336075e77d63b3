package recording

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/testenv"
)

func withAcrossGroups() Options {
	o := DefaultOptions()
	o.AcrossGroups = true
	return o
}

func staging() Options {
	o := DefaultOptions()
	o.StageFrom = time.Hour
	return o
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

// passesUnitTest runs a test of testdata/promtool on another text of its rules.
func passesUnitTest(t *testing.T, name, rules string) (bool, string) {
	var test map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(readFile(t, "testdata/promtool", name+".json")), &test))
	test["rule_files"] = json.RawMessage(`["0.yaml"]`)
	text, err := json.Marshal(test)
	require.NoError(t, err)
	dir := save(t, rules, string(text))
	output, err := exec.CommandContext(t.Context(), testenv.Program(t, "promtool"), "test", "rules", filepath.Join(dir, "1.yaml")).CombinedOutput()
	return err == nil, string(output)
}

// Each of these files was once rewritten wrongly. It is planned as it is, and
// with statistics, so that it is the named check that holds the rewrite back.
func TestFilesThatWereRewrittenWronglyKeepTheirResults(t *testing.T) {
	const timed = "version: 2\ndefaults: {interval: 1m}"
	for _, c := range []struct {
		name    string
		options Options
		beside  []string
		check   string
	}{
		{"label-replace-over-or", DefaultOptions(), []string{statistics("a", "b")}, "failure"},
		{"skipped-rule-selector", DefaultOptions(), []string{statistics("m")}, "selectors"},
		{"template-printf", DefaultOptions(), []string{statistics("m")}, "selectors"},
		{"reused-name-federated", DefaultOptions(), []string{statistics("m")}, ""},
		{"subtotal-threshold", DefaultOptions(), []string{"version: 2\nmetrics: {x: {series: 6000, labels: {i: 2}}, 'i:x': {other_writers: false}}"}, "rounding"},
		{"vmrule-chaining", eager(), []string{statistics("sent")}, "ruler"},
		{"google-managed-rules", DefaultOptions(), []string{statistics("req_total")}, "ruler"},
		{"thanos-ruler", DefaultOptions(), []string{statistics("m_total")}, "ruler"},
		{"ratio-across-groups", withAcrossGroups(), []string{timed, statistics("up", "e", "n", "k", "a", "b")}, "delayed-operand"},
		{"stage-into-equality", staging(), []string{timed, statistics("e", "ok", "a", "b")}, "brittle"},
		{"stage-window-edges", staging(), []string{timed, statistics("h")}, "brittle"},
		{"stage-slow-scrape", staging(), []string{timed}, "sampling"},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := readFile(t, "testdata/rules", c.name+".yaml")
			alone, _ := plan(t, c.options, text)
			out, report := plan(t, c.options, text, c.beside...)
			if c.check != "" {
				require.Contains(t, checksOf(report), c.check)
			}
			if _, err := os.Stat(filepath.Join("testdata/promtool", c.name+".json")); err != nil {
				require.Equal(t, []string{text, text}, []string{alone, out})
				return
			}
			for _, rewritten := range slices.DeleteFunc([]string{alone, out}, func(s string) bool { return s == text }) {
				passes, output := passesUnitTest(t, c.name, rewritten)
				require.True(t, passes, "%s\n%s", output, rewritten)
			}
		})
	}
}

func TestFoldersThatWereRewrittenWronglyAreLeftAlone(t *testing.T) {
	for _, c := range []struct {
		name    string
		options Options
		check   string
	}{
		{"without-empty", DefaultOptions(), ""},
		{"skew", DefaultOptions(), "worst-case"},
		{"churn", DefaultOptions(), "series"},
		{"slow-job", staging(), "sampling"},
		{"global-interval", withAcrossGroups(), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := planPaths(t, c.options, filepath.Join("testdata/rules", c.name))
			require.Empty(t, result.Report.Changes)
			require.False(t, result.Files[0].Changed)
			if c.check != "" {
				require.Contains(t, checksOf(result.Report), c.check)
			}
		})
	}
}

func TestAGroupRunsAtTheIntervalOfPrometheusYml(t *testing.T) {
	beside := save(t, statistics("http_requests_total"))
	report := planPaths(t, withAcrossGroups(), "testdata/rules/global-interval", beside).Report
	for _, c := range report.Changes {
		require.Equal(t, c.Group == "reports", c.LateSeconds > 0, "only the group that runs every 10m may be served late")
	}
	require.Len(t, report.Changes, 2)

	report = planPaths(t, withAcrossGroups(), "testdata/rules/global-interval/rules", beside).Report
	require.Empty(t, report.Changes)
	require.Contains(t, checksOf(report), "interval")
}

func TestLogQLIsSkippedAndHoldsNothingBack(t *testing.T) {
	loki := readFile(t, "testdata/rules/loki-alerting-rule.yaml")
	require.Len(t, requireSettled(t, eager(), loki).Skipped, 2)
	_, report := plan(t, eager(), fileOf("A = sum(rate(a[5m])) > 2", "B = sum(rate(a[5m])) > 3"), loki)
	require.Len(t, report.Changes, 2)
}

func TestAMetricThatTheServerLacksCostsNothingAndIsNamed(t *testing.T) {
	report := planPaths(t, DefaultOptions(), "testdata/rules/not-found").Report
	require.InDelta(t, 96*10/60.0, report.SamplesBefore, 1e-9)
	require.Contains(t, strings.Join(report.Warnings, "\n"), "http_request_total (read by Misspelt)")
}

func TestNewSeriesCountEveryPodOfTheWindow(t *testing.T) {
	report := planPaths(t, DefaultOptions(), "testdata/rules/churn/rules.yml", save(t, `version: 2
metrics:
  http_requests_total:
    series: 96
    sample_interval: 30s
    labels: {pod: 17}
    selectors:
    - {series: 96, groups: [{by: [pod], series: 4}]}
    - {window: 3d, series: 408, samples: 829440, groups: [{by: [pod], series: 17}]}
    - {match: '{pod=~"api.*"}', window: 3d, series: 204, samples: 414720}
`)).Report
	require.InDelta(t, 17, report.NewSeries, 0)
}
