package summary

import (
	"math"
	"slices"

	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/promql"
)

// interpolate returns Prometheus's quantile of n values, given the value at
// each rank from 0. NaN ranks lowest.
func interpolate(phi, n float64, at func(rank float64) float64) float64 {
	switch {
	case math.IsNaN(phi):
		return phi
	case phi < 0:
		return math.Inf(-1)
	case phi > 1:
		return math.Inf(1)
	}
	rank, weight := math.Modf(phi * (n - 1))
	if weight == 0 {
		return at(rank)
	}
	return at(rank)*(1-weight) + at(rank+1)*weight
}

// sorted holds every value, and sorts them when first asked.
type sorted struct {
	values  []float64
	inOrder bool
}

func (s *sorted) Add(points []prom.FPoint) {
	s.values, s.inOrder = slices.Grow(s.values, len(points)), false
	for _, p := range points {
		s.values = append(s.values, p.F)
	}
}

func (s *sorted) Merge(later Values) {
	s.values, s.inOrder = append(s.values, later.(*sorted).values...), false
}

func (s *sorted) Result(f *promql.Finalize, _ int64) (float64, bool) {
	if !s.inOrder {
		slices.Sort(s.values)
		s.inOrder = true
	}
	return interpolate(f.Parameter, float64(len(s.values)), func(rank float64) float64 { return s.values[int(rank)] }), true
}
