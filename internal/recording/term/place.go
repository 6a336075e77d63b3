package term

import (
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"
)

// Use is a set of things that are done with a value. The uses of a recorded
// name are uses of its rule's expression too.
type Use uint8

const (
	// Compared values can change a result by their last bit: 0.1 + 0.2 + 0.3 is
	// over 0.6 in one order of adding, and not in another.
	Compared Use = 1 << iota
	// Magnified values can change a result wholly by a small error, as in a
	// difference or a test of equality.
	Magnified
	// Paired values meet another changing value in a binary operator.
	Paired
	// Combined values do so in one other than "and" and "or".
	Combined
	// Missed values give a result by their absence, as in "x or vector(0)".
	Missed
	// AsHistogram values are read as native histograms.
	AsHistogram

	// AnyUse is what a query that cannot be read may do.
	AnyUse = Compared | Magnified | Paired | Combined | Missed
)

// Has reports whether the set holds any of the uses.
func (u Use) Has(uses Use) bool { return u&uses != 0 }

// Place is what the operators above a term demand of its stand-in.
type Place struct {
	Use
	// Sealed is set where nothing may stand in: the term is evaluated at other
	// times, or more is taken from it than labels and values.
	Sealed bool
	// Ordered is set where the order of the series shows: it breaks ties, or
	// rounds a sum that is compared. A selector has the storage's order.
	Ordered bool
	// Blind is set where a name, and a label that the ruler adds to what it
	// records, cannot show: under "by", or at the top of a recording rule.
	Blind bool
	// Condition is set at the top of an alert and on the sides of an "or" there.
	// Each series is an alert, and the absence of one raises no other.
	Condition bool
	// numerator is set for what is divided by another changing value.
	numerator bool
}

// Below returns the place of operand i of a term that stands at p.
func (p Place) Below(t *Term, i int) Place {
	if i == 1 && t.Is("and", "unless") {
		// Only the labels of this side count.
		p.Use &^= Compared | Magnified | AsHistogram
		p.Ordered = false
	}
	_, subquery := t.Expr.(*parser.SubqueryExpr)
	below := Place{
		Use:       p.Use | p.usesBy(t, i),
		Sealed:    p.Sealed || subquery || t.Is("timestamp", "start_timestamp", "absent", "absent_over_time", "info"),
		Ordered:   p.Ordered || t.Is("topk", "bottomk", "limitk") || p.Has(Compared) && t.Is("sum", "avg", "stddev", "stdvar"),
		Blind:     !t.looksAtName() && (t.MergesRows() && t.Closed() || p.Blind && t.isRowWise()),
		Condition: p.Condition && t.isPlainOr(),
		numerator: t.Is("/") && i == 0 && t.Args[1].varies || p.numerator && t.Is("+", "-", "or", "sum"),
	}
	if t.MergesRows() && t.Closed() && t.Labels.Has(model.BucketLabel) {
		below.Use &^= AsHistogram
	}
	return below
}

// usesBy returns what the operator of t, which stands at p, does with operand i.
func (p Place) usesBy(t *Term, i int) Use {
	var uses Use
	add := func(use Use, applies bool) {
		if applies {
			uses |= use
		}
	}
	binary, isBinary := t.Expr.(*parser.BinaryExpr)
	_, isUnary := t.Expr.(*parser.UnaryExpr)
	comparison := isBinary && binary.Op.IsComparisonOperator()
	paired := isBinary && t.Args[0].varies && t.Args[1].varies
	discontinuous := t.Is("%", "==", "!=", "floor", "ceil", "round", "sgn", "count_values", "topk", "bottomk", "changes", "resets")
	subtracts := t.Is("stddev", "stdvar", "stddev_over_time", "stdvar_over_time", "delta", "idelta", "deriv", "predict_linear", "rate", "irate", "increase")

	add(Compared, discontinuous || subtracts || comparison || isUnary || t.Is("-"))
	add(Magnified, discontinuous || subtracts || isUnary)
	// (total - good) / total is 1 - good / total, and no more brittle.
	add(Magnified, paired && t.Is("-") && !p.numerator)
	// "> 0" and "< 1" test for equality with a value that data often has.
	add(Magnified, comparison && (paired || slices.ContainsFunc(t.Args, isZeroOrOne)))
	add(Paired, paired)
	add(Combined, paired && !t.Is("and", "or"))
	add(Missed, t.Is("absent", "absent_over_time", "scalar") || t.Is("unless") && i == 1)
	add(Missed, t.Is("or") && (!p.Condition || !t.isPlainOr()))
	add(Missed, isBinary && binary.VectorMatching != nil && binary.VectorMatching.FillValues != parser.VectorMatchFillValues{})
	add(AsHistogram, strings.HasPrefix(t.Normal.Op, "histogram_"))
	return uses
}

func isZeroOrOne(t *Term) bool {
	number, ok := t.Expr.(*parser.NumberLiteral)
	return ok && (number.Val == 0 || number.Val == 1)
}

// isPlainOr reports whether the term is an "or" that matches on all labels.
func (t *Term) isPlainOr() bool {
	binary, ok := t.Expr.(*parser.BinaryExpr)
	return ok && binary.Op == parser.LOR && !binary.VectorMatching.On && len(binary.VectorMatching.MatchingLabels) == 0
}

// isRowWise reports whether the operator maps each series by its value alone.
func (t *Term) isRowWise() bool {
	if _, binary := t.Expr.(*parser.BinaryExpr); binary {
		return t.IsVector() && len(t.SeriesArgs()) == 1
	}
	return t.Is("abs", "ceil", "floor", "round", "sgn", "sqrt", "exp", "ln", "log2", "log10", "clamp", "clamp_min", "clamp_max")
}

// Walk calls visit for the term, which stands at p, and for every term in it.
func (t *Term) Walk(p Place, visit func(*Term, Place)) {
	visit(t, p)
	for i, arg := range t.Args {
		arg.Walk(p.Below(t, i), visit)
	}
}
