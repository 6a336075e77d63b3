package promql

import "slices"

// familyOf returns the exact family from which a range function can be read.
func familyOf(function string) Family {
	switch function {
	case "sum_over_time", "count_over_time", "avg_over_time", "present_over_time":
		return Sum
	case "min_over_time":
		return Min
	case "max_over_time":
		return Max
	case "last_over_time":
		return Last
	case "rate", "increase", "delta":
		return Counter
	case "quantile_over_time":
		return Sort
	}
	return ""
}

// seriesFamily returns the exact family of a function over a scan, if it has
// one. States hold floats, and of one metric, so that no two series can come
// to have the same labels.
func seriesFamily(n *node) Family {
	family := familyOf(n.expr.Op)
	if family == "" || len(n.inputs) != 1 || !n.inputs[0].isScan() || n.expr.Mixed ||
		n.inputs[0].shape.Histograms() || family == Sort && !n.expr.HasRank() {
		return ""
	}
	return family
}

// overFiner reports whether an aggregation reads one of the given aggregations,
// by its own labels and more.
func overFiner(n *node, ops ...string) bool {
	outer, inner := n.expr.Grouping, n.inputs[0].expr.Grouping
	return n.inputs[0].aggregates(ops...) && !inner.Without && !inner.ByName() &&
		inner.Holds(outer) && !outer.Holds(inner)
}

// sketchesOf returns the sketch families that can estimate n, the usual one first.
func sketchesOf(n *node) []Family {
	switch {
	case isQuantile(n) && n.inputs[0].shape.Signed:
		return []Family{KLL}
	case isQuantile(n):
		return []Family{KLL, DDSketch}
	case isDistinctCount(n):
		return []Family{HyperLogLog}
	case isHeavyHitters(n):
		return []Family{CountMin}
	}
	return nil
}

// collectFor returns the vector from which an aggregation's states are
// collected, and how.
func collectFor(n *node, family Family) (*node, Collect) {
	in := n.inputs[0]
	collect := Collect{Family: family, Grouping: Grouping(n.expr.Grouping)}
	if n.expr.Op == "quantile" {
		return in, collect
	}
	// The items are the groups of the finer aggregation, which need not be run.
	collect.Keys = slices.DeleteFunc(slices.Clone(in.expr.Grouping.Labels), n.expr.Grouping.Has)
	collect.Count = family == CountMin && in.expr.Op == "count"
	return in.inputs[0], collect
}
