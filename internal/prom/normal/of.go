package normal

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/promexpr"
)

const quotedNameLabel = `"__name__"`

// Of returns the normal form of a syntax tree, which it leaves as it is. The
// tree's durations must be resolved, as by [promexpr.ResolveDurations].
func Of(syntax parser.Expr) *Expr {
	switch s := promexpr.Unparen(syntax).(type) {
	case *parser.NumberLiteral:
		return number(s.Val)
	case *parser.VectorSelector, *parser.MatrixSelector:
		return selector(s, func(_, normal Selector) string { return normal.String() })
	case *parser.SubqueryExpr:
		window := anchored(Window{Range: s.Range, Offset: s.OriginalOffset}, s.Timestamp, s.StartOrEnd)
		return finish(Expr{Kind: Subquery, Type: s.Type(), Window: window, Step: s.Step, Args: []*Expr{Of(s.Expr)}})
	case *parser.Call:
		return call(s)
	case *parser.AggregateExpr:
		return aggregation(s)
	case *parser.UnaryExpr:
		operand := Of(s.Expr)
		return finish(Expr{Kind: Unary, Type: operand.Type, Op: s.Op.String(), Args: []*Expr{operand}})
	case *parser.BinaryExpr:
		return binaryOperator(s)
	case *parser.StringLiteral:
		return finish(Expr{Kind: String, Type: s.Type(), text: strconv.Quote(s.Val)})
	default:
		return finish(Expr{Kind: String, Type: s.Type(), text: s.String()})
	}
}

func number(v float64) *Expr {
	return finish(Expr{Kind: Number, Type: parser.ValueTypeScalar, Value: v, text: strconv.FormatFloat(v, 'g', -1, 64)})
}

// selector returns an instant or a range selector, whose matchers spell writes.
// For any other syntax it returns the usual form.
func selector(syntax parser.Expr, spell func(written, normal Selector) string) *Expr {
	var window Window
	inner := promexpr.Unparen(syntax)
	if m, ok := inner.(*parser.MatrixSelector); ok {
		window.Range, inner = m.Range, m.VectorSelector
	}
	s, ok := inner.(*parser.VectorSelector)
	if !ok {
		return Of(syntax)
	}
	window.Offset = s.OriginalOffset
	var extension string
	switch {
	case s.Anchored:
		extension = "anchored"
	case s.Smoothed:
		extension = "smoothed"
	}
	matchers := NewSelector(s.LabelMatchers)
	return finish(selecting(matchers, anchored(window, s.Timestamp, s.StartOrEnd), extension, spell(s.LabelMatchers, matchers)))
}

func call(s *parser.Call) *Expr {
	e := Expr{Kind: Call, Type: s.Type(), Op: s.Func.Name}
	for i, arg := range s.Args {
		switch {
		case e.Is(Call, "absent", "absent_over_time"):
			e.Args = append(e.Args, selector(arg, spellUnderAbsent))
		case e.Op == "info" && i == 1:
			// The parser takes no bare name here.
			e.Args = append(e.Args, selector(arg, func(_, normal Selector) string { return normal.inBraces() }))
		default:
			e.Args = append(e.Args, Of(arg))
		}
	}
	return finish(e)
}

// spellUnderAbsent keeps the matchers as they are written if two are on one
// label, since the labels of absent's result then depend on their order.
func spellUnderAbsent(written, normal Selector) string {
	if len(normal.Labels().Labels) < len(written) {
		return written.String()
	}
	return normal.String()
}

func aggregation(s *parser.AggregateExpr) *Expr {
	e := Expr{Kind: Aggregation, Type: s.Type(), Op: s.Op.String(), Grouping: NewGrouping(s.Grouping, s.Without)}
	if s.Param != nil {
		e.Args = append(e.Args, Of(s.Param))
	}
	e.Args = append(e.Args, Of(s.Expr))
	if e.Is(Aggregation, "topk", "bottomk") && e.K() > 0 {
		e.Args[0] = number(float64(e.K()))
	}
	return finish(e)
}

func binaryOperator(s *parser.BinaryExpr) *Expr {
	left, right := Of(s.LHS), Of(s.RHS)
	e := Expr{Kind: Binary, Type: parser.ValueTypeVector, Op: s.Op.String(), Args: []*Expr{left, right}}
	if left.Type == parser.ValueTypeScalar && right.Type == parser.ValueTypeScalar {
		e.Type = parser.ValueTypeScalar
	}
	if s.VectorMatching != nil {
		e.Matching = new(*s.VectorMatching)
		e.Matching.MatchingLabels = sorted(e.Matching.MatchingLabels)
		e.Matching.Include = sorted(e.Matching.Include)
	}
	e.text = (&parser.BinaryExpr{Op: s.Op, ReturnBool: s.ReturnBool, VectorMatching: e.Matching}).ShortString()
	if e.commutes() && Compare(left, right) > 0 {
		slices.Reverse(e.Args)
		e.swapped = true
	}
	return finish(e)
}

// commutes reports whether swapping the operands keeps labels, values and
// errors. Prometheus treats duplicates on the two sides differently, and they
// can arise once labels are ignored or two series differ in their name alone.
func (e *Expr) commutes() bool {
	if !e.Is(Binary, "+", "*") {
		return false
	}
	return e.Matching == nil || e.text == e.Op && !e.Args[0].twins && !e.Args[1].twins
}

// Compare puts constants last, and otherwise orders expressions by their text.
func Compare(a, b *Expr) int {
	switch {
	case a.Constant && !b.Constant:
		return 1
	case b.Constant && !a.Constant:
		return -1
	}
	return cmp.Or(strings.Compare(a.brief, b.brief), bytes.Compare(a.ID[:], b.ID[:]))
}
