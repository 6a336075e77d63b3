package promql

import (
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/memo"
)

// rawRead is a selector inside a [Verbatim]. Its scan prices it, and gets no group.
type rawRead struct {
	scan *node
	// extra is the data needed beyond the scan's window.
	extra time.Duration
}

// needsSelector reports whether an expression depends on more than the value
// of a selector under it, which therefore can have no substitute.
func needsSelector(expr parser.Expr) bool {
	e, ok := expr.(*parser.Call)
	if !ok {
		return extended(selectorOf(expr))
	}
	return e.Func.Name == "info" || slices.ContainsFunc(e.Args, func(arg parser.Expr) bool {
		s := selectorOf(promexpr.Unparen(arg))
		return extended(s) || s != nil &&
			slices.Contains([]string{"timestamp", "start_timestamp", "absent", "absent_over_time"}, e.Func.Name)
	})
}

func extended(s *parser.VectorSelector) bool { return s != nil && (s.Anchored || s.Smoothed) }

func (l lowering) verbatim(expr parser.Expr, f frame) *node {
	n := node{typ: expr.Type(), frame: f}
	if e, ok := expr.(*parser.Call); ok {
		n.form = form{class: call, name: e.Func.Name}
		// {__name__="m"} is printed as m.
		if s := selectorOf(e.Args[0]); s != nil && promexpr.IsIdentifier(Selector(s.LabelMatchers).name()) {
			s.Name = Selector(s.LabelMatchers).name()
		}
	}
	asWritten := l.findReads(&n, expr, f)
	if n.name = expr.String(); asWritten {
		span := expr.PositionRange()
		n.name = l.source[span.Start:span.End]
	}
	n.operator = Verbatim{Expr: n.name}
	return l.intern(n, n.operator.String())
}

// findReads lists the selectors under expr in n. It reports whether absent's
// labels could depend on the order of their matchers, which printing loses.
func (l lowering) findReads(n *node, expr parser.Node, f frame) (ordered bool) {
	if s := selectorOf(expr); s != nil {
		selector := Selector(s.LabelMatchers).normalized()
		read := rawRead{scan: l.scanNode(Scan{Selector: selector, Window: windowOf(expr), Labels: allLabels()}, f)}
		if extended(s) {
			read.extra = Lookback
		}
		n.reads, n.mixed = append(n.reads, read), n.mixed || read.scan.mixed
		return len(selector.labels().Labels) < len(s.LabelMatchers)
	}
	if e, ok := expr.(*parser.SubqueryExpr); ok {
		f = f.inside(l.subquery(e))
	}
	for child := range parser.ChildrenIter(expr) {
		ordered = l.findReads(n, child, f) || ordered
	}
	if e, ok := expr.(*parser.Call); ok && e.Func.Name == "info" {
		l.findInfoRead(n, e, f)
	}
	return ordered
}

// findInfoRead adds the metric that info joins unless it is told another.
func (l lowering) findInfoRead(n *node, e *parser.Call, f frame) {
	if len(e.Args) > 1 {
		if s := selectorOf(e.Args[1]); s != nil && slices.ContainsFunc(s.LabelMatchers, onName) {
			return
		}
	}
	selector := Selector{{Type: labels.MatchEqual, Name: model.MetricNameLabel, Value: "target_info"}}
	n.reads = append(n.reads, rawRead{scan: l.scanNode(Scan{Selector: selector, Labels: allLabels()}, f)})
}

func (p *planner) addVerbatim(n *node) {
	var total work
	var inputs []memo.Input
	for _, read := range n.reads {
		w, s, times := p.scanWork(read.scan), p.shape(read.scan), read.scan.frame.points/n.frame.points
		total.operations += times * (w.operations + s.Series*(opcost.FunctionRow+s.samples*opcost.RangeSample))
		total.scannedBytes += times * w.scannedBytes
		in := p.samples(read.scan)
		in.Keep += read.extra
		inputs = append(inputs, in)
	}
	p.memo.Add(p.candidate(n.group, Payload{Operator: n.operator}, total, inputs...))
}
