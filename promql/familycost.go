package promql

import "github.com/planselect/planselect/internal/prom/opcost"

// stateCost prices one state of a family. Times are in nanoseconds.
type stateCost struct {
	// build makes the state from its values.
	build float64
	// merging the state into another takes merge, and mergeByte for each byte.
	merge, mergeByte float64
	close, finalize  float64
	bytes            float64
}

// cost prices a state of the given size that summarizes n values.
func (f Family) cost(size Size, n float64) stateCost { return families[f].cost(size, n) }

// aggregateRow returns the time to add one row to a hash aggregate.
func aggregateRow(g Grouping, measures float64) float64 {
	return opcost.AggregateRow + opcost.AggregateKey*max(g.width()-1, 0) + opcost.AggregateMeasure*measures
}
