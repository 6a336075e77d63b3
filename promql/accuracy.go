package promql

import (
	"slices"

	"github.com/planselect/planselect/memo"
)

// target is a share of a query's accuracy that a node may spend.
type target struct {
	share memo.Accuracy
	query memo.QueryID
}

// maxShareCounts is the most share counts for which every size is offered.
// Beyond it, only the count at which all is approximate is added.
const maxShareCounts = 16

// spreadTarget tells each node that may be approximate for q what it may spend,
// and returns q's target with its error metric settled.
func (p *planner) spreadTarget(id memo.QueryID, q query) memo.Accuracy {
	accuracy := q.Accuracy
	if accuracy.Metric == memo.Exact {
		accuracy.Metric = p.naturalMetric(q.root)
	}
	if accuracy.Epsilon == 0 || accuracy.Metric == memo.Exact {
		return memo.Accuracy{}
	}
	nodes := p.approximable(nil, q.root, accuracy.Metric)
	for _, n := range nodes {
		for count := 1; count <= len(nodes); count++ {
			if count <= maxShareCounts || count == len(nodes) {
				n.targets.at(target{share: accuracy.Share(count), query: id})
			}
		}
	}
	return accuracy
}

// naturalMetric returns the usual error metric of the outermost operator that
// has a sketch, or exact if none has.
func (p *planner) naturalMetric(n *node) memo.ErrorMetric {
	for level := []*node{n}; len(level) > 0; {
		var below []*node
		for _, n := range level {
			if sketches := p.sketchesOf(n); len(sketches) > 0 {
				return families[sketches[0]].metric
			}
			below = append(below, n.inputs...)
		}
		level = below
	}
	return memo.Exact
}

// approximable appends the nodes from which an error can reach n, once per path.
func (p *planner) approximable(nodes []*node, n *node, metric memo.ErrorMetric) []*node {
	if slices.ContainsFunc(p.sketchesOf(n), func(f Family) bool { return families[f].metric == metric }) {
		return append(nodes, n)
	}
	if slices.Contains(p.passes(n), metric) {
		for _, in := range n.inputs {
			nodes = p.approximable(nodes, in, metric)
		}
	}
	return nodes
}

// passes returns the errors that an operator carries from its inputs to its
// value without enlarging them.
func (p *planner) passes(n *node) []memo.ErrorMetric {
	f := n.form
	switch {
	case f.relabels():
		return []memo.ErrorMetric{memo.RankError, memo.RelativeError, memo.AbsoluteError}
	case f.class == unary, f.is(aggregation, "min", "max"), f.is(call, "scalar", "vector"),
		f.class == binary && (f.symbol() == "*" || f.symbol() == "/"):
		return []memo.ErrorMetric{memo.RelativeError}
	case f.is(aggregation, "sum", "avg"), f.class == binary && f.symbol() == "+":
		// Terms of both signs can cancel, and leave their errors behind.
		if !p.shape(n).signed {
			return []memo.ErrorMetric{memo.RelativeError}
		}
	}
	return nil
}
