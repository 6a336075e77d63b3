package promql

import (
	"slices"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// addResults gives each result group the candidates that need no sharing rule.
// The first is exact, and is the one that the baseline runs.
func addResults(sp *space) {
	for n := range sp.nodes.all {
		switch {
		case n.isScan():
		case n.isVerbatim():
			addVerbatim(sp, n)
		case n.expr.Kind == normal.Subquery:
			op := Subquery{Window: windowOf(n.expr), Step: n.expr.Step}
			w := work{operations: n.rows * n.shape.Samples * opcost.ScanSample}
			sp.add(sp.candidate(n.group, Payload{Operator: op}, w, memo.Input{Group: n.inputs[0].id}))
		default:
			addExact(sp, n)
			for _, family := range sketchesOf(n) {
				if slices.Contains(sp.deployment.Sketches, family) {
					askForSketches(sp, n, family)
				}
			}
		}
	}
	addEstimates(sp)
}

func addExact(sp *space, n *node) {
	family := seriesFamily(n)
	if isQuantile(n) {
		family = Sort
	}
	if family != "" {
		sp.states.readExactly(n, family)
		return
	}
	inputs := make([]memo.Input, len(n.inputs))
	for i, in := range n.inputs {
		inputs[i] = memo.Input{Group: in.id, Passes: passes(n)}
	}
	sp.add(sp.candidate(n.group, Payload{Operator: n.evaluation()}, work{operations: operations(n)}, inputs...))
	if isDistinctCount(n) {
		sp.states.readExactly(n, HashSet)
	}
}

// operations returns the time to evaluate an operator as it is written.
func operations(n *node) float64 {
	vectors := slices.DeleteFunc(slices.Clone(n.inputs), func(in *node) bool { return in.expr.Type == parser.ValueTypeScalar })
	if len(vectors) == 0 {
		return opcost.FunctionRow
	}
	e, in := n.expr, vectors[0].shape
	switch {
	case len(vectors) == 2:
		return (in.Series + vectors[1].shape.Series) * opcost.JoinRow
	case vectors[0].expr.Type == parser.ValueTypeMatrix:
		if family := familyOf(e.Op); family != "" {
			c := family.cost(Size{}, in.Samples)
			return in.Series * (c.build + c.finalize)
		}
		return in.Series * (in.Samples*opcost.RangeSample + opcost.FunctionRow)
	case e.PicksRows(), e.Is(normal.Aggregation, "quantile"):
		ranked := perGroup(in.Series, in.Group(e.Grouping).Series)
		if e.K() > 0 && e.PicksRows() {
			ranked = min(ranked, float64(e.K()))
		}
		return in.Series*(aggregateRow(e.Grouping, 0)+sortRow(ranked)) + n.rows*opcost.FinalizeExact
	case e.Is(normal.Aggregation, "avg", "stddev", "stdvar"):
		return in.Series * aggregateRow(e.Grouping, 2)
	case e.Kind == normal.Aggregation:
		return in.Series * aggregateRow(e.Grouping, 1)
	case e.Is(normal.Call, "sort", "sort_desc", "sort_by_label", "sort_by_label_desc"):
		return in.Series * sortRow(in.Series)
	case e.Is(normal.Call, "histogram_quantile", "histogram_quantiles", "histogram_fraction", "label_replace", "label_join"):
		return in.Series * opcost.JoinRow
	}
	return in.Series * opcost.FunctionRow
}

// aggregateRow returns the time to add one row to a hash aggregate.
func aggregateRow(g normal.Grouping, measures float64) float64 {
	return opcost.AggregateRow + opcost.AggregateKey*max(width(g)-1, 0) + opcost.AggregateMeasure*measures
}

// perGroup divides some amount among groups, of which there may be none.
func perGroup(amount, groups float64) float64 { return amount / max(groups, 1) }
