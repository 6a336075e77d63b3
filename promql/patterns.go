package promql

import "slices"

// familyOf returns the exact family from which a range function can be read.
func familyOf(function string) Family {
	switch function {
	case "sum_over_time", "count_over_time", "avg_over_time":
		return Sum
	case "min_over_time":
		return Min
	case "max_over_time":
		return Max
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
func (p *planner) seriesFamily(n *node) Family {
	family := familyOf(n.form.name)
	if family == "" || len(n.inputs) != 1 || !n.inputs[0].isScan() || n.mixed ||
		p.shape(n.inputs[0]).histograms || family == Sort && !n.form.hasRank() {
		return ""
	}
	return family
}

// overFiner reports whether an aggregation reads one of the given aggregations,
// by its own labels and more.
func overFiner(n *node, names ...string) bool {
	outer, inner := n.form.grouping, n.inputs[0].form
	return inner.is(aggregation, names...) && !inner.grouping.Without && !inner.grouping.byName() &&
		inner.grouping.holds(outer) && !outer.holds(inner.grouping)
}

// sketchesOf returns the sketch families that can estimate n, the usual one first.
func (p *planner) sketchesOf(n *node) []Family {
	switch {
	case p.isQuantile(n) && p.shape(n.inputs[0]).signed:
		return []Family{KLL}
	case p.isQuantile(n):
		return []Family{KLL, DDSketch}
	case isDistinctCount(n):
		return []Family{HyperLogLog}
	case p.isHeavyHitters(n):
		return []Family{CountMin}
	}
	return nil
}

// stateOf returns the state of a family from which n can be read.
func (p *planner) stateOf(n *node, family Family) *state {
	in := n.inputs[0]
	if n.form.class == call {
		return p.seriesState(in, family)
	}
	collect := Collect{Family: family, Grouping: n.form.grouping}
	if n.form.name != "quantile" {
		collect.Keys = slices.DeleteFunc(slices.Clone(in.form.grouping.Labels), n.form.grouping.has)
		collect.Count = family == CountMin && in.form.name == "count"
		in = in.inputs[0]
	}
	return p.vectorState(in, collect)
}
