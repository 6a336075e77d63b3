package summary_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/internal/verify/summary"
	"github.com/planselect/planselect/promql"
)

// merged summarizes each run of points, taking the sizes in turn, and merges the runs.
func merged(t require.TestingT, family promql.Family, points []prom.FPoint, run int, coin *rand.Rand, sizes ...promql.Size) summary.Values {
	var whole summary.Values
	for i, part := range slices.Collect(slices.Chunk(points, run)) {
		newValues, err := summary.NewValues(family, sizes[i%len(sizes)], coin)
		require.NoError(t, err)
		if whole == nil {
			whole = newValues()
		}
		state := newValues()
		state.Add(part)
		whole.Merge(state)
	}
	return whole
}

func TestMergedExactStatesGiveWhatPrometheusGives(t *testing.T) {
	engine, ctx := memstore.NewEngine(), t.Context()
	families := map[string]promql.Family{
		"sum_over_time": promql.Sum, "count_over_time": promql.Sum, "avg_over_time": promql.Sum,
		"min_over_time": promql.Min, "max_over_time": promql.Max, "quantile_over_time": promql.Sort,
		"rate": promql.Counter, "increase": promql.Counter, "delta": promql.Counter,
	}
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfNDistinct(rapid.Int64Range(1, 600), 1, 12, rapid.ID).Draw(t, "seconds")
		var points []prom.FPoint
		for _, second := range slices.Sorted(slices.Values(times)) {
			// Sums of these are exact, so the order of adding them cannot show.
			v := rapid.SampledFrom([]float64{0, 0.125, 1, 3, 100, 1e9, -7, math.NaN(), math.Inf(1)}).Draw(t, "value")
			points = append(points, prom.FPoint{T: second * 1000, F: v})
		}
		var store memstore.Store
		store.Put(prom.Series{Metric: labels.FromStrings("__name__", "m"), Floats: points})
		run, phi := rapid.IntRange(1, 5).Draw(t, "run"), rapid.SampledFrom([]float64{-1, 0, 0.5, 0.9, 1, 2, math.NaN()}).Draw(t, "phi")
		for function, family := range families {
			expr := function + "(m[10m])"
			if family == promql.Sort {
				expr = function + "(" + strconv.FormatFloat(phi, 'g', -1, 64) + ", m[10m])"
			}
			v, err := memstore.Instant(ctx, engine, &store, expr, time.Unix(600, 0))
			require.NoError(t, err)
			f := &promql.Finalize{Function: function, Parameter: phi, Window: promql.Window{Range: 10 * time.Minute}}
			got, ok := merged(t, family, points, run, nil, promql.Size{}).Result(f, 600_000)
			require.Equal(t, len(v.(prom.Vector)) == 1, ok, expr)
			if ok && got != v.(prom.Vector)[0].F {
				require.InEpsilon(t, v.(prom.Vector)[0].F, got, 1e-12, expr)
			}
		}
	})
}

// shuffled returns the values 1 to n, so that a value is its own rank.
func shuffled(n int, rng *rand.Rand) []prom.FPoint {
	points := make([]prom.FPoint, n)
	for i, v := range rng.Perm(n) {
		points[i].F = float64(v + 1)
	}
	return points
}

func TestKLLMeetsTheErrorThatSizesAreChosenBy(t *testing.T) {
	const n, trials = 5000, 200
	rng := rand.New(rand.NewPCG(1, 1))
	for _, k := range []int{52, 269} {
		epsilon, misses := 2.296/math.Pow(float64(k), 0.9723), 0
		for trial := range trials {
			phi, run := rng.Float64(), []int{10, 300, n}[trial%3]
			sketch := merged(t, promql.KLL, shuffled(n, rng), run, rng, promql.Size{K: 2 * k}, promql.Size{K: k})
			if got, _ := sketch.Result(&promql.Finalize{Parameter: phi}, 0); math.Abs(got/n-phi) > epsilon {
				misses++
			}
		}
		require.LessOrEqual(t, misses, trials/100, "k = %d", k)
	}
}

func TestDDSketchesOfTwoAccuraciesMergeWithinTheCoarser(t *testing.T) {
	points := append(shuffled(999, rand.New(rand.NewPCG(1, 1))), prom.FPoint{F: math.NaN()}, prom.FPoint{F: math.Inf(1)})
	sketch := merged(t, promql.DDSketch, points, 100, nil, promql.Size{Alpha: 0.01}, promql.Size{Alpha: 0.02})
	for phi := 0.0015; phi < 0.999; phi += 0.01 {
		got, _ := sketch.Result(&promql.Finalize{Parameter: phi}, 0)
		require.InEpsilon(t, 1000*phi, got, 0.02+1e-9)
	}
	lowest, _ := sketch.Result(&promql.Finalize{Parameter: 0}, 0)
	require.True(t, math.IsNaN(lowest))
}

func TestCountMinFindsHeavyItemsAndNeverUnderestimates(t *testing.T) {
	sketch, err := summary.NewCountMin(promql.Size{Width: 272, Depth: 5, Heap: 2}, 1)
	require.NoError(t, err)
	item := func(i int) labels.Labels { return labels.FromStrings("id", strconv.Itoa(i)) }
	sketch.Add(item(-1), math.NaN())
	for i := range 1000 {
		sketch.Add(item(i+2), 1)
		sketch.Add(item(i%3/2), 3)
	}
	top := sketch.Top(5)
	require.Len(t, top, 2)
	for i, want := range []float64{2001, 999} {
		require.Equal(t, item(i), top[i].Metric)
		require.InDelta(t, want+20, top[i].F, 20)
	}
}

func TestHyperLogLogMeetsItsErrorAtEveryCount(t *testing.T) {
	// The planner's size for this ε at δ = 0.01.
	const registers, epsilon, trials = 256, 0.2, 400
	for _, n := range []int{1, 4, 9, 33, 100, 300, 2000} {
		misses := 0
		for salt := range uint64(trials) {
			sketch, err := summary.NewDistinct(promql.HyperLogLog, promql.Size{Registers: registers}, salt)
			require.NoError(t, err)
			for i := range n {
				sketch.Insert([]byte(strconv.Itoa(i)))
			}
			if math.Abs(float64(sketch.Estimate())/float64(n)-1) > epsilon {
				misses++
			}
		}
		require.LessOrEqual(t, misses, trials/100, "%d items", n)
	}
}

func TestImpossibleSizesAreErrors(t *testing.T) {
	for _, family := range []promql.Family{promql.KLL, promql.DDSketch, promql.CountMin} {
		_, err := summary.NewValues(family, promql.Size{}, nil)
		require.Error(t, err)
	}
	_, err := summary.NewDistinct(promql.HyperLogLog, promql.Size{Registers: 1 << 30}, 1)
	require.ErrorContains(t, err, "registers")
	_, err = summary.NewCountMin(promql.Size{}, 1)
	require.Error(t, err)
}
