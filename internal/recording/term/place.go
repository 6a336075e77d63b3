package term

import (
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"
)

// NameUse says what the operators above a term do with __name__.
type NameUse uint8

const (
	// NameIgnored means that they drop it, or never look at it.
	NameIgnored NameUse = iota
	// NameGroups means that they tell series apart by it. One name for all of
	// them is as good as another.
	NameGroups
	// NameShows means that the name reaches the result.
	NameShows
)

// Place is what the operators above a term demand of its stand-in. The zero
// value is the top of a recording rule.
type Place struct {
	Name NameUse
	// Sealed is set where nothing may stand in: the term is evaluated at other
	// times, or more is taken from it than labels and values.
	Sealed bool
	// Ordered is set where the order of the series breaks ties. A selector
	// returns them in the storage's order.
	Ordered bool
	// Brittle is set where a change in a value's last bit can grow: in a
	// difference, a test of equality, or a rounding.
	Brittle bool
	// Histograms is set where values are read as native histograms.
	Histograms bool
}

// Below returns the place of operand i of a term that stands at p.
func (p Place) Below(t *Term, i int) Place {
	operator := t.Operator()
	_, subquery := t.Expr.(*parser.SubqueryExpr)
	if i == 1 && t.is("and", "unless") {
		// Only the labels of this side count.
		p = Place{Sealed: p.Sealed}
	}
	p.Name = t.nameUseBelow(p.Name)
	p.Sealed = p.Sealed || subquery || t.is("timestamp", "start_timestamp", "absent", "absent_over_time", "info")
	p.Ordered = p.Ordered || t.is("topk", "bottomk", "limitk")
	p.Brittle = p.Brittle || t.magnifiesRounding()
	if a, ok := t.Expr.(*parser.AggregateExpr); ok && !a.Without && slices.Contains(a.Grouping, model.BucketLabel) {
		p.Histograms = false
	}
	p.Histograms = p.Histograms || strings.HasPrefix(operator, "histogram_")
	return p
}

func (t *Term) nameUseBelow(above NameUse) NameUse {
	binary, isBinary := t.Expr.(*parser.BinaryExpr)
	switch {
	case t.looksAtName():
		return NameShows
	case t.is("or") && above == NameGroups:
		// Its two sides could end up with two names.
		return NameShows
	case t.is("label_replace", "label_join"):
		return max(above, NameGroups)
	case strings.HasPrefix(t.Operator(), "histogram_"):
		return NameGroups
	case t.mergesRows(), t.is("scalar"),
		isBinary && !binary.Op.IsSetOperator() && (binary.ReturnBool || !binary.Op.IsComparisonOperator()):
		return NameIgnored
	}
	// Most functions drop the name, but to assume that none does is safe.
	return above
}

func (t *Term) magnifiesRounding() bool {
	if e, ok := t.Expr.(*parser.BinaryExpr); ok && e.Op.IsComparisonOperator() && t.Args[0].Selectors > 0 && t.Args[1].Selectors > 0 {
		return true
	}
	return t.is("-", "%", "==", "!=", "floor", "ceil", "round", "sgn", "count_values", "stddev", "stdvar", "topk", "bottomk",
		"changes", "resets", "delta", "idelta", "deriv")
}

// Walk calls visit for the term, which stands at p, and for every term in it.
func (t *Term) Walk(p Place, visit func(*Term, Place)) {
	visit(t, p)
	for i, arg := range t.Args {
		arg.Walk(p.Below(t, i), visit)
	}
}
