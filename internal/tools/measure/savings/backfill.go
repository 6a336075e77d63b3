package savings

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// shortHistory is what a rule with long windows gets: enough for a panel of 6h.
// To evaluate it over all of the history would take minutes.
const shortHistory = 7 * time.Hour

// backfill stores what the recording rules would have written had they always
// run. A rule waits for those that it reads. A name keeps its first history,
// since what a query costs does not depend on the values.
func (s *server) backfill(ctx context.Context, queries []query) error {
	waiting := slices.DeleteFunc(slices.Clone(queries), func(q query) bool { return q.Record == "" || s.recorded[q.Record] })
	for len(waiting) > 0 {
		var later []query
		var streams []model.SampleStream
		for _, q := range waiting {
			if slices.ContainsFunc(waiting, func(other query) bool { return slices.Contains(q.reads, other.Record) }) {
				later = append(later, q)
				continue
			}
			written, err := s.evaluate(ctx, q)
			if err != nil {
				return err
			}
			streams = append(streams, written...)
			s.recorded[q.Record] = true
		}
		if len(later) == len(waiting) {
			return fmt.Errorf("the rule %s is in a cycle", later[0].Record)
		}
		if err := s.fill(ctx, func(w io.Writer, from, until time.Time) { writeStreams(w, streams, from, until) }); err != nil {
			return err
		}
		waiting = later
	}
	return nil
}

func (s *server) evaluate(ctx context.Context, rule query) ([]model.SampleStream, error) {
	back := history
	if rule.longestRange > 10*time.Minute {
		back = shortHistory
	}
	every := rule.Schedule.Interval
	result, err := s.ranged(ctx, rule.Expr, s.now.Add(-back).Truncate(every), s.now.Add(ahead), every)
	for _, stream := range result.Result {
		stream.Metric[model.MetricNameLabel] = model.LabelValue(rule.Record)
		for name, value := range rule.Labels {
			stream.Metric[model.LabelName(name)] = model.LabelValue(value)
		}
	}
	return result.Result, err
}

func writeStreams(w io.Writer, streams []model.SampleStream, from, until time.Time) {
	for _, stream := range streams {
		name := strings.ReplaceAll(stream.Metric.String(), `", `, `",`)
		for _, point := range stream.Values {
			if at := point.Timestamp.Time(); !at.Before(from) && at.Before(until) {
				fmt.Fprintf(w, "%s %v %d\n", name, point.Value, at.Unix())
			}
		}
	}
}
