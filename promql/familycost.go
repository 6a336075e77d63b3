package promql

import (
	"math"

	"github.com/planselect/planselect/internal/opcost"
)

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
func (f Family) cost(size Size, n float64) stateCost {
	exact := stateCost{close: opcost.CloseExact, finalize: opcost.FinalizeExact, bytes: opcost.AccumulatorBytes}
	c := stateCost{close: opcost.CloseSketch, finalize: opcost.FinalizeSketch}
	if !f.isSketch() {
		c = exact
	}
	switch f {
	case Sum:
		c.build, c.merge = n*opcost.UpdateAccumulator, opcost.MergeSum
	case Min, Max:
		c.build, c.merge = n*opcost.UpdateAccumulator, opcost.MergeMinMax
	case Counter:
		c.build, c.merge = n*opcost.UpdateCounter, opcost.MergeCounter
	case Sort:
		c.build, c.bytes = n*sortRow(n), n*opcost.ValueBytes
	case HashSet:
		c.build, c.bytes = n*opcost.UpdateHashSet, n*opcost.LabelBytes
	case KLL:
		// The levels shrink by 2/3 each, so together they hold at most 3k items.
		c.build, c.merge, c.mergeByte = n*opcost.UpdateKLL, opcost.MergeKLL, opcost.MergeKLLByte
		c.bytes = opcost.KLLBaseBytes + opcost.ValueBytes*min(n, 3*float64(size.K))
	case DDSketch:
		// A series is taken to span four orders of magnitude.
		c.build, c.merge = n*opcost.UpdateDDSketch, opcost.MergeDDSketch
		c.bytes = opcost.DDSketchBaseBytes + opcost.ValueBytes*min(n, math.Log(1e4)/(2*size.Alpha))
	case HyperLogLog:
		c.bytes = float64(size.Registers)
		c.build = n*opcost.UpdateHyperLogLog + c.bytes*opcost.SketchByte
	case CountMin:
		c.bytes = opcost.ValueBytes*float64(size.Width*size.Depth) + (opcost.LabelBytes+opcost.ValueBytes)*float64(size.Heap)
		c.build = n*(opcost.UpdateCountMin*float64(size.Depth)+sortRow(float64(size.Heap))) + c.bytes*opcost.SketchByte
	}
	return c
}

// merges reports whether the family's states over time can make a chain.
func (f Family) merges() bool { return f != Sort }

// sortRow returns the time to place one row among n.
func sortRow(n float64) float64 { return opcost.SortRow * math.Log2(max(n, 2)) }

// aggregateRow returns the time to add one row to a hash aggregate.
func aggregateRow(g Grouping, measures float64) float64 {
	return opcost.AggregateRow + opcost.AggregateKey*max(g.width()-1, 0) + opcost.AggregateMeasure*measures
}
