package summary

import (
	"math"

	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/util/kahansum"

	"github.com/planselect/planselect/promql"
)

// sum compensates for rounding as Prometheus does.
type sum struct{ total, compensation, count float64 }

func (s *sum) Add(points []prom.FPoint) {
	total, compensation := s.total, s.compensation
	for _, p := range points {
		total, compensation = kahansum.Inc(p.F, total, compensation)
	}
	*s = sum{total, compensation, s.count + float64(len(points))}
}

func (s *sum) Merge(later Values) {
	l := later.(*sum)
	s.total, s.compensation = kahansum.Inc(l.total, s.total, s.compensation+l.compensation)
	s.count += l.count
}

func (s *sum) Result(f *promql.Finalize, _ int64) (float64, bool) {
	switch f.Function {
	case "count_over_time":
		return s.count, true
	case "present_over_time":
		return 1, true
	case "avg_over_time":
		return s.total/s.count + s.compensation/s.count, true
	default:
		return s.total + s.compensation, true
	}
}

// extreme is a maximum, or with the sign −1 a minimum. Any number beats NaN.
type extreme struct{ sign, best float64 }

func newExtreme(sign float64) *extreme { return &extreme{sign, math.NaN()} }

func (e *extreme) offer(v float64) {
	if e.sign*v > e.sign*e.best || math.IsNaN(e.best) {
		e.best = v
	}
}

func (e *extreme) Add(points []prom.FPoint) {
	for _, p := range points {
		e.offer(p.F)
	}
}

func (e *extreme) Merge(later Values) { e.offer(later.(*extreme).best) }

func (e *extreme) Result(*promql.Finalize, int64) (float64, bool) { return e.best, true }

// latest is the last value, if there has been one.
type latest struct {
	value float64
	seen  bool
}

func (l *latest) Add(points []prom.FPoint) {
	if len(points) > 0 {
		*l = latest{points[len(points)-1].F, true}
	}
}

func (l *latest) Merge(later Values) {
	if other := later.(*latest); other.seen {
		*l = *other
	}
}

func (l *latest) Result(*promql.Finalize, int64) (float64, bool) { return l.value, true }
