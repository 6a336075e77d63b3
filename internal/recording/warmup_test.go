package recording

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func warming(o Options) Options {
	o.WarmUp = true
	return o
}

func TestAWarmUpAddsRulesAndReportsWhatWasWritten(t *testing.T) {
	text := fileOf("x = sum(rate(a[1d]))")
	first, report := plan(t, warming(staging()), text, measured)
	require.Equal(t, []string{"new1 = sum(rate(a[5m]))", "new2 = vector(1)", "x = sum(rate(a[1d]))"}, linesOf(t, first))
	require.Empty(t, report.Changes)
	require.InDelta(t, report.SamplesBefore+6000*20/60.0, report.SamplesAfter, 1e-6)
	require.Contains(t, report.Backfill, "--start=$((LOADED - 86400))")
	require.Contains(t, report.Backfill, "expr: sum(rate(a[5m]))")
	requireSettled(t, warming(staging()), first, measured)

	atOnce, direct := plan(t, staging(), text, measured)
	require.InDelta(t, direct.SamplesAfter, report.NextStep.SamplesAfter, 1e-6)
	second, _ := plan(t, staging(), first, measured)
	require.Equal(t, atOnce, second)
}

func TestTheSecondStepReadsOnlyWhatTheFirstWarmed(t *testing.T) {
	// With 100 series a rule for each side pays, and with 400 one rule by code would.
	with := func(day string) string {
		return strings.NewReplacer("version: 1", "version: 2", "labels:", "sparsest_interval: 30s, selectors: "+
			`[{match: '{code="500"}', series: 50}], labels:`).Replace(readFile(t, "testdata/rules/warm-up-drift", day+".yaml"))
	}
	text := readFile(t, "testdata/rules/warm-up-drift/rules.yml")
	first, report := plan(t, warming(staging()), text, with("monday"))
	require.NotEmpty(t, report.NewRules)
	second, report := plan(t, staging(), first+"  - {record: more, expr: 'sum(rate(b[1d]))'}\n", with("thursday"), statistics("b"))
	require.Len(t, report.Changes, 1, second)
	require.Empty(t, report.NewRules)
	require.Contains(t, checksOf(report), "history")
}

func TestTheSecondStepWaitsForAHistoryThatIsKnownToBeShort(t *testing.T) {
	first, report := plan(t, warming(staging()), fileOf("x = max(max_over_time(a[1d]))"), measured)
	name := report.NewRules[0].Record
	require.Contains(t, checksOf(requireSettled(t, staging(), first, measured, history(name, "2h"))), "history")
	_, switched := plan(t, staging(), first, measured, history(name, "25h"))
	require.Len(t, switched.Changes, 1)
}

func TestTwoStepsEndWhereOneDoesUnderEveryOption(t *testing.T) {
	o := withAcrossGroups()
	o.StageFrom, o.SlowFrom, o.MinSaving, o.SeriesPrice = 2*time.Hour, 24*time.Hour, 1, 1
	text := readFile(t, "testdata/slo/slo.yml")
	beside := strings.ReplaceAll(statistics("http_requests_total", "http_request_duration_seconds_bucket", "http_request_duration_seconds_count"),
		`- {match: '{code="500"}', series: 600}`, `- {match: '{job="api",code=~"5..",le="1"}', series: 600}`)
	first, report := plan(t, warming(o), text, beside)
	second, switched := plan(t, o, first, beside)
	for _, added := range switched.NewRules {
		require.Zero(t, added.WarmUpSeconds, added.Record)
	}
	require.InEpsilon(t, report.NextStep.SamplesAfter, switched.SamplesAfter, 0.05)
	require.Less(t, switched.SamplesAfter, 0.08*report.SamplesBefore)
	require.Contains(t, second, `expr: sum(rate(http_requests_total{job="api",code=~"5.."}[1h])) /`)
	b, err := newBook(t.Context(), load(t, save(t, second)), o)
	require.NoError(t, err)
	require.Empty(t, b.warming)
}
