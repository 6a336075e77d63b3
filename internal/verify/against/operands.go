package against

import (
	"reflect"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/promexpr"
)

// operand is one part of an expression, old and new.
type operand struct {
	old, new parser.Expr
	// joined is set if a partner on the other side of an operator decides which of
	// its series count.
	joined bool
}

// operandsOf splits two expressions at the comparisons and set operators that
// they share. A result such as that of "a > 5 and b > 7" is empty most of the
// time, and hides a wrong a or b.
func operandsOf(o operand) []operand {
	was, wasBinary := promexpr.Unparen(o.old).(*parser.BinaryExpr)
	now, isBinary := promexpr.Unparen(o.new).(*parser.BinaryExpr)
	if !wasBinary || !isBinary || !selectAlike(was, now) {
		return []operand{o}
	}
	joined := o.joined || was.LHS.Type() == was.RHS.Type()
	return append(operandsOf(operand{was.LHS, now.LHS, joined}), operandsOf(operand{was.RHS, now.RHS, joined})...)
}

func selectAlike(a, b *parser.BinaryExpr) bool {
	selects := a.Op.IsComparisonOperator() || a.Op.IsSetOperator()
	return selects && a.Op == b.Op && a.ReturnBool == b.ReturnBool && reflect.DeepEqual(a.VectorMatching, b.VectorMatching)
}

func (o operand) differs() bool {
	return promexpr.Unparen(o.old).String() != promexpr.Unparen(o.new).String()
}

func (o operand) isConstant() bool { return len(selectorsOf(o.old))+len(selectorsOf(o.new)) == 0 }
