package executor

import (
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	stale "github.com/prometheus/prometheus/model/value"
	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/memstore"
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
	if op.Window.Anchor != promql.AtTimestamp {
		if err := f.checkKept(after, in.keep); err != nil {
			return nil, err
		}
	}
	if run.series == nil {
		run.series = append([]prom.Series{}, f.store.Select(in.and(op.Selector)...)...)
		for i := range run.series {
			run.series[i].Metric = project(run.series[i].Metric, op.Labels)
		}
	}
	if op.Window.Range == 0 {
		return fanOut(op.FanOut, run.series, func(block []prom.Series) prom.Vector { return lastSamples(block, after, until, f.At) })
	}
	from, to := until, until
	if op.Ends > 0 {
		from, to = wholeWindows(after, until, op.Ends.Milliseconds())
	}
	return fanOut(op.FanOut, run.series, func(block []prom.Series) prom.Matrix {
		rows := make(prom.Matrix, 0, len(block))
		for _, s := range block {
			points := memstore.Between(s.Floats, after, from)
			if to < until {
				points = slices.Concat(points, memstore.Between(s.Floats, to, until))
			}
			if s.Floats = withoutStale(points); len(s.Floats) > 0 {
				rows = append(rows, s)
			}
		}
		return rows
	})
}

func lastSamples(series []prom.Series, after, until, at int64) prom.Vector {
	rows := make(prom.Vector, 0, len(series))
	for _, s := range series {
		if points := memstore.Between(s.Floats, after, until); len(points) > 0 && !isStale(points[len(points)-1]) {
			rows = append(rows, prom.Sample{Metric: s.Metric, T: at, F: points[len(points)-1].F})
		}
	}
	return rows
}

func isStale(p prom.FPoint) bool { return stale.IsStaleNaN(p.F) }

// withoutStale copies the points only if one is a stale marker.
func withoutStale(points []prom.FPoint) []prom.FPoint {
	for _, p := range points {
		if isStale(p) {
			return slices.DeleteFunc(slices.Clone(points), isStale)
		}
	}
	return points
}

func (f *frame) slice(w promql.Window, in prom.Matrix) prom.Matrix {
	after, until := f.bounds(w)
	rows := make(prom.Matrix, 0, len(in))
	for _, s := range in {
		if s.Floats = memstore.Between(s.Floats, after, until); len(s.Floats) > 0 {
			rows = append(rows, s)
		}
	}
	return rows
}
