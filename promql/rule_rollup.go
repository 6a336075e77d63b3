package promql

import (
	"slices"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// rollUp lets an aggregation be regrouped from a finer one: one that a query
// asks for, or the coarsest that serves several. The finer one may cover a
// wider selection, if it keeps the labels to filter on.
func (p *planner) rollUp() {
	type aggregate struct {
		name  string
		input *node
	}
	var buckets registry[bucket[aggregate], []*node]
	for _, n := range p.used {
		if n.form.is(aggregation, "sum", "min", "max", "count", "group") && p.stages(n) {
			file(&buckets, aggregate{n.form.name, p.unfiltered(n.inputs[0])}, n.group, n)
		}
	}
	for b, wanted := range buckets.all() {
		if p.err() != nil {
			return
		}
		// A finer grouping that is added may come from a finer one in its turn.
		added := p.addGroupings(b.schedule, wanted)
		p.addGroupings(b.schedule, distinct(slices.Concat(wanted, added)))
	}
}

// addGroupings derives some aggregations from their covers, and returns those.
func (p *planner) addGroupings(schedule memo.Schedule, wanted []*node) []*node {
	views := make([]view, len(wanted))
	for i, n := range wanted {
		views[i] = view{selectorUnder(n.inputs[0]), n.form.grouping}
	}
	var producers []*node
	for _, c := range p.covers(views) {
		finer := p.aggregation(wanted[0].form.name, c.labels, p.reselect(wanted[0].inputs[0], c.selector))
		producers = append(producers, finer)
		p.produce(finer, schedule, pick(wanted, c.serves))
		for _, i := range c.serves {
			if wanted[i] != finer {
				p.regroup(wanted[i], finer, views[i].selector.minus(c.selector))
			}
		}
	}
	return producers
}

func (p *planner) regroup(n, finer *node, matchers Selector) {
	op := Regroup{Aggregation: n.form.name, Grouping: n.form.grouping, Matchers: matchers}
	if op.Aggregation == "count" {
		op.Aggregation = "sum"
	}
	perRow := aggregateRow(op.Grouping, 1)
	if len(matchers) > 0 {
		perRow += opcost.FilterRow
	}
	rows := finer.form.grouping.of(p.shape(n.inputs[0]).Set).Series
	p.derive(n, finer, RollUp, op, rows*perRow, p.passes(n)...)
}

// splitAverages lets an average be a sum over a count, which roll up where
// averages do not. That can pay only beside another aggregation of the same input.
func (p *planner) splitAverages() {
	var buckets registry[bucket[*node], []*node]
	for _, n := range p.used {
		if n.form.is(aggregation, "avg", "sum", "count") && p.stages(n) {
			file(&buckets, p.unfiltered(n.inputs[0]), n.group, n)
		}
	}
	for b, aggregations := range buckets.all() {
		for _, n := range aggregations {
			if n.form.name == "avg" && len(aggregations) > 1 {
				p.splitAverage(n, b.schedule)
			}
		}
	}
}

func (p *planner) splitAverage(n *node, schedule memo.Schedule) {
	sum, count := p.aggregation("sum", n.form.grouping, n.inputs[0]), p.aggregation("count", n.form.grouping, n.inputs[0])
	for _, r := range n.readers.keys {
		if r.schedule == schedule {
			p.use(sum, r)
			p.use(count, r)
		}
	}
	quotient := Evaluate{Expr: Placeholder(0) + " / " + Placeholder(1)}
	c := p.candidate(n.group, Payload{Operator: quotient, Rule: RollUp}, work{operations: 2 * n.rows * opcost.JoinRow},
		memo.Input{Group: sum.id, Passes: p.passes(n)}, memo.Input{Group: count.id})
	c.Op = "average as " + c.Op
	p.derivations = append(p.derivations, &derivation{candidate: c})
}

// stages reports whether an aggregation may be computed in two stages. A group
// that mixes native histograms with floats vanishes, which stages would hide.
func (p *planner) stages(n *node) bool {
	return !n.form.grouping.byName() && !n.mixed && !p.shape(n.inputs[0]).histograms
}

func (p *planner) aggregation(name string, g Grouping, input *node) *node {
	return p.aggregate(form{class: aggregation, name: name, grouping: g}, input.frame, operand{node: input}).node
}

// selectorUnder returns the selector of a scan, or of a range function over a
// scan. Both treat each series alone and keep its labels, so a filter may as
// well come after them. For any other node it returns nil.
func selectorUnder(n *node) Selector {
	if n.form.class == call && len(n.inputs) == 1 && n.inputs[0].window().Range > 0 {
		n = n.inputs[0]
	}
	return n.scan().Selector
}

// reselect returns n with another selector in place of [selectorUnder].
func (p *planner) reselect(n *node, selector Selector) *node {
	switch {
	case selector == nil:
		return n
	case n.isScan():
		return p.rescan(n, view{selector, allLabels()})
	}
	return p.formNode(n.form, n.typ, n.frame, p.reselect(n.inputs[0], selector))
}

// unfiltered returns n over all the series of its metric.
func (p *planner) unfiltered(n *node) *node { return p.reselect(n, selectorUnder(n).metric()) }
