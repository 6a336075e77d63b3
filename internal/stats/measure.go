package stats

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/input/workloadfile"
	"github.com/planselect/planselect/promql"
)

// lookback is how long a series counts as present after its last sample.
const lookback = 5 * time.Minute

// measure returns no series for a metric that the server does not have. With an
// error, it returns what it had measured.
func (s *survey) measure(ctx context.Context, name string, needed *need) (promql.Metric, error) {
	all := selector(name, nil)
	series, now, err := s.count(ctx, "count("+all+")")
	m := promql.Metric{Series: series, Labels: map[string]int{}}
	if err != nil || series == 0 {
		return m, err
	}
	if needed.allLabels {
		names, warnings, _, err := s.api.LabelNames(ctx, []string{all}, now.Add(-lookback), now)
		if err := s.check(warnings, err); err != nil {
			return m, err
		}
		for _, label := range names {
			needed.use(string(label))
		}
	}
	for _, label := range slices.Sorted(maps.Keys(needed.labels)) {
		// Series without the label make one group, as they do in a query.
		values, _, err := s.count(ctx, fmt.Sprintf("count(count by (%s) (%s))", labelName(label), all))
		if err != nil {
			return m, err
		}
		if values > 0 {
			m.Labels[label] = values
		}
	}
	return m, s.sample(ctx, name, &m)
}

// query leaves the time to the server, whose clock may differ from ours.
func query[T model.Value](ctx context.Context, s *survey, expr string) (T, error) {
	value, warnings, _, err := s.api.Query(ctx, expr, time.Time{})
	result, ok := value.(T)
	if err = s.check(warnings, err); err == nil && !ok {
		err = errNotTheAPI
	}
	return result, err
}

// count returns the value of a query that counts, or 0, and the server's time.
func (s *survey) count(ctx context.Context, expr string) (int, time.Time, error) {
	vector, err := query[model.Vector](ctx, s, expr)
	if err != nil || len(vector) == 0 || vector[0] == nil {
		return 0, time.Time{}, err
	}
	if n := float64(vector[0].Value); n >= 0 && n <= workloadfile.MaxCount {
		return int(n), vector[0].Timestamp.Time(), nil
	}
	return 0, time.Time{}, fmt.Errorf("the server gives %v as a count", vector[0].Value)
}

// sample reads the raw samples of the metric's densest series. To divide a count
// by its window would go wrong for a series that is new or has gaps.
func (s *survey) sample(ctx context.Context, name string, m *promql.Metric) error {
	densest, err := query[model.Vector](ctx, s, fmt.Sprintf("topk(1, count_over_time(%s[%s]))", selector(name, nil), model.Duration(lookback)))
	if err != nil || len(densest) == 0 || densest[0] == nil {
		return err
	}
	streams, err := query[model.Matrix](ctx, s, fmt.Sprintf("%s[%s]", selector(name, densest[0].Metric), model.Duration(3*lookback)))
	var longest []model.Time
	for _, stream := range streams {
		if stream == nil {
			continue
		}
		m.NativeHistograms = m.NativeHistograms || len(stream.Histograms) > 0
		if times := timestamps(stream); len(times) > len(longest) {
			longest = times
		}
	}
	if m.SampleInterval = usualGap(longest); m.SampleInterval == 0 && err == nil {
		s.warn("%q has too few samples to tell their interval", name)
	}
	return err
}

func timestamps(stream *model.SampleStream) []model.Time {
	var times []model.Time
	for _, sample := range stream.Values {
		times = append(times, sample.Timestamp)
	}
	for _, sample := range stream.Histograms {
		times = append(times, sample.Timestamp)
	}
	slices.Sort(times)
	return times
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
	median := min(max(gaps[(len(gaps)-1)/2], 0), 3*lookback)
	for _, unit := range []time.Duration{5 * time.Second, time.Second, 50 * time.Millisecond} {
		if rounded := median.Round(unit); (rounded - median).Abs() <= median/25 {
			return rounded
		}
	}
	return median
}

// selector quotes the metric's name, which can be a keyword or any text.
func selector(metric string, labels model.Metric) string {
	matchers := []string{model.MetricNameLabel + "=" + strconv.Quote(metric)}
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if name != model.MetricNameLabel {
			matchers = append(matchers, labelName(string(name))+"="+strconv.Quote(string(labels[name])))
		}
	}
	return "{" + strings.Join(matchers, ",") + "}"
}

// labelName quotes only where it must, as Prometheus 2 knows no quoted names.
func labelName(name string) string {
	if model.LegacyValidation.IsValidLabelName(name) {
		return name
	}
	return strconv.Quote(name)
}
