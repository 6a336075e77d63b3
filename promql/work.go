package promql

import (
	"slices"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
)

// evaluationWork returns the work of an operator as it is written.
func evaluationWork(times opcost.Engine, n *node) work {
	vectors := slices.DeleteFunc(slices.Clone(n.inputs), func(in *node) bool { return in.expr.Type == parser.ValueTypeScalar })
	if len(vectors) == 0 {
		return work{operations: times.FunctionRow}
	}
	w := work{operations: floatOperations(times, n, vectors)}
	for _, in := range vectors {
		w.once += in.shape.Series * times.FirstRow
		w.operations += in.shape.Series * in.shape.Samples * in.shape.Buckets * times.AddBucket
	}
	return w
}

// floatOperations returns the time of one evaluation, if no value is a native histogram.
func floatOperations(times opcost.Engine, n *node, vectors []*node) float64 {
	e, in := n.expr, vectors[0].shape
	switch {
	case len(vectors) == 2:
		return (in.Series + vectors[1].shape.Series) * times.JoinRow
	case vectors[0].expr.Type == parser.ValueTypeMatrix:
		if family := familyOf(e.Op); family != "" {
			c := family.costOn(times, Size{}, in.Samples)
			return in.Series * (c.build + c.finalize)
		}
		return in.Series * (in.Samples*times.RangeSample + times.WindowRow)
	case e.PicksRows(), e.Is(normal.Aggregation, "quantile"):
		ranked := perGroup(in.Series, in.Group(e.Grouping).Series)
		if e.K() > 0 && e.PicksRows() {
			ranked = min(ranked, float64(e.K()))
		}
		return in.Series*(aggregateRow(times, e.Grouping, 0)+sortRow(ranked)) + n.rows*opcost.FinalizeExact
	case e.Is(normal.Aggregation, "avg", "stddev", "stdvar"):
		return in.Series * aggregateRow(times, e.Grouping, 2)
	case e.Kind == normal.Aggregation:
		return in.Series * aggregateRow(times, e.Grouping, 1)
	case e.Sorts():
		return in.Series * sortRow(in.Series)
	case e.Is(normal.Call, "histogram_quantile", "histogram_quantiles", "histogram_fraction", "label_replace", "label_join"):
		return in.Series * times.RelabelRow
	}
	return in.Series * times.FunctionRow
}

// subqueryWork returns the work of putting a subquery's points into series. Each
// point goes there once in a request, however many windows hold it.
func subqueryWork(n *node) work {
	points := n.inputs[0].frame.points
	return work{once: n.rows * (points*opcost.ScanSample + (n.frame.points-1)*opcost.SliceRow)}
}

// aggregateRow returns the time to add one row to a hash aggregate.
func aggregateRow(times opcost.Engine, g normal.Grouping, measures float64) float64 {
	return times.AggregateRow + times.AggregateKey*max(width(g)-1, 0) + opcost.AggregateMeasure*measures
}

// perGroup divides some amount among groups, of which there may be none.
func perGroup(amount, groups float64) float64 { return amount / max(groups, 1) }
