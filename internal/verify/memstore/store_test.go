package memstore_test

import (
	"math"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/verify/memstore"
)

var a, b = labels.FromStrings("__name__", "m", "job", "a"), labels.FromStrings("__name__", "m")

func query(t *testing.T, s *memstore.Store, expr string, at int64) string {
	v, err := memstore.Instant(t.Context(), memstore.NewEngine(), s, expr, time.UnixMilli(at))
	require.NoError(t, err)
	return v.String()
}

func TestTheEngineReadsWhatWasPut(t *testing.T) {
	var s memstore.Store
	s.Put(promql.Series{Metric: a, Floats: []promql.FPoint{{T: 0, F: 1}, {T: 1, F: 2}, {T: 1000, F: 4}, {T: 1001, F: 8}}})
	s.Put(promql.Series{Metric: b, Floats: []promql.FPoint{{T: 0, F: 7}, {T: 500, F: math.Float64frombits(value.StaleNaN)}}})
	require.Equal(t, `{job="a"} => 6 @[1000]`, query(t, &s, `sum_over_time(m[1s])`, 1000))
	require.Equal(t, `{} => 7 @[499]`, query(t, &s, `sum({__name__=~"m", job=""})`, 499))
	require.Equal(t, `{} => 1 @[500]`, query(t, &s, `count(m)`, 500))
	require.Empty(t, query(t, &s, `other`, 500))
	require.Equal(t, b, s.Select()[0].Metric)
}

func TestAppendsShowOnCommitAndOnlyInOneClone(t *testing.T) {
	var s memstore.Store
	s.Put(promql.Series{Metric: a, Floats: append(make([]promql.FPoint, 0, 8), promql.FPoint{T: 10, F: 1})})
	clone := s.Clone()
	for store, v := range map[*memstore.Store]float64{&s: 2, clone: 3} {
		app := store.Appender(t.Context())
		_, err := app.Append(0, a, 20, v)
		require.NoError(t, err)
		require.Len(t, store.Select()[0].Floats, 1)
		require.NoError(t, app.Commit())
	}
	require.Equal(t, `{} => 2 @[20]`, query(t, &s, `sum(m)`, 20))
	require.Equal(t, `{} => 3 @[20]`, query(t, clone, `sum(m)`, 20))
}

func TestAppendRefusesWhatPrometheusRefuses(t *testing.T) {
	var s memstore.Store
	s.Put(promql.Series{Metric: a, Floats: []promql.FPoint{{T: 10, F: 1}}})
	app := s.Appender(t.Context())
	_, err := app.Append(0, a, 9, 1)
	require.ErrorIs(t, err, storage.ErrOutOfOrderSample)
	_, err = app.Append(0, a, 10, 2)
	require.ErrorIs(t, err, storage.ErrDuplicateSampleForTimestamp)
	_, err = app.Append(0, a, 10, 1)
	require.NoError(t, err)
	_, err = app.Append(0, a, 11, 1)
	require.NoError(t, err)
	require.NoError(t, app.Rollback())
	require.NoError(t, app.Commit())
	require.Len(t, s.Select()[0].Floats, 1)
}

func TestNativeHistogramsAreStored(t *testing.T) {
	var s memstore.Store
	app := s.Appender(t.Context())
	_, err := app.AppendHistogram(0, b, 10, &histogram.Histogram{Count: 3, ZeroCount: 3}, nil)
	require.NoError(t, err)
	require.NoError(t, app.Commit())
	require.Equal(t, `{} => 3 @[10]`, query(t, &s, `histogram_count(m)`, 10))
}
