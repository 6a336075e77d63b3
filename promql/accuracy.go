package promql

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/prom/normal"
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

// spreadTarget tells each node that may be approximate for a query what it may
// spend, and returns the query's target with its error metric settled.
func spreadTarget(id memo.QueryID, root *node, accuracy memo.Accuracy) memo.Accuracy {
	if accuracy.Metric == memo.Exact {
		accuracy.Metric = naturalMetric(root)
	}
	if accuracy.Epsilon == 0 || accuracy.Metric == memo.Exact {
		return memo.Accuracy{}
	}
	nodes := approximable(nil, root, accuracy.Metric)
	for _, n := range nodes {
		for count := 1; count <= len(nodes); count++ {
			if count <= maxShareCounts || count == len(nodes) {
				n.targets.add(target{share: accuracy.Divide(count), query: id})
			}
		}
	}
	return accuracy
}

// maxSizes is the most accuracy targets, and the most values of topk's k, that
// each get a sketch of their own size. An estimate can read any larger sketch, so
// edges grow with the square of the sizes.
const maxSizes = 32

// hasManySizes reports whether some queries are past [maxSizes].
func hasManySizes(queries []query) bool {
	var targets set[memo.Accuracy]
	var ks set[int]
	for _, q := range queries {
		if q.Accuracy.Epsilon == 0 {
			continue
		}
		targets.add(q.Accuracy)
		q.expr.Walk(func(e *normal.Expr) {
			if e.Is(normal.Aggregation, "topk") {
				ks.add(e.K())
			}
		})
	}
	return max(len(targets.items), len(ks.items)) > maxSizes
}

// roundedDown returns a target that is at least as tight, from a list that is
// short however many queries there are.
func roundedDown(a memo.Accuracy) memo.Accuracy {
	power := func(base, v float64) float64 {
		return min(math.Pow(base, math.Floor(math.Log(v)/math.Log(base))), v)
	}
	a.Epsilon, a.Delta = power(math.Sqrt2, a.Epsilon), power(10, a.Delta)
	return a
}

// naturalMetric returns the usual error metric of the outermost operator that
// has a sketch, or exact if none has.
func naturalMetric(n *node) memo.ErrorMetric {
	for level := []*node{n}; len(level) > 0; {
		var below []*node
		for _, n := range level {
			if sketches := sketchesOf(n); len(sketches) > 0 {
				return families[sketches[0]].metric
			}
			below = append(below, n.inputs...)
		}
		level = below
	}
	return memo.Exact
}

// approximable appends the nodes from which an error can reach n, once per path.
func approximable(nodes []*node, n *node, metric memo.ErrorMetric) []*node {
	if slices.ContainsFunc(sketchesOf(n), func(f Family) bool { return families[f].metric == metric }) {
		return append(nodes, n)
	}
	if slices.Contains(passes(n), metric) {
		for _, in := range n.inputs {
			nodes = approximable(nodes, in, metric)
		}
	}
	return nodes
}

// anyError lists the errors that pass through an operator which changes no value.
var anyError = []memo.ErrorMetric{memo.RankError, memo.RelativeError, memo.AbsoluteError}

// passes returns the errors that an operator carries from its inputs to its
// value without enlarging them.
func passes(n *node) []memo.ErrorMetric {
	e := n.expr
	switch {
	case e.KeepsValues():
		return anyError
	case e.Kind == normal.Unary, e.Is(normal.Binary, "*", "/"),
		e.Is(normal.Aggregation, "min", "max"), e.Is(normal.Call, "scalar", "vector"):
		return []memo.ErrorMetric{memo.RelativeError}
	case e.Is(normal.Aggregation, "sum", "avg"), e.Is(normal.Binary, "+"):
		// Terms of both signs can cancel, and leave their errors behind.
		if !n.shape.Signed {
			return []memo.ErrorMetric{memo.RelativeError}
		}
	}
	return nil
}
