package executor

import (
	"slices"
	"sort"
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
	if op.Window.Range == 0 {
		return f.lastSamples(run.series, after, until), nil
	}
	from, to := until, until
	if op.Ends > 0 {
		from, to = wholeWindows(after, until, op.Ends.Milliseconds())
	}
	rows := make(prom.Matrix, 0, len(run.series))
	for _, s := range run.series {
		f.scratch = f.raw.decode(f.scratch[:0], s.chunks, after, from)
		f.scratch = f.raw.decode(f.scratch, s.chunks, to, until)
		if points := slices.DeleteFunc(f.scratch, isStale); len(points) > 0 {
			rows = append(rows, prom.Series{Metric: s.labels, Floats: slices.Clone(points)})
		}
	}
	return rows, nil
}

func (f *frame) lastSamples(series []rawSeries, after, until int64) prom.Vector {
	rows := make(prom.Vector, 0, len(series))
	for _, s := range series {
		begun := sort.Search(len(s.chunks), func(i int) bool { return s.chunks[i].first > until })
		f.scratch = f.raw.decode(f.scratch[:0], s.chunks[max(begun-1, 0):begun], after, until)
		if n := len(f.scratch); n > 0 && !isStale(f.scratch[n-1]) {
			rows = append(rows, prom.Sample{Metric: s.labels, T: f.At, F: f.scratch[n-1].F})
		}
	}
	return rows
}

func isStale(p prom.FPoint) bool { return stale.IsStaleNaN(p.F) }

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
