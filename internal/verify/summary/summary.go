// Package summary implements the state families of the PromQL front end.
package summary

import (
	"fmt"
	"math/rand/v2"

	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/promql"
)

// Values summarizes sample values.
type Values interface {
	// Add takes points that are later than all so far.
	Add(points []prom.FPoint)
	// Merge takes a state of the same family that covers later points. It
	// leaves that state as it is.
	Merge(later Values)
	// Result returns what f gives on the points, which must not be none, if the
	// window of f ends at end. It is false if f gives nothing.
	Result(f *promql.Finalize, end int64) (float64, bool)
}

// NewValues returns a maker of empty states. Sketches toss coin.
func NewValues(family promql.Family, size promql.Size, coin *rand.Rand) (func() Values, error) {
	switch family {
	case promql.Sum:
		return func() Values { return &sum{} }, nil
	case promql.Min:
		return func() Values { return newExtreme(-1) }, nil
	case promql.Max:
		return func() Values { return newExtreme(1) }, nil
	case promql.Last:
		return func() Values { return &latest{} }, nil
	case promql.Counter:
		return func() Values { return &counter{} }, nil
	case promql.Sort:
		return func() Values { return &sorted{} }, nil
	case promql.KLL:
		if size.K < 1 {
			return nil, fmt.Errorf("a KLL sketch cannot have k = %d", size.K)
		}
		return func() Values { return newKLL(size.K, coin) }, nil
	case promql.DDSketch:
		return ddSketches(size.Alpha)
	default:
		return nil, fmt.Errorf("the family %q does not summarize values", family)
	}
}
