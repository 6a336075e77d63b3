package executor

import (
	"errors"
	"slices"

	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/schema"

	"github.com/planselect/planselect/internal/verify/summary"
	"github.com/planselect/planselect/promql"
)

// state summarizes one series or one group. One of the summaries is set.
type state struct {
	labels   labels.Labels
	values   summary.Values
	distinct summary.Distinct
	heavy    *summary.CountMin
}

func (f *frame) summarize(op *promql.Summarize, in prom.Matrix) ([]state, error) {
	newValues, err := summary.NewValues(op.Family, op.Size, f.coin)
	if err != nil {
		return nil, err
	}
	states := make([]state, len(in))
	for i, s := range in {
		states[i] = state{labels: s.Metric, values: newValues()}
		states[i].values.Add(s.Floats)
	}
	return states, nil
}

// collect gives the groups in the order of their first rows, as the engine does.
func (f *frame) collect(op *promql.Collect, run *runState, in prom.Vector) ([]state, error) {
	var (
		states   []state
		position = map[string]int{}
		keys     = slices.Sorted(slices.Values(op.Keys))
		point    = make([]prom.FPoint, 1)
		buffer   []byte
	)
	grouped := func(set labels.Labels) (labels.Labels, bool) { return groupOf(set, op.Grouping), true }
	for row, s := range in {
		group, _ := run.relabelled.apply(row, s.Metric, grouped)
		buffer = group.Bytes(buffer)
		i, ok := position[string(buffer)]
		if !ok {
			empty, err := f.newState(op, group)
			if err != nil {
				return nil, err
			}
			i, position[string(buffer)], states = len(states), len(states), append(states, empty)
		}
		switch into := &states[i]; {
		case into.distinct != nil:
			buffer = s.Metric.BytesWithLabels(buffer, keys...)
			into.distinct.Insert(buffer)
		case into.heavy != nil && op.Count:
			into.heavy.Add(s.Metric.MatchLabels(true, keys...), 1)
		case into.heavy != nil:
			into.heavy.Add(s.Metric.MatchLabels(true, keys...), s.F)
		default:
			point[0].F = s.F
			into.values.Add(point)
		}
	}
	return states, nil
}

func (f *frame) newState(op *promql.Collect, group labels.Labels) (s state, err error) {
	s.labels = group
	switch op.Family {
	case promql.HashSet, promql.HyperLogLog:
		s.distinct, err = summary.NewDistinct(op.Family, op.Size, f.coin.Uint64())
	case promql.CountMin:
		s.heavy, err = summary.NewCountMin(op.Size, f.coin.Uint64())
	default:
		var newValues func() summary.Values
		if newValues, err = summary.NewValues(op.Family, op.Size, f.coin); err == nil {
			s.values = newValues()
		}
	}
	return s, err
}

var errCollision = errors.New("two series have the same labels once __name__ is dropped")

func (f *frame) finalize(op *promql.Finalize, run *runState, in []state) (prom.Vector, error) {
	_, end := f.bounds(op.Window)
	// A group has the labels that its aggregation gave it. Any other state is a series'.
	dropsName := op.Window.Range > 0 && op.Family != promql.Last
	nameless := func(set labels.Labels) (labels.Labels, bool) { return set.DropReserved(schema.IsMetadataLabel), true }
	rows := make(prom.Vector, 0, len(in))
	for i, s := range in {
		if dropsName {
			s.labels, _ = run.relabelled.apply(i, s.labels, nameless)
		}
		switch {
		case s.distinct != nil:
			rows = append(rows, prom.Sample{Metric: s.labels, T: f.At, F: float64(s.distinct.Estimate())})
		case s.heavy != nil:
			for _, item := range s.heavy.Top(int(min(op.Parameter, float64(op.Size.Heap)))) {
				item.T = f.At
				rows = append(rows, item)
			}
		default:
			if v, ok := s.values.Result(op, end); ok {
				rows = append(rows, prom.Sample{Metric: s.labels, T: f.At, F: v})
			}
		}
	}
	if dropsName && severalMetrics(in) && rows.ContainsSameLabelset() {
		return nil, errCollision
	}
	return rows, nil
}

// severalMetrics reports whether the states differ in name, type or unit.
func severalMetrics(states []state) bool {
	if len(states) == 0 {
		return false
	}
	first := schema.NewMetadataFromLabels(states[0].labels)
	return slices.ContainsFunc(states, func(s state) bool { return schema.NewMetadataFromLabels(s.labels) != first })
}
