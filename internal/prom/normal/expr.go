// Package normal gives all spellings of a PromQL expression one form.
//
// These make no difference: parentheses, comments, the order of matchers and of
// listed labels, {__name__="m"} for m, 60s for 1m, a fraction in the k of topk,
// and the order of the operands of + and * wherever Prometheus treats both
// orders alike. So these two have one [ID], and both print as the second:
//
//	2 * sum(rate({b="y", __name__="m", a="x"}[300s])) by (job)
//	sum by (job) (rate(m{a="x",b="y"}[5m])) * 2
package normal

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/prometheus/prometheus/promql/parser"
)

// Expr is an expression in normal form. It never changes once it is made.
type Expr struct {
	ID   ID
	Kind Kind
	Type parser.ValueType
	// Op is the name of a function or an aggregation, or an operator's symbol.
	Op string
	// Args lists the operands. An aggregation's parameter comes first.
	Args []*Expr

	// Value is that of a [Number].
	Value float64
	// Selector is set for a [Select], and Window for that or a [Subquery].
	Selector Selector
	Window   Window
	// Extension is "anchored" or "smoothed" for a selector that says so.
	Extension string
	// Step is that of a [Subquery], or 0 if it states none.
	Step time.Duration
	// Grouping is that of an [Aggregation].
	Grouping Grouping
	// Matching is set for a [Binary] operator between two vectors.
	Matching *parser.VectorMatching

	// Constant is set if the expression holds no selector and no subquery.
	Constant bool
	// Mixed is set if some selector in the expression may read several metrics.
	Mixed bool

	// text is a leaf's whole text, or a binary operator with its modifiers.
	text string
	// brief is the text of the whole expression, abbreviated.
	brief string
	// swapped is set if the two operands were written in the other order.
	swapped bool
	// twins is set if two series may differ in __name__ alone.
	twins bool
}

// ID is equal for two expressions exactly if their normal forms are.
type ID [sha256.Size]byte

// Kind says what the outermost operator of an expression is.
type Kind uint8

// The kinds of expression.
const (
	Number Kind = iota
	String
	// Select is an instant selector or, with a range, a range selector.
	Select
	Subquery
	Call
	Aggregation
	Unary
	Binary
)

// Is reports whether the expression is of a kind, with one of the operators.
func (e *Expr) Is(kind Kind, ops ...string) bool { return e.Kind == kind && slices.Contains(ops, e.Op) }

// Written returns the operands in the order in which they were written.
func (e *Expr) Written() []*Expr {
	if e.swapped {
		return []*Expr{e.Args[1], e.Args[0]}
	}
	return e.Args
}

// Walk calls visit for the expression, and then for everything in it.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// Vectors returns the operands that give series and are not constant.
func (e *Expr) Vectors() []*Expr {
	var vectors []*Expr
	for _, arg := range e.Args {
		if !arg.Constant && arg.Type != parser.ValueTypeScalar {
			vectors = append(vectors, arg)
		}
	}
	return vectors
}

// Parameter returns the first operand, if that is a number.
func (e *Expr) Parameter() (float64, bool) {
	if len(e.Args) == 0 || e.Args[0].Kind != Number {
		return 0, false
	}
	return e.Args[0].Value, true
}

// HasRank reports whether the parameter is a number from 0 to 1.
func (e *Expr) HasRank() bool {
	rank, ok := e.Parameter()
	return ok && rank >= 0 && rank <= 1
}

// K returns the parameter as topk reads it, or 0 if it is not a usable number.
func (e *Expr) K() int {
	const maxK = 1e9
	if k, ok := e.Parameter(); ok && k >= 1 && k <= maxK {
		return int(k)
	}
	return 0
}

// PicksRows reports whether an aggregation returns some of its input's rows.
func (e *Expr) PicksRows() bool {
	return e.Is(Aggregation, "topk", "bottomk", "limitk", "limit_ratio")
}

// Sorts reports whether a function only sorts its input.
func (e *Expr) Sorts() bool {
	return e.Is(Call, "sort", "sort_desc", "sort_by_label", "sort_by_label_desc")
}

// KeepsValues reports whether a function only sorts or relabels its input.
func (e *Expr) KeepsValues() bool { return e.Sorts() || e.Is(Call, "label_replace", "label_join") }

// Aggregate returns an aggregation that takes no parameter, such as a sum.
func Aggregate(op string, g Grouping, input *Expr) *Expr {
	return finish(Expr{Kind: Aggregation, Type: parser.ValueTypeVector, Op: op, Grouping: g, Args: []*Expr{input}})
}

// Selecting returns an instant selector or, if the window has a range, a range
// selector.
func Selecting(s Selector, w Window) *Expr {
	return finish(selecting(s, w, "", s.String()))
}

func selecting(s Selector, w Window, extension, selectorText string) Expr {
	e := Expr{Kind: Select, Type: parser.ValueTypeVector, Selector: s, Window: w, Extension: extension}
	if w.Range > 0 {
		e.Type = parser.ValueTypeMatrix
		selectorText += "[" + Duration(w.Range) + "]"
	}
	if extension != "" {
		selectorText += " " + extension
	}
	e.text = selectorText + w.Modifiers()
	return e
}

// Replacing returns the expression with another operand in place of one of its own.
func (e *Expr) Replacing(old, replacement *Expr) *Expr {
	changed := *e
	changed.Args = slices.Clone(e.Args)
	for i, arg := range e.Args {
		if arg.ID == old.ID {
			changed.Args[i] = replacement
		}
	}
	return finish(changed)
}

// finish fills in what follows from an expression's operator and operands.
func finish(e Expr) *Expr {
	e.Constant = e.Kind != Select && e.Kind != Subquery
	e.Mixed = e.Kind == Select && e.Selector.Name() == ""
	e.twins = e.Mixed || e.Is(Binary, "or") || e.Kind == String && e.text == quotedNameLabel
	identity := make([]byte, 0, 256)
	for _, arg := range e.Args {
		e.Constant = e.Constant && arg.Constant
		e.Mixed = e.Mixed || arg.Mixed
		e.twins = e.twins || arg.twins
		identity = append(identity, arg.ID[:]...)
	}
	identity = append(identity, e.Spell(func(*Expr) string { return "$" })...)
	e.ID = sha256.Sum256(identity)
	e.brief = Abbreviate(e.Spell(func(arg *Expr) string { return e.Enclose(arg, arg.brief) }))
	return &e
}
