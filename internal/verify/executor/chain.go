package executor

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/internal/verify/summary"
	"github.com/planselect/planselect/promql"
)

// chain holds a state for each series and closed window that has samples.
type chain struct {
	width     int64
	keep      time.Duration
	newValues func() summary.Values
	// series is in order of labels.
	series []*chainSeries
	// closed is the end of the last closed window.
	closed int64
}

type chainSeries struct {
	labels labels.Labels
	// coming, and then chunks, hold the samples that no closed window has taken.
	coming  []prom.FPoint
	chunks  []chunk
	windows []window
}

type window struct {
	end    int64
	values summary.Values
}

// tumble brings a chain up to the time of the request. Each sample is taken
// once, as if on arrival, and none from the future.
func (f *frame) tumble(ctx context.Context, op *promql.Tumble, keep time.Duration, run *runState, in *samples) (*chain, error) {
	if run.chain == nil {
		newValues, err := summary.NewValues(op.Family, op.Size, f.coin)
		if err != nil {
			return nil, err
		}
		series, err := f.raw.selectSeries(in.and(op.Selector))
		if err != nil {
			return nil, err
		}
		run.chain = &chain{width: op.Width.Milliseconds(), keep: keep, newValues: newValues, closed: math.MinInt64}
		for _, s := range series {
			run.chain.series = append(run.chain.series, &chainSeries{labels: s.labels, chunks: s.chunks})
		}
	}
	c := run.chain
	if closed := floorDiv(f.End, c.width) * c.width; closed > c.closed {
		forgotten := floorDiv(f.End-keep.Milliseconds(), c.width) * c.width
		for _, s := range c.series {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			f.receive(s, forgotten, closed)
			c.advance(s, forgotten, closed)
		}
		c.closed = closed
	}
	return c, nil
}

// receive decodes the chunks that have begun by the time closed.
func (f *frame) receive(s *chainSeries, forgotten, closed int64) {
	for ; len(s.chunks) > 0 && s.chunks[0].first <= closed; s.chunks = s.chunks[1:] {
		f.scratch = f.raw.decode(f.scratch[:0], s.chunks[:1], forgotten, math.MaxInt64)
		s.coming = append(s.coming, slices.DeleteFunc(f.scratch, isStale)...)
	}
}

func (c *chain) advance(s *chainSeries, forgotten, closed int64) {
	for len(s.windows) > 0 && s.windows[0].end <= forgotten {
		s.windows = s.windows[1:]
	}
	for len(s.coming) > 0 && s.coming[0].T <= closed {
		end, n := (floorDiv(s.coming[0].T-1, c.width)+1)*c.width, 1
		for n < len(s.coming) && s.coming[n].T <= end {
			n++
		}
		if end > forgotten {
			values := c.newValues()
			values.Add(s.coming[:n])
			s.windows = append(s.windows, window{end, values})
		}
		s.coming = s.coming[n:]
	}
}

// checkHolds reports a range that the chain's windows do not make up.
func (f *frame) checkHolds(c *chain, after, until int64) error {
	switch {
	case after == until:
		return nil
	case after%c.width != 0 || until%c.width != 0:
		return fmt.Errorf("windows of %dms do not make up the range from %d to %d", c.width, after, until)
	case until > c.closed:
		return fmt.Errorf("it reads windows that close %dms after the request", until-f.End)
	}
	return f.checkKept(after, c.keep)
}

// pick returns the series of a chain that a run reads.
func (run *runState) pick(c *chain, matchers promql.Selector) []*chainSeries {
	picked, known := run.picked[c]
	if known {
		return picked
	}
	for _, s := range c.series {
		if memstore.Matches(s.labels, matchers) {
			picked = append(picked, s)
		}
	}
	if run.picked == nil {
		run.picked = map[*chain][]*chainSeries{}
	}
	run.picked[c] = picked
	return picked
}

// assembly builds one series' state from parts that come oldest first.
type assembly struct {
	newValues func() summary.Values
	// values is nil until a part has samples.
	values summary.Values
}

func (a *assembly) state() summary.Values {
	if a.values == nil {
		a.values = a.newValues()
	}
	return a.values
}

func (a *assembly) merge(windows []window, after, until int64) {
	for _, w := range windows[sort.Search(len(windows), func(i int) bool { return windows[i].end > after }):] {
		if w.end > until {
			return
		}
		a.state().Merge(w.values)
	}
}

func (f *frame) merge(op *promql.Merge, run *runState, c *chain) ([]state, error) {
	after, until := f.bounds(op.Window)
	if err := f.checkHolds(c, after, until); err != nil {
		return nil, err
	}
	picked := run.pick(c, op.Matchers)
	states := make([]state, 0, len(picked))
	for _, s := range picked {
		a := assembly{newValues: c.newValues}
		if a.merge(s.windows, after, until); a.values != nil {
			states = append(states, state{labels: s.labels, values: a.values})
		}
	}
	return states, nil
}
