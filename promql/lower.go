package promql

import (
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/prom/normal"
)

// nodes holds one node for each distinct expression and frame.
type nodes struct {
	draft     *draft
	estimator *estimate.Estimator
	frames    map[frame]*frame
	index     map[nodeKey]*node
	// selections spares writing and hashing the selectors that rules ask for again.
	selections map[selectionKey]*normal.Expr
	// used lists the nodes that have a group.
	used []*node
}

type nodeKey struct {
	expr  normal.ID
	frame *frame
	// labels and ends tell the scans of one selector apart.
	labels string
	ends   time.Duration
}

type selectionKey struct {
	selector string
	window   normal.Window
}

func newNodes(d *draft, estimator *estimate.Estimator) *nodes {
	return &nodes{
		draft: d, estimator: estimator,
		frames: map[frame]*frame{}, index: map[nodeKey]*node{}, selections: map[selectionKey]*normal.Expr{},
	}
}

// frame returns the one frame equal to f.
func (ns *nodes) frame(f frame) *frame {
	if ns.frames[f] == nil {
		ns.frames[f] = new(f)
	}
	return ns.frames[f]
}

// lower returns the node of an expression.
func (ns *nodes) lower(e *normal.Expr, f *frame) *node {
	if e.Kind == normal.Select && !needsSelector(e) {
		return ns.scan(e, f, normal.AllLabels(), 0)
	}
	key := nodeKey{expr: e.ID, frame: f}
	if n := ns.index[key]; n != nil {
		return n
	}
	n := &node{expr: e, frame: f, shape: ns.estimator.Of(e)}
	switch {
	case needsSelector(e):
		n.reads = ns.rawReads(e, f)
	case e.Kind == normal.Subquery:
		n.inputs = []*node{ns.lower(e.Args[0], ns.frame(f.inside(e)))}
	default:
		n.inputs = ns.operands(e, f)
	}
	ns.index[key] = n
	return n
}

// operands lowers the operands that read data. The scan under an aggregation
// keeps only the labels that the aggregation looks at.
func (ns *nodes) operands(e *normal.Expr, f *frame) []*node {
	groupsOnly := e.Kind == normal.Aggregation && !e.Grouping.Without && !e.PicksRows() && e.Op != "count_values"
	var operands []*node
	for _, arg := range e.Args {
		switch {
		case arg.Constant:
		case groupsOnly && arg.Kind == normal.Select && !needsSelector(arg):
			operands = append(operands, ns.scan(arg, f, e.Grouping, 0))
		default:
			operands = append(operands, ns.lower(arg, f))
		}
	}
	return operands
}

// scan returns the node that reads a selector, as [Scan] describes.
func (ns *nodes) scan(e *normal.Expr, f *frame, labels normal.Grouping, ends time.Duration) *node {
	key := nodeKey{expr: e.ID, frame: f, labels: keeping(Grouping(labels)), ends: ends}
	if n := ns.index[key]; n != nil {
		return n
	}
	n := &node{expr: e, frame: f, shape: ns.estimator.Of(e), labels: labels, ends: ends}
	if ends > 0 {
		n.shape = new(ns.estimator.Select(e.Selector, ends))
	}
	ns.index[key] = n
	return n
}

// rescan returns the scan of the same window with another selector and labels.
func (ns *nodes) rescan(n *node, v view) *node {
	key := selectionKey{v.selector.Key(), n.expr.Window}
	if ns.selections[key] == nil {
		ns.selections[key] = normal.Selecting(v.selector, key.window)
	}
	return ns.scan(ns.selections[key], n.frame, v.labels, 0)
}

// reselect returns n with another selector in place of [node.selector].
func (ns *nodes) reselect(n *node, selector normal.Selector) *node {
	switch {
	case selector == nil:
		return n
	case n.isScan():
		return ns.rescan(n, view{selector, normal.AllLabels()})
	}
	scan := n.inputs[0]
	return ns.lower(n.expr.Replacing(scan.expr, ns.reselect(scan, selector).expr), n.frame)
}

// unfiltered returns n over all the series of its metric.
func (ns *nodes) unfiltered(n *node) *node { return ns.reselect(n, n.selector().Metric()) }

// aggregate returns an aggregation of a node.
func (ns *nodes) aggregate(op string, g normal.Grouping, input *node) *node {
	return ns.lower(normal.Aggregate(op, g, input.expr), input.frame)
}

// use gives a node and what it is computed from a group, and a reader.
func (ns *nodes) use(n *node, r reader) {
	if n.group == nil {
		kind, name := KindResult, n.expr.Brief()
		if n.isScan() {
			kind, name = KindScan, n.scan().subject()
		}
		n.group = ns.draft.newGroup(kind, n.key(), name, n.frame, n.shape.Series, n.bytesOf(n.shape))
		ns.used = append(ns.used, n)
	}
	// A function with a state reads its scan through that state, if at all.
	if n.readers.add(r) && seriesFamily(n) == "" {
		for _, in := range n.inputs {
			ns.use(in, r)
		}
	}
}

// all yields the nodes that have a group when it starts, until building must stop.
func (ns *nodes) all(yield func(*node) bool) {
	for _, n := range whileSound(ns.draft, slices.All(ns.used)) {
		if !yield(n) {
			return
		}
	}
}
