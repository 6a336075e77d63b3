package estimate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/promexpr"
)

func expr(t *testing.T, text string) *normal.Expr {
	t.Helper()
	syntax, err := promexpr.Parse(text)
	require.NoError(t, err, text)
	return normal.Of(syntax)
}

func estimator(metrics map[string]estimate.Metric, rules ...estimate.Rule) *estimate.Estimator {
	return estimate.New(estimate.Statistics{
		Metrics: metrics, DefaultSeries: 1000, DefaultSampleInterval: 15 * time.Second, DefaultStep: time.Minute,
	}, rules)
}

func assertSeries(t *testing.T, e *estimate.Estimator, want map[string]float64) {
	t.Helper()
	for text, series := range want {
		assert.InDelta(t, series, e.Of(expr(t, text)).Series, 1e-9, text)
	}
}

func TestLabelCountsSizeSelectionsAndGroupings(t *testing.T) {
	e := estimator(map[string]estimate.Metric{"m": {Series: 2000, Labels: map[string]float64{"job": 10, "region": 4}}})
	assertSeries(t, e, map[string]float64{
		`m{job="a"}`: 200, `m{job!="a"}`: 1800, `m{job=~"a|b"}`: 400, `m{job!~"a|b"}`: 1600, `m{job="a",region="x"}`: 50,
		`m{job=~"a.*"}`: 2000, `m{job!=""}`: 2000, `m{uncounted="a"}`: 2000,
		`sum(m)`: 1, `sum by (job, region) (m)`: 40, `sum by (job) (m{job="a"})`: 1, `sum by (region, uncounted) (m)`: 40,
		`sum without () (m)`: 2000, `sum without (job) (m)`: 200, `topk by (region) (3, m)`: 12,
		`m or m offset 1h`: 4000, `m / on (job) group_left sum by (job) (m)`: 2000, `absent(m)`: 1,
	})
}

// churning has 204 series, of which 2 fail, and replaces a pod of 34 every hour.
func churning(t *testing.T) map[string]estimate.Metric {
	byPod := func(series float64) []estimate.GroupCount {
		return []estimate.GroupCount{{Grouping: normal.NewGrouping([]string{"pod", "status"}, false), Series: series}}
	}
	failed := expr(t, `{status="failed"}`).Selector
	return map[string]estimate.Metric{"m": {
		Series: 204, SampleInterval: 30 * time.Second, Labels: map[string]float64{"status": 3, "pod": 6, "zone": 2},
		Counts: []estimate.Count{
			{Window: 2 * time.Hour, Series: 272, Samples: 204 * 240, Groups: byPod(10)},
			{Series: 204, Samples: 204, Groups: byPod(8)},
			{Filters: failed, Series: 2, Samples: 2},
			{Filters: expr(t, `{status="panic"}`).Selector},
		},
	}}
}

func TestCountsSeeSkewAndChurn(t *testing.T) {
	e := estimator(churning(t))
	assertSeries(t, e, map[string]float64{
		`m{status="failed"}`: 2, `rate(m{status="panic"}[1h])`: 0, `m{status="failed",zone="a"}`: 1, `m{status="ok"}`: 68,
		`m[2h]`: 272, `m[1h]`: 238, `m[4h]`: 340,
		`sum by (pod, status) (m)`: 8, `sum by (pod, status) (rate(m[2h]) * 2)`: 10,
	})
	for text, want := range map[string]float64{`m[2h]`: 204 * 240, `m[4h]`: 204 * 480, `m{status="failed"}[1h]`: 240, `sum(m)[1h:]`: 204 * 60} {
		assert.InEpsilon(t, want, e.Samples(expr(t, text)), 1e-9, text)
	}
}

func TestOnlyWhatAServerCountedWholeIsMeasured(t *testing.T) {
	metrics := churning(t)
	e := estimator(metrics)
	for text, want := range map[string]bool{
		`rate(m[2h])`: true, `sum by (pod, status) (m)`: true, `m[1h]`: false, `m{status="ok"}`: false, `sum by (pod) (m)`: false, `other`: false,
	} {
		assert.Equal(t, want, e.Of(expr(t, text)).Measured, text)
	}
	partial := metrics["m"]
	partial.Partial = true
	assert.False(t, estimator(map[string]estimate.Metric{"m": partial}).Of(expr(t, "m")).Measured)
}

func TestAMatcherPicksAmongTheRulesThatSetItsLabel(t *testing.T) {
	rule := func(tier, text string) estimate.Rule {
		return estimate.Rule{Record: "r", Expr: expr(t, text), Interval: time.Minute, Labels: map[string]string{"tier": tier}}
	}
	e := estimator(nil, rule("a", "m"), rule("b", "n"), rule("c", "sum(n)"))
	assertSeries(t, e, map[string]float64{`r`: 2001, `r{tier="a"}`: 1000, `r{tier!="a"}`: 1001, `sum by (tier) (r)`: 3})
}

func TestARecordedNameThatIsNotYetOnTheServerHasTheSeriesOfItsRule(t *testing.T) {
	e := estimator(map[string]estimate.Metric{"r": {Absent: true}, "gone": {Absent: true}},
		estimate.Rule{Record: "r", Expr: expr(t, "m"), Interval: time.Minute})
	assertSeries(t, e, map[string]float64{"r": 1000, "gone": 0, "sum(gone)": 0, "m and gone": 0, "m unless gone": 1000, "gone or vector(0)": 1})
	assert.Equal(t, []estimate.Assumption{
		{Statistic: estimate.Labels, Metric: "m"}, {Statistic: estimate.SampleInterval, Metric: "m"}, {Statistic: estimate.Series, Metric: "m"},
	}, e.Assumed())
}
