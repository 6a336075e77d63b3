package promql

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/memo"
)

// operand is a lowered expression: a node or, if it reads no data, its text.
type operand struct {
	node *node
	text string
	// loose is set if the text needs parentheses beside an operator.
	loose bool
	// value is set for a number.
	value *float64
}

func literal(v float64) operand {
	text := number(v)
	return operand{text: text, loose: strings.ContainsAny(text[:1], "+-"), value: &v}
}

// lowering turns one query's syntax tree into nodes.
type lowering struct {
	*planner
	source string
}

func (p *planner) lowerQuery(text string, s memo.Schedule) (*node, error) {
	expr, err := promexpr.Parse(text)
	if err != nil {
		return nil, err
	}
	if err := promexpr.ResolveDurations(expr, s.Step, s.Span()); err != nil {
		return nil, err
	}
	if typ := expr.Type(); s.Steps > 0 && typ != parser.ValueTypeVector && typ != parser.ValueTypeScalar {
		return nil, fmt.Errorf("a range query needs a scalar or an instant vector, not a %s", parser.DocumentedType(typ))
	}
	l := lowering{p, text}
	if err := l.checkLimits(expr, topFrame()); err != nil {
		return nil, err
	}
	p.findHistograms(expr, false)
	return l.node(expr, topFrame()), nil
}

func (l lowering) checkLimits(expr parser.Node, f frame) error {
	w := windowOf(expr)
	if w.Range > maxReach || w.Offset.Abs() > maxReach || f.reach+w.reach() > maxReach {
		return fmt.Errorf("the expression reads more than %s away from its time", duration(maxReach))
	}
	if w.Range%time.Millisecond != 0 || w.Offset%time.Millisecond != 0 {
		return fmt.Errorf("a range or an offset in %s is not whole milliseconds", abbreviate(expr.String()))
	}
	if e, ok := expr.(*parser.SubqueryExpr); ok {
		s := l.subquery(e)
		if err := checkMilliseconds("a subquery's step", s.Step); err != nil {
			return err
		}
		if f = f.inside(s); f.points > maxPoints {
			return fmt.Errorf("its subqueries evaluate more than %g points", maxPoints)
		}
	}
	for child := range parser.ChildrenIter(expr) {
		if err := l.checkLimits(child, f); err != nil {
			return err
		}
	}
	return nil
}

// node lowers an expression that needs a group even if it reads no data.
func (l lowering) node(expr parser.Expr, f frame) *node {
	o := l.lower(expr, f)
	if o.node != nil {
		return o.node
	}
	return l.formNode(form{parts: []string{o.text}, signed: o.signed()}, expr.Type(), f)
}

func (l lowering) lower(expr parser.Expr, f frame) operand {
	expr = promexpr.Unparen(expr)
	if needsSelector(expr) {
		return operand{node: l.verbatim(expr, f)}
	}
	switch e := expr.(type) {
	case *parser.NumberLiteral:
		return literal(e.Val)
	case *parser.VectorSelector, *parser.MatrixSelector:
		selector := Selector(selectorOf(e).LabelMatchers).normalized()
		return operand{node: l.scanNode(Scan{Selector: selector, Window: windowOf(e), Labels: allLabels()}, f)}
	case *parser.SubqueryExpr:
		s := l.subquery(e)
		in := l.node(e.Expr, f.inside(s))
		return operand{node: l.intern(node{
			name: in.operandName(true) + s.suffix(), typ: e.Type(), frame: f, operator: s, inputs: []*node{in},
		}, s.String())}
	case *parser.Call:
		return l.apply(form{class: call, name: e.Func.Name}, e.Type(), f, l.lowerAll(f, e.Args...)...)
	case *parser.AggregateExpr:
		return l.aggregate(form{class: aggregation, name: e.Op.String(), grouping: newGrouping(e.Grouping, e.Without)},
			f, l.lowerAll(f, e.Param, e.Expr)...)
	case *parser.UnaryExpr:
		return l.apply(form{class: unary, name: e.Op.String()}, e.Type(), f, l.lower(e.Expr, f))
	case *parser.BinaryExpr:
		return l.binary(e, f)
	default:
		return operand{text: expr.String()}
	}
}

func (l lowering) lowerAll(f frame, exprs ...parser.Expr) []operand {
	var operands []operand
	for _, expr := range exprs {
		if expr != nil {
			operands = append(operands, l.lower(expr, f))
		}
	}
	return operands
}

func (l lowering) binary(e *parser.BinaryExpr, f frame) operand {
	operands := l.lowerAll(f, e.LHS, e.RHS)
	if m := e.VectorMatching; m != nil {
		m.MatchingLabels, m.Include = newGrouping(m.MatchingLabels, false).Labels, newGrouping(m.Include, false).Labels
	}
	if commutes(e, operands) {
		slices.SortFunc(operands, compareOperands)
	}
	return l.apply(form{class: binary, name: e.ShortString(), matching: e.VectorMatching, signed: fillsSigned(e)}, e.Type(), f, operands...)
}

// fillsSigned reports whether a missing row may be filled with a negative value.
func fillsSigned(e *parser.BinaryExpr) bool {
	signed := func(v *float64) bool { return v != nil && !(*v >= 0) }
	return e.VectorMatching != nil && (signed(e.VectorMatching.FillValues.LHS) || signed(e.VectorMatching.FillValues.RHS))
}

// commutes reports whether swapping the operands keeps labels, values and
// errors. Prometheus treats duplicates on the two sides differently, and they
// can arise once labels are ignored or metrics are mixed.
func commutes(e *parser.BinaryExpr, operands []operand) bool {
	if e.Op != parser.ADD && e.Op != parser.MUL {
		return false
	}
	return e.VectorMatching == nil || e.ShortString() == e.Op.String() &&
		!slices.ContainsFunc(operands, func(o operand) bool { return o.node != nil && o.node.mixed })
}

// compareOperands puts nodes before constants, each in the order of their text.
func compareOperands(a, b operand) int {
	if a.node == nil || b.node == nil {
		return strings.Compare(a.text, b.text)
	}
	return cmp.Or(strings.Compare(a.node.name, b.node.name), bytes.Compare(a.node.digest[:], b.node.digest[:]))
}

// aggregate applies an aggregation to its last operand. If that is a scan, it
// is narrowed to the labels that the aggregation looks at.
func (p *planner) aggregate(f form, at frame, operands ...operand) operand {
	// A ranking drops the fraction of its k.
	if f.parameter = operands[0].value; f.is(aggregation, "topk", "bottomk") && f.k() > 0 {
		operands[0] = literal(float64(f.k()))
	}
	if in := &operands[len(operands)-1]; in.node != nil && in.node.isScan() {
		kept := allLabels()
		if !f.grouping.Without && !f.picksRows() && f.name != "count_values" {
			kept = f.grouping
		}
		in.node = p.rescan(in.node, view{in.node.scan().Selector, kept})
	}
	return p.apply(f, parser.ValueTypeVector, at, operands...)
}

// apply writes an operator around its operands.
func (p *planner) apply(f form, typ parser.ValueType, at frame, operands ...operand) operand {
	opening, separator, closing := f.punctuation()
	var inputs []*node
	var text strings.Builder
	text.WriteString(opening)
	for i, o := range operands {
		if i > 0 {
			text.WriteString(separator)
		}
		switch {
		case o.node != nil:
			inputs, f.parts = append(inputs, o.node), append(f.parts, text.String())
			text.Reset()
		case o.loose && f.class >= unary:
			text.WriteString("(" + o.text + ")")
		default:
			text.WriteString(o.text)
		}
		f.signed = f.signed || o.signed()
	}
	text.WriteString(closing)
	if len(inputs) == 0 {
		return operand{text: text.String(), loose: f.class >= unary}
	}
	f.parts, f.parameter = append(f.parts, text.String()), operands[0].value
	return operand{node: p.formNode(f, typ, at, inputs...)}
}

func (f form) punctuation() (opening, separator, closing string) {
	switch {
	case f.class == unary:
		return f.name, "", ""
	case f.class == binary:
		return "", " " + f.name + " ", ""
	case f.grouping.clause() != "":
		return f.name + f.grouping.clause() + " (", ", ", ")"
	}
	return f.name + "(", ", ", ")"
}

// signed reports whether the operand is a constant that may be negative.
func (o operand) signed() bool {
	if o.value != nil {
		return !(*o.value >= 0)
	}
	return o.node == nil && !strings.HasPrefix(o.text, `"`)
}

func (l lowering) subquery(e *parser.SubqueryExpr) Subquery {
	return Subquery{Window: windowOf(e), Step: cmp.Or(e.Step, l.Defaults.Interval)}
}

// windowOf returns the window of a selector or a subquery, and zero for the rest.
func windowOf(expr parser.Node) Window {
	switch e := expr.(type) {
	case *parser.VectorSelector:
		return anchored(Window{Offset: e.OriginalOffset}, e.Timestamp, e.StartOrEnd)
	case *parser.MatrixSelector:
		w := windowOf(e.VectorSelector)
		w.Range = e.Range
		return w
	case *parser.SubqueryExpr:
		return anchored(Window{Range: e.Range, Offset: e.OriginalOffset}, e.Timestamp, e.StartOrEnd)
	}
	return Window{}
}

func anchored(w Window, timestamp *int64, startOrEnd parser.ItemType) Window {
	switch {
	case timestamp != nil:
		w.Anchor, w.Timestamp = AtTimestamp, *timestamp
	case startOrEnd == parser.START:
		w.Anchor = AtStart
	case startOrEnd == parser.END:
		w.Anchor = AtEnd
	}
	return w
}

// selectorOf returns the selector of an instant or range selector, or nil.
func selectorOf(expr parser.Node) *parser.VectorSelector {
	if m, ok := expr.(*parser.MatrixSelector); ok {
		expr = m.VectorSelector
	}
	s, _ := expr.(*parser.VectorSelector)
	return s
}
