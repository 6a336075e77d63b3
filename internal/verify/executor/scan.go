package executor

import (
	"slices"
	"sort"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	stale "github.com/prometheus/prometheus/model/value"
	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/promql"
)

// samples stands for the series of the store that the matchers select.
type samples struct {
	matchers []*labels.Matcher
	keep     time.Duration
}

func (s *samples) and(more promql.Selector) []*labels.Matcher { return slices.Concat(s.matchers, more) }

func (f *frame) scan(op *promql.Scan, run *runState, in *samples) (parser.Value, error) {
	after, until := f.bounds(op.Window)
	// No keep can hold a fixed time for ever, so the plan does not try.
	if !f.isFixed(op.Window) {
		if err := f.checkKept(after, in.keep); err != nil {
			return nil, err
		}
	}
	if run.series == nil {
		series, err := f.raw.selectSeries(in.and(op.Selector))
		if err != nil {
			return nil, err
		}
		for i := range series {
			series[i].labels = project(series[i].labels, op.Labels)
		}
		if run.series = series; op.FanOut != nil {
			run.series = throughTree(op.FanOut.Root, series)
		}
	}
	var cursors [][2]cursor
	if f.inSubquery || f.Start != f.End {
		o := run.overlap.of(f.Point)
		if o.cursors == nil {
			o.cursors = make([][2]cursor, len(run.series))
		}
		cursors = o.cursors
	}
	if op.Window.Range == 0 {
		return f.lastSamples(run.series, cursors, after, until), nil
	}
	return f.rangeSamples(run.series, cursors, op.Ends, after, until), nil
}

// rangeSamples reads through cursors, if there are any. They decode whole chunks,
// which pays only if more points follow.
func (f *frame) rangeSamples(series []rawSeries, cursors [][2]cursor, ends time.Duration, after, until int64) prom.Matrix {
	from, to := until, until
	if ends > 0 {
		from, to = wholeWindows(after, until, ends.Milliseconds())
	}
	rows := make(prom.Matrix, 0, len(series))
	for i, s := range series {
		var points []prom.FPoint
		if cursors != nil {
			points = cursors[i][0].values(&f.raw, s.chunks, after, from)
			if to < until {
				points = append(points, cursors[i][1].values(&f.raw, s.chunks, to, until)...)
			}
		} else {
			f.scratch = f.raw.decode(f.scratch[:0], s.chunks, after, from)
			f.scratch = f.raw.decode(f.scratch, s.chunks, to, until)
			points = slices.Clone(slices.DeleteFunc(f.scratch, isStale))
		}
		histograms := histogramsIn(s.histograms, after, until)
		if len(points)+len(histograms) > 0 {
			rows = append(rows, prom.Series{Metric: s.labels, Floats: points, Histograms: histograms})
		}
	}
	return rows
}

func (f *frame) lastSamples(series []rawSeries, cursors [][2]cursor, after, until int64) prom.Vector {
	rows := make(prom.Vector, 0, len(series))
	for i, s := range series {
		var points []prom.FPoint
		if cursors != nil {
			points = cursors[i][0].read(&f.raw, s.chunks, after, until)
		} else {
			begun := sort.Search(len(s.chunks), func(i int) bool { return s.chunks[i].first > until })
			f.scratch = f.raw.decode(f.scratch[:0], s.chunks[max(begun-1, 0):begun], after, until)
			points = f.scratch
		}
		last := prom.FPoint{T: after}
		if len(points) > 0 {
			last = points[len(points)-1]
		}
		if later := histogramsIn(s.histograms, last.T, until); len(later) > 0 {
			rows = append(rows, prom.Sample{Metric: s.labels, T: f.At, H: later[len(later)-1].H})
		} else if last.T > after && !isStale(last) {
			rows = append(rows, prom.Sample{Metric: s.labels, T: f.At, F: last.F})
		}
	}
	return rows
}

func histogramsIn(points []prom.HPoint, after, until int64) []prom.HPoint {
	points = points[sort.Search(len(points), func(i int) bool { return points[i].T > after }):]
	return points[:sort.Search(len(points), func(i int) bool { return points[i].T > until })]
}

func isStale(p prom.FPoint) bool { return stale.IsStaleNaN(p.F) }

func (f *frame) slice(w promql.Window, in prom.Matrix) prom.Matrix {
	after, until := f.bounds(w)
	return between(in, after, until)
}

// between cuts series to the times later than after, up to and including until.
func between(in prom.Matrix, after, until int64) prom.Matrix {
	rows := make(prom.Matrix, 0, len(in))
	for _, s := range in {
		s.Floats, s.Histograms = memstore.Between(s.Floats, after, until), histogramsIn(s.Histograms, after, until)
		if len(s.Floats)+len(s.Histograms) > 0 {
			rows = append(rows, s)
		}
	}
	return rows
}
