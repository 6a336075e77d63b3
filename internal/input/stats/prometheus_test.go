package stats

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/internal/tools/measure/promserver"
	"github.com/planselect/planselect/promql"
)

// describe gives a line for each selection.
func describe(m promql.Metric) []string {
	var lines []string
	for _, s := range m.Selections {
		line := fmt.Sprintf("%v %v: %d series, %d samples", s.Matchers, model.Duration(s.Window), s.Series, s.Samples)
		for _, g := range s.Groups {
			line += fmt.Sprintf(", %d %v", g.Series, g.Grouping)
		}
		lines = append(lines, line)
	}
	return lines
}

// writeSamples describes a server at the given time. Live series go on past it,
// so that counts do not depend on how long the test takes.
func writeSamples(w io.Writer, now time.Time) {
	const live = -20 * time.Minute
	series := func(name string, every, from, until time.Duration) {
		for ago := from; ago >= until; ago -= every {
			fmt.Fprintf(w, "%s 1 %d\n", name, now.Add(-ago).Unix())
		}
	}
	for i := range 12 {
		series(fmt.Sprintf(`orders_total{job="j%d",region="r\"%d\\",pod="p%d"}`, i%3, i%4, i), 15*time.Second, time.Hour, live)
	}
	series(`queue:depth{queue="日本",by="x"}`, time.Minute, time.Hour, live)
	series(`queue:depth{queue="other",by="x"}`, time.Minute, time.Hour, live)
	series("sum", 5*time.Second, 10*time.Second, live)
	series("young", time.Hour, 0, 0)
	for i := range 3000 {
		series(fmt.Sprintf(`heavy{id="%d"}`, i), time.Hour, 0, 0)
	}

	for i := range 20 {
		series(fmt.Sprintf(`skewed{status="ok",id="%d"}`, i), time.Minute, 2*time.Hour, live)
	}
	series(`skewed{status="failed"}`, time.Minute, 2*time.Hour, live)
	for generation := range 5 {
		born := time.Duration(generation)*time.Hour + 30*time.Minute
		series(fmt.Sprintf(`churning{pod="p%d"}`, generation), time.Minute, born, born-59*time.Minute)
	}

	// Short lives and outages must not hide the slow job, nor pass for one.
	for _, name := range []string{"mixed", "even"} {
		series(name+`{job="fast"}`, 15*time.Second, 3*time.Hour, live)
		for i := range 5 {
			series(fmt.Sprintf(`%s{job="brief",id="%d"}`, name, i), 15*time.Second, time.Hour, 59*time.Minute)
		}
		series(name+`{job="broken"}`, 15*time.Second, 110*time.Minute, 108*time.Minute)
		series(name+`{job="broken"}`, 15*time.Second, 2*time.Minute, live)
	}
	series(`mixed{job="slow"}`, 10*time.Minute, 187*time.Minute, live)
	series("seldom", 6*time.Hour, 27*time.Hour, 0)

	for _, job := range []string{"j0", "j1", "j2"} {
		series(`ours{job="`+job+`",tier="a"}`, time.Minute, 3*time.Hour, 2*time.Hour)
		series(`ours{job="`+job+`",tier="a"}`, time.Minute, time.Hour, live)
		series(`federated{job="`+job+`"}`, time.Minute, 20*time.Hour, live)
		series(`relabelled{job="`+job+`",cluster="eu"}`, time.Minute, time.Hour, live)
		series(`doubled{job="`+job+`"}`, 30*time.Second, time.Hour, live)
	}
	series(`federated{job="far"}`, time.Minute, time.Hour, live)
}

func TestARealPrometheusGivesTheStatisticsOfItsSeries(t *testing.T) {
	testenv.Program(t, "prometheus")
	testenv.Program(t, "promtool")
	data := t.TempDir()
	require.NoError(t, promserver.Fill(t.Context(), data, func(w io.Writer) { writeSamples(w, time.Now()) }))
	server, err := promserver.Start(t.Context(), data, "--query.max-samples=2500")
	require.NoError(t, err)
	defer server.Stop()
	collect := func(t *testing.T, list []promql.Query) *Result {
		t.Helper()
		result, err := Collect(t.Context(), list, Options{URL: server.URL, Rate: 1e4})
		require.NoError(t, err)
		return result
	}

	t.Run("series, labels and intervals", func(t *testing.T) {
		result := collect(t, queries(
			`sum by (job, absent) (rate(orders_total{region!=""}[5m]))`, `max without (queue) (queue:depth)`, `{__name__="sum"} + young + heavy + lost`))
		for name, m := range result.Metrics {
			m.Selections = nil
			result.Metrics[name] = m
		}
		assert.Equal(t, map[string]promql.Metric{
			"orders_total": {
				Series: 12, SampleInterval: 15 * time.Second, SparsestInterval: 15 * time.Second, Labels: map[string]int{"job": 3, "region": 4, "absent": 1},
			},
			"queue:depth": {Series: 2, SampleInterval: time.Minute, SparsestInterval: time.Minute, Labels: map[string]int{"queue": 2, "by": 1}},
			"sum":         {Series: 1, SampleInterval: 5 * time.Second, SparsestInterval: 5 * time.Second},
			"young":       {Series: 1},
			"heavy":       {Partial: true},
			"lost":        {Absent: true},
		}, result.Metrics)
		require.Len(t, result.Warnings, 2)
		assert.Contains(t, result.Warnings[0], "too many samples")
		assert.Equal(t, `"young" has too few samples to tell their interval`, result.Warnings[1])
	})

	t.Run("skew", func(t *testing.T) {
		result := collect(t, queries(`sum(rate(skewed{status="failed"}[1h]))`, `sum(rate(skewed{status="panic"}[1h]))`))
		assert.Equal(t, []string{
			`{status="failed"} 0s: 1 series, 1 samples`, `{status="panic"} 0s: 0 series, 0 samples`, `{} 0s: 21 series, 21 samples`,
			`{status="failed"} 5m: 1 series, 5 samples, 1 by ()`, `{status="panic"} 5m: 0 series, 0 samples, 0 by ()`,
			`{} 5m: 21 series, 105 samples, 2 by (status)`,
			// All 21 series are too many for a rule to pay, so their hour is not read.
			`{status="failed"} 1h: 1 series, 60 samples, 1 by ()`, `{status="panic"} 1h: 0 series, 0 samples, 0 by ()`,
		}, describe(result.Metrics["skewed"]))
	})

	t.Run("churn", func(t *testing.T) {
		m := collect(t, queries(`sum by (pod) (rate(churning[4h]))`)).Metrics["churning"]
		assert.Equal(t, 1, m.Series)
		assert.Equal(t, 5, m.Labels["pod"])
		assert.Contains(t, describe(m), "{} 4h: 5 series, 240 samples, 5 by (pod)")
	})

	t.Run("sparse sampling", func(t *testing.T) {
		metrics := collect(t, queries(`rate(mixed[1d]) + rate(even[1d]) + seldom`)).Metrics
		intervals := func(name string) []time.Duration {
			return []time.Duration{metrics[name].SampleInterval, metrics[name].SparsestInterval}
		}
		assert.Equal(t, []time.Duration{15 * time.Second, 10 * time.Minute}, intervals("mixed"))
		assert.Equal(t, []time.Duration{15 * time.Second, 15 * time.Second}, intervals("even"))
		assert.Equal(t, []time.Duration{6 * time.Hour, 6 * time.Hour}, intervals("seldom"))
		assert.Equal(t, 3, metrics["mixed"].Series, "the slow job has no sample within the lookback, and counts")
		assert.Equal(t, 1, metrics["seldom"].Series)
	})

	t.Run("a pattern for a name", func(t *testing.T) {
		metrics := collect(t, queries(`{__name__=~"orders.*",job="j0"}`)).Metrics
		assert.Equal(t, []string{`{job="j0"} 0s: 4 series, 4 samples`}, describe(metrics[`{__name__=~"orders.*"}`]))
	})

	t.Run("recorded names", func(t *testing.T) {
		list := queries("rate(orders_total[6h])")
		for _, name := range strings.Fields("ours federated relabelled doubled planned") {
			list = append(list, promql.Query{Record: name, Expr: "sum by (job) (orders_total) # all", Schedule: promql.Schedule{Interval: time.Minute}})
		}
		list[1].Labels = map[string]string{"tier": "a"}
		metrics := collect(t, list).Metrics
		for name, want := range map[string]promql.Writers{
			"ours": promql.OwnRulesOnly, "planned": promql.OwnRulesOnly,
			"federated": promql.OtherWriters, "relabelled": promql.OtherWriters, "doubled": promql.OtherWriters,
		} {
			assert.Equal(t, want, metrics[name].Writers, name)
		}
		assert.InDelta(t, time.Hour, metrics["ours"].History, float64(5*time.Minute), "the hour before the gap does not count")
		assert.Equal(t, 7*time.Hour, metrics["federated"].History, "no query reads further back than 6h")
		assert.Equal(t, promql.Metric{Writers: promql.OwnRulesOnly}, metrics["planned"])
	})
}
