package executor

import (
	"errors"

	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/promql"
)

// ends is one series' data for the two ends of a stitched range: narrow
// windows or raw points.
type ends struct {
	labels  labels.Labels
	windows []window
	points  []prom.FPoint
}

// level is one series' windows of one width.
type level struct {
	width   int64
	windows []window
}

// cover adds a range: the windows of the first level that lie wholly within it,
// and what they leave on either side from the narrower levels and the ends.
func (a *assembly) cover(levels []level, e *ends, after, until int64) {
	if after == until {
		return
	}
	if len(levels) == 0 {
		a.merge(e.windows, after, until)
		if points := memstore.Between(e.points, after, until); len(points) > 0 {
			a.state().Add(points)
		}
		return
	}
	from, to := wholeWindows(after, until, levels[0].width)
	a.cover(levels[1:], e, after, from)
	a.merge(levels[0].windows, from, to)
	a.cover(levels[1:], e, to, until)
}

// stitch takes the ends and then the chains, widest first.
func (f *frame) stitch(op *promql.Stitch, run *runState, in []*value) ([]state, error) {
	after, until := f.bounds(op.Window)
	outer, err := f.endsOf(in[0], op.Matchers, after, until)
	if err != nil {
		return nil, err
	}
	// Every list is in order of labels. The chains have all the series that are picked.
	picked, levels := make([][]*chainSeries, len(in)-1), make([]level, len(in)-1)
	for i, v := range in[1:] {
		from, to := wholeWindows(after, until, v.chain.width)
		if err := f.checkHolds(v.chain, from, to); err != nil {
			return nil, err
		}
		picked[i], levels[i].width = run.pick(v.chain, op.Matchers), v.chain.width
	}
	states := make([]state, 0, len(picked[0]))
	for row, s := range picked[0] {
		var e ends
		if len(outer) > 0 && labels.Equal(outer[0].labels, s.labels) {
			e, outer = outer[0], outer[1:]
		}
		for i := range levels {
			if len(picked[i]) != len(picked[0]) {
				return nil, errLevelsDiffer
			}
			levels[i].windows = picked[i][row].windows
		}
		a := assembly{newValues: in[1].chain.newValues}
		a.cover(levels, &e, after, until)
		if a.values != nil {
			states = append(states, state{labels: s.labels, values: a.values})
		}
	}
	if len(outer) > 0 {
		return nil, errLevelsDiffer
	}
	return states, nil
}

var errLevelsDiffer = errors.New("its levels are not of the same series")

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
