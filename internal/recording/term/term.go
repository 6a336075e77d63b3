// Package term tells which parts of PromQL expressions are equal, which can be
// derived from which, and what a part's surroundings demand of a stand-in.
package term

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/promexpr"
)

// Term is one node of an expression, less its parentheses. A range selector is
// a leaf.
type Term struct {
	Expr parser.Expr
	// Text is valid PromQL, and the same for all spellings of the term.
	Text string
	// Args lists the operands in the order in which they are written.
	Args []*Term
	// Selectors counts the selectors in the term.
	Selectors int
	// mixed is set if two of the term's series may differ in __name__ alone.
	mixed bool
}

// Parse returns the term of an instant query.
func Parse(source string) (*Term, error) {
	expr, err := promexpr.Parse(source)
	if err != nil {
		return nil, err
	}
	if err := promexpr.ResolveDurations(expr, 0, 0); err != nil {
		return nil, err
	}
	return build(expr), nil
}

func build(expr parser.Expr) *Term {
	t := &Term{Expr: promexpr.Unparen(expr)}
	var operands []parser.Expr
	switch e := t.Expr.(type) {
	case *parser.Call:
		operands = e.Args
	case *parser.AggregateExpr:
		operands, e.Grouping = []parser.Expr{e.Param, e.Expr}, sorted(e.Grouping)
	case *parser.BinaryExpr:
		operands = []parser.Expr{e.LHS, e.RHS}
		if m := e.VectorMatching; m != nil {
			m.MatchingLabels, m.Include = sorted(m.MatchingLabels), sorted(m.Include)
		}
	case *parser.UnaryExpr:
		operands = []parser.Expr{e.Expr}
	case *parser.SubqueryExpr:
		operands = []parser.Expr{e.Expr}
	}
	if s := t.Selector(); s != nil {
		name := t.Metric()
		if s.Name == "" && IsPlainName(name) {
			s.Name = name
		}
		t.Selectors, t.mixed = 1, name == ""
	}
	for _, operand := range operands {
		if operand != nil {
			arg := build(operand)
			t.Args, t.Selectors = append(t.Args, arg), t.Selectors+arg.Selectors
			t.mixed = t.mixed || arg.mixed && !t.mergesRows()
		}
	}
	t.mixed = t.mixed || t.looksAtName()
	t.Text = t.spell(func(arg *Term) string { return arg.Text })
	return t
}

func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// IsPlainName reports whether a metric's name can be written without quotes.
func IsPlainName(name string) bool {
	if !model.LegacyValidation.IsValidMetricName(name) {
		return false
	}
	var item parser.Item
	parser.Lex(name).NextItem(&item)
	return item.Typ == parser.IDENTIFIER || item.Typ == parser.METRIC_IDENTIFIER
}

// spell writes the term's own operator around the given texts of its operands.
func (t *Term) spell(text func(*Term) string) string {
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = text(arg)
	}
	operand := func(i int) string {
		switch t.Args[i].Expr.(type) {
		case *parser.BinaryExpr, *parser.UnaryExpr:
			return "(" + args[i] + ")"
		}
		if strings.ContainsAny(args[i][:1], "+-") {
			return "(" + args[i] + ")"
		}
		return args[i]
	}
	switch e := t.Expr.(type) {
	case *parser.Call:
		return e.Func.Name + "(" + strings.Join(args, ", ") + ")"
	case *parser.AggregateExpr:
		return e.ShortString() + "(" + strings.Join(args, ", ") + ")"
	case *parser.BinaryExpr:
		return operand(0) + " " + e.ShortString() + " " + operand(1)
	case *parser.UnaryExpr:
		return e.Op.String() + operand(0)
	case *parser.SubqueryExpr:
		window := *e
		window.Expr = &parser.VectorSelector{Name: "x"}
		return "(" + args[0] + ")" + strings.TrimPrefix(window.String(), "x")
	case *parser.NumberLiteral:
		return strconv.FormatFloat(e.Val, 'g', -1, 64)
	}
	return t.Expr.String()
}

// All yields the term and every term in it, each before its operands.
func (t *Term) All() iter.Seq[*Term] {
	return func(yield func(*Term) bool) { t.each(yield) }
}

func (t *Term) each(yield func(*Term) bool) bool {
	return yield(t) && !slices.ContainsFunc(t.Args, func(arg *Term) bool { return !arg.each(yield) })
}

// Selector returns the selector of an instant or a range selector, or nil.
func (t *Term) Selector() *parser.VectorSelector {
	expr := t.Expr
	if m, ok := expr.(*parser.MatrixSelector); ok {
		expr = m.VectorSelector
	}
	s, _ := expr.(*parser.VectorSelector)
	return s
}

// Range returns the range of a range selector, or 0.
func (t *Term) Range() time.Duration {
	if m, ok := t.Expr.(*parser.MatrixSelector); ok {
		return m.Range
	}
	return 0
}

// Metric returns the one metric that a selector names, or "".
func (t *Term) Metric() string {
	s := t.Selector()
	if s == nil {
		return ""
	}
	i := slices.IndexFunc(s.LabelMatchers, onName)
	if i < 0 || s.LabelMatchers[i].Type != labels.MatchEqual || slices.ContainsFunc(s.LabelMatchers[i+1:], onName) {
		return ""
	}
	return s.LabelMatchers[i].Value
}

// MaySelect reports whether a selector's matchers on __name__ accept a metric.
func (t *Term) MaySelect(metric string) bool {
	return !slices.ContainsFunc(t.Selector().LabelMatchers, func(m *labels.Matcher) bool { return onName(m) && !m.Matches(metric) })
}

func onName(m *labels.Matcher) bool { return m.Name == model.MetricNameLabel }

// Operator returns the name of the term's function, aggregation or operator.
func (t *Term) Operator() string {
	switch e := t.Expr.(type) {
	case *parser.Call:
		return e.Func.Name
	case *parser.AggregateExpr:
		return e.Op.String()
	case *parser.BinaryExpr:
		return e.Op.String()
	}
	return ""
}

func (t *Term) is(operators ...string) bool { return slices.Contains(operators, t.Operator()) }

// IsVector reports whether the term is an instant vector.
func (t *Term) IsVector() bool { return t.Expr.Type() == parser.ValueTypeVector }

// Recordable reports whether a recording rule can store the term's result,
// which replaces the name of every series.
func (t *Term) Recordable() bool { return t.IsVector() && !t.mixed }

// PicksRows reports whether the term is an aggregation that returns some of
// its input series as they are.
func (t *Term) PicksRows() bool { return t.is("topk", "bottomk", "limitk", "limit_ratio") }

func (t *Term) mergesRows() bool {
	_, aggregates := t.Expr.(*parser.AggregateExpr)
	return aggregates && !t.PicksRows()
}

// looksAtName reports whether the operator reads or writes __name__.
func (t *Term) looksAtName() bool {
	var names []string
	switch e := t.Expr.(type) {
	case *parser.AggregateExpr:
		if !e.Without {
			names = slices.Clone(e.Grouping)
		}
	case *parser.BinaryExpr:
		if m := e.VectorMatching; m != nil {
			names = slices.Concat(m.MatchingLabels, m.Include)
		}
	}
	for _, arg := range t.Args {
		if s, ok := arg.Expr.(*parser.StringLiteral); ok {
			names = append(names, s.Val)
		}
	}
	// limit_ratio samples by a hash of all labels.
	return t.is("limit_ratio") || slices.Contains(names, model.MetricNameLabel)
}
