package memstore

import (
	"context"
	"errors"
	"slices"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"
)

// Querier reads the samples from mint to maxt, both included.
func (s *Store) Querier(mint, maxt int64) (storage.Querier, error) {
	return SelectFunc(s.Select).Querier(mint, maxt)
}

// SelectFunc is a storage.Queryable that gives the engine the series that it
// returns, in that order. The querier takes over the slice, not the samples.
type SelectFunc func(matchers ...*labels.Matcher) []promql.Series

// Querier reads the samples from mint to maxt, both included.
func (f SelectFunc) Querier(mint, maxt int64) (storage.Querier, error) {
	return querier{f, mint, maxt}, nil
}

type querier struct {
	selectSeries SelectFunc
	mint, maxt   int64
}

func (q querier) Select(_ context.Context, _ bool, hints *storage.SelectHints, matchers ...*labels.Matcher) storage.SeriesSet {
	if hints != nil {
		q.mint, q.maxt = hints.Start, hints.End
	}
	selected := q.selectSeries(matchers...)
	kept := selected[:0]
	for _, s := range selected {
		s.Floats = Between(s.Floats, min(q.mint-1, q.mint), q.maxt) // The least mint has no predecessor.
		s.Histograms = slices.DeleteFunc(slices.Clone(s.Histograms), func(p promql.HPoint) bool { return p.T < q.mint || p.T > q.maxt })
		if len(s.Floats)+len(s.Histograms) > 0 {
			kept = append(kept, s)
		}
	}
	return &seriesSet{rest: kept}
}

// Neither the engine nor the rule manager lists labels.

func (querier) LabelValues(context.Context, string, *storage.LabelHints, ...*labels.Matcher) ([]string, annotations.Annotations, error) {
	return nil, nil, errors.ErrUnsupported
}

func (querier) LabelNames(context.Context, *storage.LabelHints, ...*labels.Matcher) ([]string, annotations.Annotations, error) {
	return nil, nil, errors.ErrUnsupported
}

func (querier) Close() error { return nil }

type seriesSet struct {
	current promql.Series
	rest    []promql.Series
}

func (s *seriesSet) Next() bool {
	if len(s.rest) == 0 {
		return false
	}
	s.current, s.rest = s.rest[0], s.rest[1:]
	return true
}

func (s *seriesSet) At() storage.Series              { return promql.NewStorageSeries(s.current) }
func (*seriesSet) Err() error                        { return nil }
func (*seriesSet) Warnings() annotations.Annotations { return nil }
