package executor

import (
	"errors"

	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/promql"
)

// ends is one series' data for the two ends of a two-level window: narrow
// windows or raw points.
type ends struct {
	labels  labels.Labels
	windows []window
	points  []prom.FPoint
}

func (a *assembly) addEnd(e *ends, after, until int64) {
	a.merge(e.windows, after, until)
	if points := memstore.Between(e.points, after, until); len(points) > 0 {
		a.state().Add(points)
	}
}

func (f *frame) stitch(op *promql.Stitch, run *runState, wide *chain, rest *value) ([]state, error) {
	after, until := f.bounds(op.Window)
	from, to := wholeWindows(after, until, wide.width)
	outer, err := f.endsOf(rest, op.Matchers, after, until)
	if err := errors.Join(err, f.checkHolds(wide, from, to)); err != nil {
		return nil, err
	}
	middle := run.pick(wide, op.Matchers)
	states := make([]state, 0, len(middle))
	// Both lists are in order of labels, and either may lack a series.
	for len(middle)+len(outer) > 0 {
		var m chainSeries
		var e ends
		order := len(outer) - len(middle)
		if len(middle) > 0 && len(outer) > 0 {
			order = labels.Compare(middle[0].labels, outer[0].labels)
		}
		if order >= 0 {
			e, m.labels, outer = outer[0], outer[0].labels, outer[1:]
		}
		if order <= 0 {
			m, middle = *middle[0], middle[1:]
		}
		a := assembly{newValues: wide.newValues}
		a.addEnd(&e, after, from)
		a.merge(m.windows, from, to)
		a.addEnd(&e, to, until)
		if a.values != nil {
			states = append(states, state{labels: m.labels, values: a.values})
		}
	}
	return states, nil
}

func (f *frame) endsOf(in *value, matchers promql.Selector, after, until int64) ([]ends, error) {
	if in.chain == nil {
		rows := in.result.(prom.Matrix)
		outer := make([]ends, len(rows))
		for i, s := range rows {
			outer[i] = ends{labels: s.Metric, points: s.Floats}
		}
		return outer, nil
	}
	outer := make([]ends, 0, len(in.chain.series))
	for _, s := range in.chain.series {
		if memstore.Matches(s.labels, matchers) {
			outer = append(outer, ends{labels: s.labels, windows: s.windows})
		}
	}
	return outer, f.checkHolds(in.chain, after, until)
}
