package executor

import (
	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/schema"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/promql"
)

// relabeller remembers, by position, what a run made of each row's labels.
// Rows mostly come in the same order each time, so this stands in for the
// series index of a real engine.
type relabeller []relabelling

type relabelling struct {
	from, to   labels.Labels
	seen, kept bool
}

// apply returns change(from) for row i. Rows must come in order from 0, and a
// relabeller must always get the same change.
func (r *relabeller) apply(i int, from labels.Labels, change func(labels.Labels) (labels.Labels, bool)) (labels.Labels, bool) {
	if i == len(*r) {
		*r = append(*r, relabelling{})
	}
	row := &(*r)[i]
	if !row.seen || !labels.Equal(row.from, from) {
		row.from, row.seen = from, true
		row.to, row.kept = change(from)
	}
	return row.to, row.kept
}

// where keeps the rows that the matchers match.
func (run *runState) where(in *value, matchers promql.Selector) *value {
	if len(matchers) == 0 {
		return in
	}
	return new(run.filter(in, matchers, promql.Grouping{Without: true}))
}

// filter keeps and projects the rows of a vector, a range vector or states.
func (run *runState) filter(in *value, matchers promql.Selector, keep promql.Grouping) value {
	change := func(set labels.Labels) (labels.Labels, bool) {
		if !memstore.Matches(set, matchers) {
			return set, false
		}
		return project(set, keep), true
	}
	switch rows := in.result.(type) {
	case prom.Vector:
		return value{result: filterRows(&run.relabelled, rows, change, func(s *prom.Sample) *labels.Labels { return &s.Metric })}
	case prom.Matrix:
		return value{result: filterRows(&run.relabelled, rows, change, func(s *prom.Series) *labels.Labels { return &s.Metric })}
	default:
		return value{states: filterRows(&run.relabelled, in.states, change, func(s *state) *labels.Labels { return &s.labels })}
	}
}

func filterRows[Rows ~[]Row, Row any](r *relabeller, rows Rows, change func(labels.Labels) (labels.Labels, bool), labelsOf func(*Row) *labels.Labels) Rows {
	kept := make(Rows, 0, len(*r))
	for i := range rows {
		if set, ok := r.apply(i, *labelsOf(&rows[i]), change); ok {
			kept = append(kept, rows[i])
			*labelsOf(&kept[len(kept)-1]) = set
		}
	}
	return kept
}

// project really drops the other labels, so that a plan which needs one fails.
func project(set labels.Labels, keep promql.Grouping) labels.Labels {
	if keep.Without && len(keep.Labels) == 0 {
		return set
	}
	b := labels.NewBuilder(groupOf(set, keep))
	schema.NewMetadataFromLabels(set).SetToLabels(b)
	return b.Labels()
}

// groupOf returns the labels that an aggregation gives a row's group.
func groupOf(set labels.Labels, g promql.Grouping) labels.Labels {
	if g.Without {
		set = set.DropReserved(schema.IsMetadataLabel)
	}
	return set.MatchLabels(!g.Without, g.Labels...)
}
