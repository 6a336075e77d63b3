package promql

import (
	"slices"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// rollUp lets an aggregation be regrouped from a finer one: one that a query
// asks for, or the coarsest that serves several. The finer one may cover a
// wider selection, if it keeps the labels to filter on.
func rollUp(sp *space) {
	splitAverages(sp)
	type aggregate struct {
		op    string
		input *node
	}
	var alike buckets[aggregate, *node]
	for n := range sp.nodes.all {
		if n.aggregates("sum", "min", "max", "count", "group") && stages(n) {
			alike.file(aggregate{n.expr.Op, sp.nodes.unfiltered(n.inputs[0])}, n.group, n)
		}
	}
	for b, wanted := range whileSound(sp.draft, alike.all()) {
		// A finer grouping that is added may come from a finer one in its turn.
		added := addGroupings(sp, b.schedule, wanted)
		addGroupings(sp, b.schedule, distinct(slices.Concat(wanted, added)))
	}
}

// addGroupings derives some aggregations from their covers, and returns those.
func addGroupings(sp *space, schedule memo.Schedule, wanted []*node) []*node {
	views := make([]view, len(wanted))
	for i, n := range wanted {
		views[i] = view{n.inputs[0].selector(), n.expr.Grouping}
	}
	var producers []*node
	for _, c := range whileSound(sp.draft, slices.All(covers(sp, views))) {
		finer := sp.nodes.aggregate(wanted[0].expr.Op, c.labels, sp.nodes.reselect(wanted[0].inputs[0], c.selector))
		producers = append(producers, finer)
		sp.nodes.produce(finer, schedule, pick(wanted, c.serves))
		for _, i := range c.serves {
			if wanted[i] != finer {
				sp.derive(wanted[i], finer, regroup(sp, wanted[i], c.labels, views[i].selector.Minus(c.selector)))
			}
		}
	}
	return producers
}

func regroup(sp *space, n *node, finer normal.Grouping, matchers normal.Selector) step {
	op := Regroup{Aggregation: n.expr.Op, Grouping: Grouping(n.expr.Grouping), Matchers: Selector(matchers)}
	if op.Aggregation == "count" {
		op.Aggregation = "sum"
	}
	perRow := aggregateRow(sp.times, n.expr.Grouping, 1)
	if len(matchers) > 0 {
		perRow += opcost.FilterRow
	}
	rows := n.inputs[0].shape.Group(finer).Series
	return step{rule: RollUp, operator: op, operations: rows * perRow, passes: passes(n)}
}

// splitAverages lets an average be a sum over a count, which roll up where
// averages do not. That can pay only beside another aggregation of the same input.
func splitAverages(sp *space) {
	var alike buckets[*node, *node]
	for n := range sp.nodes.all {
		if n.aggregates("avg", "sum", "count") && stages(n) {
			alike.file(sp.nodes.unfiltered(n.inputs[0]), n.group, n)
		}
	}
	for b, aggregations := range alike.all() {
		for _, n := range whileSound(sp.draft, slices.All(aggregations)) {
			if n.expr.Op == "avg" && len(aggregations) > 1 {
				splitAverage(sp, n, b.schedule)
			}
		}
	}
}

func splitAverage(sp *space, n *node, schedule memo.Schedule) {
	sum := sp.nodes.aggregate("sum", n.expr.Grouping, n.inputs[0])
	count := sp.nodes.aggregate("count", n.expr.Grouping, n.inputs[0])
	for _, r := range n.readers.items {
		if r.schedule == schedule {
			sp.nodes.use(sum, r)
			sp.nodes.use(count, r)
		}
	}
	quotient := Evaluate{Expr: Placeholder(0) + " / " + Placeholder(1)}
	c := sp.candidate(n.group, Payload{Operator: quotient, Rule: RollUp}, work{operations: 2 * n.rows * sp.times.JoinRow},
		memo.Input{Group: sum.id, Passes: passes(n)}, memo.Input{Group: count.id})
	c.Op = "average as " + c.Op
	sp.addLater(c, nil)
}

// stages reports whether an aggregation may be computed in two stages. A group
// that mixes native histograms with floats vanishes, which stages would hide.
func stages(n *node) bool {
	return !n.expr.Grouping.ByName() && !n.expr.Mixed && !n.inputs[0].shape.Histograms()
}
