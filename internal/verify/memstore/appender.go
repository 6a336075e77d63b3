package memstore

import (
	"context"
	"errors"
	"math"

	"github.com/prometheus/prometheus/model/exemplar"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/metadata"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
)

// Appender starts a transaction. As in Prometheus, a sample older than its
// series' last is an error, and so is a second value for one time.
func (s *Store) Appender(context.Context) storage.Appender { return &appender{store: s} }

type appender struct {
	store   *Store
	pending []promql.Sample
}

func (a *appender) Append(_ storage.SeriesRef, set labels.Labels, t int64, v float64) (storage.SeriesRef, error) {
	return 0, a.add(promql.Sample{Metric: set, T: t, F: v})
}

func (a *appender) AppendHistogram(_ storage.SeriesRef, set labels.Labels, t int64, h *histogram.Histogram, fh *histogram.FloatHistogram) (storage.SeriesRef, error) {
	if h != nil {
		fh = h.ToFloat(nil)
	}
	return 0, a.add(promql.Sample{Metric: set, T: t, H: fh.Copy()})
}

func (a *appender) add(sample promql.Sample) error {
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	sample.Metric = sample.Metric.WithoutEmpty()
	switch last := lastSample(a.store.intern(sample.Metric)); {
	case sample.T > last.T:
		a.pending = append(a.pending, sample)
	case sample.T < last.T:
		return storage.ErrOutOfOrderSample
	case math.Float64bits(sample.F) != math.Float64bits(last.F), (sample.H == nil) != (last.H == nil), sample.H != nil && !sample.H.Equals(last.H):
		return storage.ErrDuplicateSampleForTimestamp
	}
	return nil
}

// Commit keeps the first of two samples of one series and time.
func (a *appender) Commit() error {
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	for _, sample := range a.pending {
		switch series := a.store.intern(sample.Metric); {
		case sample.T <= lastSample(series).T:
		case sample.H != nil:
			series.Histograms = append(series.Histograms, promql.HPoint{T: sample.T, H: sample.H})
		default:
			series.Floats = append(series.Floats, promql.FPoint{T: sample.T, F: sample.F})
		}
	}
	a.pending = nil
	return nil
}

func (a *appender) Rollback() error {
	a.pending = nil
	return nil
}

func lastSample(s *promql.Series) promql.Sample {
	last := promql.Sample{T: math.MinInt64}
	if n := len(s.Floats); n > 0 {
		last.T, last.F = s.Floats[n-1].T, s.Floats[n-1].F
	}
	if n := len(s.Histograms); n > 0 && s.Histograms[n-1].T > last.T {
		last = promql.Sample{T: s.Histograms[n-1].T, H: s.Histograms[n-1].H}
	}
	return last
}

// Rules write nothing but samples.

func (*appender) SetOptions(*storage.AppendOptions) {}

func (*appender) AppendExemplar(storage.SeriesRef, labels.Labels, exemplar.Exemplar) (storage.SeriesRef, error) {
	return 0, errors.ErrUnsupported
}

func (*appender) UpdateMetadata(storage.SeriesRef, labels.Labels, metadata.Metadata) (storage.SeriesRef, error) {
	return 0, errors.ErrUnsupported
}

func (*appender) AppendSTZeroSample(storage.SeriesRef, labels.Labels, int64, int64) (storage.SeriesRef, error) {
	return 0, errors.ErrUnsupported
}

func (*appender) AppendHistogramSTZeroSample(storage.SeriesRef, labels.Labels, int64, int64, *histogram.Histogram, *histogram.FloatHistogram) (storage.SeriesRef, error) {
	return 0, errors.ErrUnsupported
}
