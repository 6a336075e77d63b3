package recording

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/verify/memstore"
)

func staging() Options {
	o := DefaultOptions()
	o.StageFrom = time.Hour
	return o
}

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

func TestStagedWindowsComeCloseWhateverTheRealInterval(t *testing.T) {
	text := fileOf(
		`ratio = sum(rate(a{code="500"}[2h])) / sum(rate(a[2h]))`, "grown = sum(increase(a[2h]))",
		`seen = sum(count_over_time(a[2h]))`, `highest = max(max_over_time(a[2h]))`, `joined = vector(1) * on () group_left sum(rate(a[2h]))`)
	out, report := plan(t, staging(), text)
	require.Len(t, report.Changes, 5)
	for _, c := range report.Changes {
		require.Equal(t, Approximate, c.Effect)
	}
	for _, added := range report.NewRules {
		require.InDelta(t, 7200, added.WarmUpSeconds, 0, out)
	}
	require.Contains(t, report.Warnings, warnOfStaging)
	requireSettled(t, staging(), out)

	// The errors' series exists for a sixth of the window.
	data := &memstore.Store{}
	traffic(data, "200", -130, 130, func(float64) float64 { return 100 })
	traffic(data, "500", 40, 60, func(float64) float64 { return 10 })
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
	out, _ := plan(t, staging(), text)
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
	requireSettled(t, o, fileOf("x = sum(rate(a[1d])) - sum(rate(b[1d] offset 1h))"))
	requireSettled(t, o, fileOf("x = sum(rate(a[30m]))", "y = sum(avg_over_time(a[1d]))", "z = absent(rate(a[1d]))"))
	// There is room for one side's ten series and the clock.
	o.MaxNewSeries = 11
	requireSettled(t, o, fileOf("x = sum by (job) (rate(a[1d])) - sum by (job) (rate(b[1d]))"))
	_, report := plan(t, o, fileOf("x = sum by (job) (rate(a[1d]))"))
	require.Len(t, report.Changes, 1)
}

func TestWhatReadsAStagedRuleIsApproximateToo(t *testing.T) {
	shared, _ := plan(t, DefaultOptions(), fileOf("A = sum(rate(a[1d])) > 1", "B = sum(rate(a[1d])) > 2"))
	_, report := plan(t, staging(), shared+"  - {alert: C, expr: 'sum(rate(a[1d])) > 3'}\n")
	require.Len(t, report.Changes, 2)
	for _, c := range report.Changes {
		require.Equal(t, Approximate, c.Effect, c.Name)
	}
}

func TestWarmingUpAddsTheSameRulesAndChangesNoReader(t *testing.T) {
	o, text := staging(), fileOf("x = sum(rate(a[1d]))")
	switched, _ := plan(t, o, text)
	o.WarmUp = true
	warming, _ := plan(t, o, text)
	require.Equal(t, []string{"new1 = sum(rate(a[5m]))", "new2 = vector(1)", "x = sum(rate(a[1d]))"}, linesOf(t, warming))
	added, _, _ := strings.Cut(warming, "  - record: x")
	require.True(t, strings.HasPrefix(switched, added))
	twice, _ := plan(t, o, warming)
	require.Equal(t, warming, twice)
	// Its own output serves as the input of the switch, too.
	again, _ := plan(t, staging(), warming)
	require.Equal(t, switched, again)
}
