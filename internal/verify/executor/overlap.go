package executor

import (
	"slices"

	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/internal/verify/memstore"
)

// overlap is what a run carries from one point of a request to the next, so that
// it decodes a sample, or computes a subquery's step, once in the request.
type overlap struct {
	start, end int64
	// cursors has two for each series of a scan, as a scan of the ends reads twice.
	cursors [][2]cursor
	steps   stepSeries
}

// of returns the overlap of a request, which starts empty.
func (o *overlap) of(p Point) *overlap {
	if o.start != p.Start || o.end != p.End {
		*o = overlap{start: p.Start, end: p.End}
	}
	return o
}

// cursor reads one series through windows that move forward.
type cursor struct {
	// points holds the decoded samples that are later than after.
	after  int64
	points []prom.FPoint
	// chunks holds the rest. It is nil before the first read.
	chunks []chunk
	// stale is set once a stale marker has been decoded.
	stale bool
}

// read returns the samples later than after, up to and including until.
func (c *cursor) read(raw *rawData, all []chunk, after, until int64) []prom.FPoint {
	if c.chunks == nil || after < c.after {
		*c = cursor{chunks: all}
	}
	c.after, c.chunks = after, laterThan(c.chunks, after)
	for len(c.points) > 0 && c.points[0].T <= after {
		c.points = c.points[1:]
	}
	for after < until && len(c.chunks) > 0 && c.chunks[0].first <= until {
		known := len(c.points)
		c.points = raw.decode(c.points, c.chunks[:1], after, c.chunks[0].last)
		c.stale = c.stale || slices.ContainsFunc(c.points[known:], isStale)
		c.chunks = c.chunks[1:]
	}
	return slices.Clip(memstore.Between(c.points, after, until))
}

// values is [cursor.read] without the stale markers.
func (c *cursor) values(raw *rawData, all []chunk, after, until int64) []prom.FPoint {
	points := c.read(raw, all, after, until)
	if c.stale {
		return slices.DeleteFunc(slices.Clone(points), isStale)
	}
	return points
}

// stepSeries holds the steps later than after, up to and including until, as series.
type stepSeries struct {
	after, until int64
	rows         prom.Matrix
	// position finds a row by its labels. It is nil before the first read.
	position map[string]int
}

// over returns the series of the steps in a window. It gets those that it lacks
// from vector.
func (s *stepSeries) over(after, until, step int64, vector func(at int64) (prom.Vector, error)) (prom.Matrix, error) {
	if s.position == nil || after < s.after || after > s.until {
		*s = stepSeries{after: after, until: after, position: map[string]int{}}
	}
	var key []byte
	for at := (floorDiv(s.until, step) + 1) * step; at <= until; at += step {
		samples, err := vector(at)
		if err != nil {
			return nil, err
		}
		for _, sample := range samples {
			key = sample.Metric.Bytes(key)
			if _, known := s.position[string(key)]; !known {
				s.position[string(key)] = len(s.rows)
				s.rows = append(s.rows, prom.Series{Metric: sample.Metric})
			}
			appendSample(&s.rows[s.position[string(key)]], at, sample)
		}
		s.until = at
	}
	return between(s.rows, after, until), nil
}
