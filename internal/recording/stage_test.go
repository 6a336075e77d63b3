package recording

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/verify/memstore"
)

// traffic adds a counter that grows by perSecond between two minutes of the test.
func traffic(store *memstore.Store, code string, from, to int, perSecond func(minute float64) float64) {
	series, total := promql.Series{Metric: labels.FromStrings("__name__", "a", "code", code)}, 0.0
	for n := 4 * from; n <= 4*to; n++ {
		total += 15 * perSecond((float64(n)-0.5)/4)
		series.Floats = append(series.Floats, promql.FPoint{T: start.Add(time.Duration(n) * 15 * time.Second).UnixMilli(), F: total})
	}
	store.Put(series)
}

func valueAt(t *testing.T, o outcome, name string, at time.Time) float64 {
	v, ok := o[fmt.Sprint(labels.FromStrings("__name__", name), " at ", at.UnixMilli())]
	require.True(t, ok, name)
	return v
}

func TestStagedWindowsComeCloseEvenIfEvaluationsAreMissed(t *testing.T) {
	text := fileOf(
		`ratio = sum(rate(a{code="500"}[2h])) / sum(rate(a[2h]))`, "grown = sum(increase(a[2h]))",
		`seen = sum(count_over_time(a[2h]))`, `highest = max(max_over_time(a[2h]))`, `joined = vector(1) * on () group_left sum(rate(a[2h]))`)
	out, report := plan(t, staging(), text, measured)
	require.Len(t, report.Changes, 5)
	for _, c := range report.Changes {
		require.Equal(t, effect.Approximate, c.Effect)
	}
	for _, added := range report.NewRules {
		require.InDelta(t, 7200, added.WarmUpSeconds, 0, out)
	}
	require.Contains(t, report.Warnings, warnOfStaging)
	requireSettled(t, staging(), out, measured)

	// The errors' series exists for a sixth of the window.
	data := &memstore.Store{}
	traffic(data, "200", -130, 130, func(float64) float64 { return 100 })
	traffic(data, "500", 40, 60, func(float64) float64 { return 10 })
	// With a step of 2, every other evaluation is missed.
	for _, step := range []int{1, 2} {
		times := minutes(130/step, step)
		last := times[len(times)-1]
		exact, staged := evaluate(t, text, data, []time.Time{last}), evaluate(t, out, data, times)
		for _, name := range []string{"ratio", "grown", "seen", "highest", "joined"} {
			require.InEpsilon(t, valueAt(t, exact, name, last), valueAt(t, staged, name, last), 0.02, name)
		}
	}
}

func TestAStagedRatioLagsBehindAnOutage(t *testing.T) {
	text := fileOf(`ratio = sum(rate(a{code="500"}[2h])) / sum(rate(a[2h]))`)
	out, _ := plan(t, staging(), text, measured)
	const outage = 125
	errors := func(minute float64) float64 {
		if minute > outage {
			return 100
		}
		return 1
	}
	data := &memstore.Store{}
	traffic(data, "500", -130, 140, errors)
	traffic(data, "200", -130, 140, func(minute float64) float64 { return 100 - errors(minute) })
	times := minutes(140, 1)
	exact, staged := evaluate(t, text, data, times), evaluate(t, out, data, times)
	require.InEpsilon(t, valueAt(t, exact, "ratio", times[outage]), valueAt(t, staged, "ratio", times[outage]), 0.001)
	late := valueAt(t, staged, "ratio", times[outage+10])
	require.Greater(t, late, valueAt(t, exact, "ratio", times[outage+7]))
	require.Less(t, late, valueAt(t, exact, "ratio", times[outage+9]))
}

func TestARuleIsStagedWholeOrNotAtAll(t *testing.T) {
	o := staging()
	requireSettled(t, o, fileOf("x = sum(rate(a[1d])) / sum(rate(b[1d] offset 1h))"), measured)
	requireSettled(t, o, fileOf("x = sum(rate(a[30m]))", "y = sum(avg_over_time(a[1d]))", "z = absent(rate(a[1d]))"), measured)
	// There is room for one side's two series and the clock.
	o.MaxNewSeries = 3
	requireSettled(t, o, fileOf("x = sum by (job) (rate(a[1d])) / sum by (job) (rate(b[1d]))"), measured)
	_, report := plan(t, o, fileOf("x = sum by (job) (rate(a[1d]))"), measured)
	require.Len(t, report.Changes, 1)
}

func TestAnEstimateMeetsNoShortWindowEvenIfItIsShared(t *testing.T) {
	shared := fileOf("x = sum(rate(a[5m])) / sum(rate(a[1d]))", "y = sum(rate(a[30m])) / sum(rate(a[1d]))", "z = sum(rate(a[10m])) / sum(rate(a[1d]))")
	out, report := plan(t, staging(), shared, measured)
	require.Len(t, report.Changes, 3)
	require.NotContains(t, out, "approximate")

	for _, harmless := range []string{"x = sum(rate(a[1d])) / sum(b)", "A = sum(rate(a[1d])) > 5 and sum(rate(a[5m])) > 5"} {
		out, _ = plan(t, staging(), fileOf(harmless), measured)
		require.Contains(t, out, "approximate", harmless)
	}
}

func TestTheClockIsDroppedWhereItCancels(t *testing.T) {
	for expr, needsClock := range map[string]bool{
		"sum(rate(a[1d])) / sum(rate(b[1d]))":                                     false,
		"1 - 100 * sum(increase(a[1d])) / sum(rate(b[1d]))":                       false,
		"(sum(rate(a[1d])) - (sum(rate(b[1d])) or vector(0))) / sum(rate(a[1d]))": false,
		"histogram_quantile(0.9, sum by (le) (rate(a[1d])))":                      false,
		"max(max_over_time(a[1d]))":                                               false,
		"sum(rate(a[1d])) / sum(rate(b[2d]))":                                     true,
		"sum(rate(a[1d])) / sum(b)":                                               true,
		"(sum(rate(a[1d])) + 1) / sum(rate(b[1d]))":                               true,
		"(sum(rate(a[1d])) > 5) / sum(rate(b[1d]))":                               true,
		"(sum(rate(a[1d])) or vector(1)) / sum(rate(b[1d]))":                      true,
		"(sum(rate(a[1d])) * sum(rate(a[1d]))) / sum(rate(b[1d]))":                true,
		"sum(rate(a[1d])) / max(max_over_time(b[1d]))":                            true,
	} {
		out, report := plan(t, staging(), fileOf("x = "+expr), measured)
		require.Len(t, report.Changes, 1, "%s: %v", expr, report.HeldBack)
		require.Equal(t, effect.Approximate, report.Changes[0].Effect, expr)
		require.Equal(t, needsClock, slices.ContainsFunc(report.NewRules, func(n NewRule) bool { return n.Expr == clockExpr }), out)
	}
}

func TestTheShortWindowSuitsTheSparsestSeriesAndEitherVersion(t *testing.T) {
	sparse := "version: 2\nmetrics: {a: {series: 6000, sample_interval: 30s, sparsest_interval: 10m}}"
	out, _ := plan(t, staging(), fileOf("x = sum(increase(a[1d]))"), sparse)
	require.Equal(t, "new1 = sum(rate(a[40m]))", linesOf(t, out)[0])

	// Prometheus 2 would count a sample at each end of a 5m window.
	out, _ = plan(t, staging(), fileOf("x = sum(count_over_time(a[1d]))"), measured)
	require.Equal(t, "new1 = sum(count_over_time(a[4m59s999ms]))", linesOf(t, out)[0])
}

func TestWhatReadsAStagedRuleIsApproximateToo(t *testing.T) {
	_, report := plan(t, staging(), fileOf("x = sum(rate(a[1d]))", "y = x * 2", "A = y > 5", "z = count(ALERTS)", "B = b > 5"), measured)
	require.Len(t, report.Changes, 1)
	require.Equal(t, []string{"y", "A", "z"}, each(report.Reached, func(a Affected) string { return a.Name }))
	for _, reached := range report.Reached {
		require.Equal(t, effect.Approximate, reached.Effect)
	}
}

func TestALongSubqueryIsRecordedAtItsStep(t *testing.T) {
	out, report := plan(t, staging(), readFile(t, "testdata/rules/long-subquery.yaml"))
	require.Equal(t, []string{
		"new1 = sum(rate(orders_total[5m]))", "peak:x = # planselect: approximate, late by up to 1m sum(max_over_time(new1[1w]))",
	}, linesOf(t, out))
	require.InDelta(t, 3_360_000, report.SamplesBefore, 1)
	require.InDelta(t, 500, report.SamplesAfter, 2)
	requireSettled(t, staging(), out)

	// At a past step these have another value than a rule would have recorded then.
	for _, inner := range []string{"rate(a[5m] offset -10m)", "rate(a[5m] @ end())", "max_over_time(a[5m:1m] @ end())"} {
		requireSettled(t, staging(), fileOf("x = max_over_time(sum(b * "+inner+")[1d:1m])"), measured)
	}

	text := fileOf("x = quantile_over_time(0.9, sum(rate(a[5m]))[1h:2m])")
	out, _ = plan(t, staging(), text)
	data, times := &memstore.Store{}, minutes(70, 1)
	traffic(data, "200", -70, 70, func(minute float64) float64 { return 100 + minute })
	last := times[len(times)-1]
	require.NotEqual(t, text, out)
	require.InEpsilon(t, valueAt(t, evaluate(t, text, data, times), "x", last), valueAt(t, evaluate(t, out, data, times), "x", last), 1e-9)
}

func TestALongWindowMovesToASlowerGroup(t *testing.T) {
	o := DefaultOptions()
	o.SlowFrom = time.Hour
	text := "groups:\n" + groupOf("g", "interval: 30s\n  query_offset: 1m",
		"x = sum(rate(a[1h])) / sum(rate(b[1h]))", "y = sum(rate(a[30m]))", "A = x > 0.5 and y > 5")
	out, report := plan(t, o, text, measured)
	require.Equal(t, []string{
		"new1 = sum(rate(a[1h])) / sum(rate(b[1h]))", "x = # planselect: delayed by up to 2m sum(new1)", "y = sum(rate(a[30m]))", "A = x > 0.5 and y > 5",
	}, linesOf(t, out))
	require.Contains(t, out, "- name: planselect-2m-g\n  interval: 2m\n  query_offset: 1m\n")
	require.Len(t, report.Reached, 1)
	requireSettled(t, o, out, measured)

	// Each of these can hold for less than the slower interval.
	for _, expr := range []string{
		"max(last_over_time(a[1d])) > 5", "max(irate(a[1d])) > 5", "max(idelta(a[1d])) > 5", "sum(rate(a[1d])) * scalar(minute() == bool 9) > 5",
	} {
		requireSettled(t, o, fileOf("A = "+expr), measured)
	}

	// One group alone, as Mimir's API takes it, has no room for another.
	requireSettled(t, o, "name: g\ninterval: 30s\nrules: [{record: x, expr: 'sum(rate(a[1h]))'}]", measured)
}
