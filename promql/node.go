package promql

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
)

// node is an expression in a frame. It is a scan, a subquery, an expression
// that is evaluated verbatim, or one operator over other nodes.
type node struct {
	expr  *normal.Expr
	frame *frame
	shape *estimate.Shape
	// inputs are the operands that read data.
	inputs []*node
	// labels and ends are those of a [Scan].
	labels normal.Grouping
	ends   time.Duration
	// reads is set for a [Verbatim]. Its scans price it, and get no group.
	reads []rawRead

	// group is nil until the node has a reader.
	*group
	targets set[target]
}

func (n *node) isVerbatim() bool { return len(n.reads) > 0 }

func (n *node) isScan() bool { return n.expr.Kind == normal.Select && !n.isVerbatim() }

// aggregates reports whether the node applies one of some aggregations to its input.
func (n *node) aggregates(ops ...string) bool {
	return len(n.inputs) > 0 && n.expr.Is(normal.Aggregation, ops...)
}

// key identifies the node by its content, so that a stored plan finds its group
// in the memo of another workload.
func (n *node) key() string {
	identity := append(make([]byte, 0, 256), n.expr.ID[:]...)
	identity = strconv.AppendInt(identity, int64(n.ends), 10)
	identity = append(identity, keeping(Grouping(n.labels))+n.frame.name+n.frame.request...)
	return shortHex(sha256.Sum256(identity))
}

func shortHex(digest [sha256.Size]byte) string { return hex.EncodeToString(digest[:12]) }

// scan returns the operator of a node that is a scan.
func (n *node) scan() Scan {
	return Scan{Selector: Selector(n.expr.Selector), Window: windowOf(n.expr), Labels: Grouping(n.labels), Ends: n.ends}
}

// evaluation returns the node's operator, with placeholders for its inputs.
func (n *node) evaluation() Evaluate {
	next := 0
	return Evaluate{Expr: n.expr.Spell(func(arg *normal.Expr) string {
		if arg.Constant {
			return n.expr.Enclose(arg, arg.String())
		}
		name := Placeholder(next)
		next++
		switch arg.Type {
		case parser.ValueTypeScalar:
			return "scalar(" + name + ")"
		case parser.ValueTypeMatrix:
			return name + arg.Window.String()
		default:
			return name
		}
	})}
}

// scans returns the scans that read samples for n: itself, or those inside it.
func (n *node) scans() []*node {
	if n.isScan() {
		return []*node{n}
	}
	scans := make([]*node, len(n.reads))
	for i, read := range n.reads {
		scans[i] = read.scan
	}
	return scans
}

// trails reports whether a scan can be computed as samples arrive.
func (n *node) trails() bool { return !n.frame.pinned && n.expr.Window.Trails() }

// keep returns how far back a scan reads.
func (n *node) keep() time.Duration { return n.frame.reach + n.expr.Window.Reach() }

// selector returns the selector of a scan, or of a range function over a scan.
// Both treat each series alone and keep its labels, so a filter may as well come
// after them. For any other node it returns nil.
func (n *node) selector() normal.Selector {
	if n.expr.Kind == normal.Call && len(n.inputs) == 1 && n.inputs[0].expr.Window.Range > 0 {
		n = n.inputs[0]
	}
	if !n.isScan() {
		return nil
	}
	return n.expr.Selector
}

// bytesOf returns the size of some series with the labels that the node keeps.
func (n *node) bytesOf(s *estimate.Shape) float64 {
	kept := normal.AllLabels()
	if n.isScan() {
		kept = n.labels
	} else if n.expr.Kind == normal.Aggregation && !n.expr.PicksRows() && !n.expr.Constant {
		kept = n.expr.Grouping
	}
	return s.Series * (width(kept)*opcost.LabelBytes + s.Samples*sampleBytes(s))
}

func sampleBytes(s *estimate.Shape) float64 { return opcost.SampleBytes + s.Buckets*opcost.ValueBytes }

// width returns how many labels a row has.
func width(g normal.Grouping) float64 {
	const typicalLabels = 8
	if g.Without {
		return typicalLabels
	}
	return float64(min(len(g.Labels), typicalLabels))
}
