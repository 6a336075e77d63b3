package stats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/common/model"
)

const (
	// Sampling is examined over a metric's longest window, within these bounds.
	leastExamined = 15 * time.Minute
	mostExamined  = 2 * time.Hour
	// suspects is how many series are read for each sign of sparse sampling.
	suspects = 3
	// enoughSamples give a median gap that one missed scrape does not move.
	enoughSamples = 4
)

// examineSampling reads the raw samples of a few telling series. To divide a
// count by its window would go wrong for a series that is new, gone or has gaps.
func (m *measurement) examineSampling(ctx context.Context) error {
	window := max(min(max(m.longestReach(), leastExamined), mostExamined), m.presence)
	counts := samplesIn(m.all(), window)
	densest, err := m.vector(ctx, "topk(1, "+counts+")")
	if err != nil || len(densest) == 0 {
		return err
	}
	if m.SampleInterval, err = m.intervalOf(ctx, densest[0].Metric, window); err != nil {
		return err
	}
	if m.SampleInterval == 0 {
		m.warn("%q has too few samples to tell their interval", m.name)
	} else if err := m.findSparsest(ctx, window, float64(densest[0].Value)); err != nil {
		return err
	}
	return m.findHistograms(ctx)
}

// findSparsest suspects the series with the fewest samples and, since those may
// only be short-lived, the series with the longest mean gap in their life.
func (m *measurement) findSparsest(ctx context.Context, window time.Duration, mostSamples float64) error {
	counts := samplesIn(m.all(), window)
	fewest, err := m.vector(ctx, fmt.Sprintf("bottomk(%d, %s < %v)", suspects, counts, 0.9*mostSamples))
	if err != nil {
		return err
	}
	var slowest []model.Sample
	if len(fewest) == suspects {
		times := fmt.Sprintf("timestamp(%s)[%v:1m]", m.all(), model.Duration(window))
		meanGaps := fmt.Sprintf("(max_over_time(%s) - min_over_time(%[1]s)) / (%s - 1 > 1)", times, counts)
		if slowest, err = m.vector(ctx, fmt.Sprintf("topk(%d, %s)", suspects, meanGaps)); err != nil {
			return err
		}
	}
	densest, sparsest := m.SampleInterval, m.SampleInterval
	for _, suspect := range slices.Concat(fewest, slowest) {
		interval, err := m.intervalOf(ctx, suspect.Metric, window)
		if err != nil {
			return err
		}
		if interval > 0 {
			densest, sparsest = min(densest, interval), max(sparsest, interval)
		}
	}
	// Series with an outage can fill the list and hide a slow one, whose mean gap
	// is then at most the least on the list.
	if len(slowest) == suspects {
		least := min(slowest[0].Value, slowest[1].Value, slowest[2].Value)
		if bound := time.Duration(min(float64(least), window.Seconds())) * time.Second; bound > 2*sparsest {
			sparsest = bound
		}
	}
	m.SampleInterval, m.SparsestInterval = densest, sparsest
	return nil
}

// intervalOf returns the usual gap between the samples of one series, or 0.
func (m *measurement) intervalOf(ctx context.Context, series model.Metric, window time.Duration) (time.Duration, error) {
	times, err := m.timesOf(ctx, series, window)
	if err == nil && len(times) < enoughSamples {
		times, err = m.timesOf(ctx, series, max(enoughSamples*absentAfter, window))
	}
	return usualGap(times), err
}

// timesOf returns when a series was sampled.
func (m *measurement) timesOf(ctx context.Context, series model.Metric, window time.Duration) ([]model.Time, error) {
	streams, err := m.matrix(ctx, fmt.Sprintf("%s[%v]", selector(m.nameMatchers, equalities(series)), model.Duration(window)))
	if err != nil || len(streams) == 0 {
		return nil, err
	}
	// The selector also matches series with more labels.
	stream := slices.MinFunc(streams, func(a, b model.SampleStream) int { return len(a.Metric) - len(b.Metric) })
	var times []model.Time
	for _, sample := range stream.Values {
		times = append(times, sample.Timestamp)
	}
	for _, sample := range stream.Histograms {
		times = append(times, sample.Timestamp)
		m.noteHistogram(sample.Histogram)
	}
	slices.Sort(times)
	return times, nil
}

// findHistograms reads the histogram with the most observations, if there is
// one. A metric can have floats in some series and histograms in others.
func (m *measurement) findHistograms(ctx context.Context) error {
	fullest, err := m.vector(ctx, "topk(1, histogram_count("+m.all()+"))")
	if errors.Is(err, errRefused) {
		return nil // A server without the function has no native histograms.
	}
	if err != nil || len(fullest) == 0 {
		return err
	}
	_, err = m.timesOf(ctx, fullest[0].Metric, lookback)
	return err
}

func (m *measurement) noteHistogram(h *model.SampleHistogram) {
	m.NativeHistograms = true
	if h != nil {
		m.Buckets = max(m.Buckets, len(h.Buckets))
	}
}

// usualGap returns the median time between samples, or 0. It rounds jitter away,
// so that a committed file does not change from run to run.
func usualGap(times []model.Time) time.Duration {
	var gaps []time.Duration
	for i := 1; i < len(times); i++ {
		gaps = append(gaps, times[i].Sub(times[i-1]))
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	median := min(max(gaps[(len(gaps)-1)/2], 0), maxWindow)
	for _, unit := range []time.Duration{time.Minute, 5 * time.Second, time.Second, 50 * time.Millisecond} {
		if rounded := median.Round(unit); (rounded - median).Abs() <= median/25 {
			return rounded
		}
	}
	return median
}
