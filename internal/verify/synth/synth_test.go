package synth_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/promql"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/internal/verify/synth"
)

var times = func() (times []time.Time) {
	for i := range 24 {
		times = append(times, time.Unix(1_700_000_100, 0).Add(time.Duration(i)*5*time.Minute))
	}
	return times
}()

func parse(t *testing.T, exprs ...string) (queries []synth.Query) {
	for _, text := range exprs {
		expr, err := memstore.NewParser().ParseExpr(text)
		require.NoError(t, err)
		queries = append(queries, synth.Query{Expr: expr, Times: times})
	}
	return queries
}

func generate(t *testing.T, opts synth.Options, exprs ...string) *memstore.Store {
	store, err := synth.Generate(t.Context(), parse(t, exprs...), opts)
	require.NoError(t, err)
	return store
}

// answers counts the times at which an expression gives a number.
func answers(t *testing.T, store *memstore.Store, expr string) (n int) {
	engine := memstore.NewEngine()
	for _, at := range times {
		v, err := memstore.Instant(t.Context(), engine, store, expr, at)
		require.NoError(t, err, expr)
		if slices.ContainsFunc(v.(promql.Vector), func(s promql.Sample) bool { return !math.IsNaN(s.F) }) {
			n++
		}
	}
	return n
}

func TestExpressionsGiveResultsAloneAndTogether(t *testing.T) {
	exprs := []string{
		`disk{device=~"(/dev/)?(nvme[0-9]{2}|sd.+)", device!~"sd.*", mount!=""} > 86400`,
		`{__name__=~"left|right", kind=~"a|"}`,
		`used{job="node"} / limit > 0.75`,
		`sum without (cpu) (rate(busy[5m])) / cores`,
		`memory * on (namespace, pod) group_left (node) info{node!=""}`,
		`quota{type="used"} / ignoring (type) quota{type="hard"} == 1`,
		`label_replace(owner, "set", "$1", "name", "(.*)") * on (set) group_left topk by (set) (1, sets)`,
		`histogram_quantile(0.99, sum by (le) (rate(wait_bucket[5m]))) > 60`,
		`sum(rate(wait_bucket{le=~"1(\\.0)?"}[3d]))`,
		`absent(up{job="api"})`,
		`changes(link[2m]) > 2`,
		`rate(old[1m] offset 7d) and rate(old[1m] offset -1h)`,
		`max_over_time(rate(fixed[1m] @ 1000)[1h:] offset 1d)`,
	}
	together := generate(t, synth.Options{Series: 12}, exprs...)
	for _, expr := range exprs {
		require.Positive(t, answers(t, generate(t, synth.Options{Series: 12}, expr), expr), expr)
		require.Positive(t, answers(t, together, expr), expr)
	}
}

func TestSeriesHoldEveryHazard(t *testing.T) {
	store := generate(t, synth.Options{Series: 40}, `rate(c{job=~"a.c"}[5m])`)
	seen := map[string]bool{}
	note := func(hazard string, found bool) { seen[hazard] = seen[hazard] || found }
	for _, s := range store.Select() {
		job := s.Metric.Get("job")
		note("absent label", job == "")
		note("longer value", len(job) == 4)
		note("late start", len(s.Floats) > 0 && s.Floats[0].T > times[0].UnixMilli())
		for i := 1; i < len(s.Floats); i++ {
			before, p := s.Floats[i-1], s.Floats[i]
			require.Greater(t, p.T, before.T)
			note("reset", p.F < before.F)
			note("gap", p.T-before.T > 300_000 && !value.IsStaleNaN(before.F))
			note("stale marker", value.IsStaleNaN(p.F))
			note("NaN", math.IsNaN(p.F) && !value.IsStaleNaN(p.F))
			note("jitter", p.T%1000 != 0)
			note("edge", p.T == times[3].UnixMilli())
		}
	}
	for hazard, found := range seen {
		require.True(t, found, hazard)
	}
}

func TestBucketsAreCumulativeAndGaugesKeepTheirSign(t *testing.T) {
	nonNegative := func(name string) synth.Metric { return synth.Metric{NonNegative: name == "size"} }
	store := generate(t, synth.Options{Series: 20, Metric: nonNegative}, `rate(h_bucket{le="1"}[5m])`, `size`, `drift`)
	require.Zero(t, answers(t, store, `h_bucket{le="1"} > ignoring (le) h_bucket{le="+Inf"}`))
	require.Positive(t, answers(t, store, `h_bucket{le="1"} < ignoring (le) h_bucket{le="+Inf"}`))
	require.Zero(t, answers(t, store, `size < 0`))
	require.Positive(t, answers(t, store, `drift < 0`))
}

func TestARecordedNameGetsNoSeriesAndShapesItsInput(t *testing.T) {
	queries := parse(t, `sum without (cpu) (raw)`, `sum by (zone) (recorded)`)
	queries[0].Record = "recorded"
	store, err := synth.Generate(t.Context(), queries, synth.Options{})
	require.NoError(t, err)
	require.NotEmpty(t, store.Select())
	for _, s := range store.Select() {
		require.Equal(t, "raw", s.Metric.Get(model.MetricNameLabel))
		require.True(t, s.Metric.Has("zone"))
	}
}

func TestTheSeedAloneDecidesTheSeries(t *testing.T) {
	text := func(seed uint64) string {
		return fmt.Sprint(generate(t, synth.Options{Seed: seed}, `a{x=~"[a-z]+", y!="1"} / on (z) b`, `rate(h_bucket[1h])`).Select())
	}
	first := text(1)
	require.Equal(t, first, text(1))
	require.NotEqual(t, first, text(2))
}

func TestTooMuchIsRefusedAndCancellingStops(t *testing.T) {
	_, err := synth.Generate(t.Context(), parse(t, `m`), synth.Options{Series: -1})
	require.ErrorContains(t, err, "count of series")
	fast := func(string) synth.Metric { return synth.Metric{SampleInterval: time.Millisecond} }
	_, err = synth.Generate(t.Context(), parse(t, `rate(m[1m])`), synth.Options{Series: 10_000, Metric: fast})
	require.ErrorContains(t, err, "ask for fewer series")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = synth.Generate(ctx, parse(t, `m`), synth.Options{})
	require.ErrorIs(t, err, context.Canceled)
}
