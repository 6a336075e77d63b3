// Package memstore holds series in memory for Prometheus's query engine and
// rule manager, without the weight of its database.
package memstore

import (
	"slices"
	"sort"
	"sync"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
)

// Store is a storage.Queryable and a storage.Appendable. The zero value is
// empty, and a store is safe for concurrent use.
type Store struct {
	mu       sync.Mutex
	byLabels map[string]*promql.Series
	byName   map[string]*seriesList
	all      seriesList
}

// seriesList sorts itself by labels when it is read.
type seriesList struct {
	series []*promql.Series
	sorted bool
}

func (l *seriesList) add(s *promql.Series) { l.series, l.sorted = append(l.series, s), false }

func (l *seriesList) inOrder() []*promql.Series {
	if l == nil {
		return nil
	}
	if !l.sorted {
		slices.SortFunc(l.series, func(a, b *promql.Series) int { return labels.Compare(a.Metric, b.Metric) })
		l.sorted = true
	}
	return l.series
}

// Put sets the samples of a series, which must be in order of time. The store
// shares them and never changes them.
func (s *Store) Put(series promql.Series) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stored := s.intern(series.Metric)
	stored.Floats, stored.Histograms = slices.Clip(series.Floats), slices.Clip(series.Histograms)
}

// Clone returns a store with the same series. Later appends reach only one.
func (s *Store) Clone() *Store {
	clone := &Store{}
	for _, series := range s.Select() {
		clone.Put(series)
	}
	return clone
}

// Select returns the series that satisfy every matcher, in order of their
// labels. The caller must not change the samples.
func (s *Store) Select(matchers ...*labels.Matcher) []promql.Series {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := &s.all
	for _, m := range matchers {
		if m.Name == model.MetricNameLabel && m.Type == labels.MatchEqual {
			list = s.byName[m.Value]
		}
	}
	var selected []promql.Series
	for _, series := range list.inOrder() {
		if Matches(series.Metric, matchers) {
			selected = append(selected, *series)
		}
	}
	return selected
}

// Matches reports whether the labels satisfy every matcher. An absent label is
// an empty one.
func Matches(set labels.Labels, matchers []*labels.Matcher) bool {
	for _, m := range matchers {
		if !m.Matches(set.Get(m.Name)) {
			return false
		}
	}
	return true
}

// Between returns the points later than after, up to and including until.
func Between(points []promql.FPoint, after, until int64) []promql.FPoint {
	points = points[sort.Search(len(points), func(i int) bool { return points[i].T > after }):]
	return points[:sort.Search(len(points), func(i int) bool { return points[i].T > until })]
}

func (s *Store) intern(set labels.Labels) *promql.Series {
	key := string(set.Bytes(nil))
	if series, ok := s.byLabels[key]; ok {
		return series
	}
	if s.byLabels == nil {
		s.byLabels, s.byName = map[string]*promql.Series{}, map[string]*seriesList{}
	}
	series, name := &promql.Series{Metric: set}, set.Get(model.MetricNameLabel)
	if s.byName[name] == nil {
		s.byName[name] = &seriesList{}
	}
	s.byLabels[key] = series
	s.byName[name].add(series)
	s.all.add(series)
	return series
}
