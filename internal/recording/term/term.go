// Package term tells which parts of PromQL expressions are equal, which can be
// derived from which, and what a part's surroundings demand of a stand-in.
package term

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/promexpr"
)

// Term is one node of an expression, less its parentheses. A range selector is
// a leaf.
type Term struct {
	// Expr knows where the term stands in its text, and Normal what it means.
	Expr   parser.Expr
	Normal *normal.Expr
	// Args lists the operands in the order in which they are written.
	Args []*Term
	// Selectors counts the selectors in the term.
	Selectors int
	// Labels holds every label that the term's series can have. If it lists
	// them, as after "by", the term is closed, and its series have no name.
	Labels normal.Grouping
	// varies is set if the value depends on data or on the time.
	varies bool
	// risk is the innermost term that keeps this one from being recorded.
	risk *Term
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
	return build(expr, normal.Of(expr)), nil
}

// build pairs a syntax tree with its normal form.
func build(expr parser.Expr, form *normal.Expr) *Term {
	t := &Term{Expr: promexpr.Unparen(expr), Normal: form}
	if form.Kind == normal.Select {
		t.Selectors = 1
	}
	forms := form.Written()
	for i, operand := range operandsOf(t.Expr) {
		arg := build(operand, forms[i])
		t.Args = append(t.Args, arg)
		t.Selectors += arg.Selectors
		t.varies = t.varies || arg.varies
		t.risk = cmp.Or(t.risk, arg.risk)
	}
	t.varies = t.varies || t.Selectors > 0 || t.readsClock()
	t.Labels = t.labels()
	if t.risk == nil && t.isRisky() {
		t.risk = t
	}
	return t
}

func operandsOf(expr parser.Expr) []parser.Expr {
	switch e := expr.(type) {
	case *parser.Call:
		return e.Args
	case *parser.AggregateExpr:
		if e.Param != nil {
			return []parser.Expr{e.Param, e.Expr}
		}
		return []parser.Expr{e.Expr}
	case *parser.BinaryExpr:
		return []parser.Expr{e.LHS, e.RHS}
	case *parser.UnaryExpr:
		return []parser.Expr{e.Expr}
	case *parser.SubqueryExpr:
		return []parser.Expr{e.Expr}
	}
	return nil
}

// IsPlainName reports whether a metric's name can be written without quotes.
func IsPlainName(name string) bool {
	return model.LegacyValidation.IsValidMetricName(name) && promexpr.IsIdentifier(name)
}

// String returns the term as valid PromQL, the same for all its spellings.
func (t *Term) String() string { return t.Normal.String() }

// All yields the term and every term in it, each before its operands.
func (t *Term) All() iter.Seq[*Term] {
	return func(yield func(*Term) bool) { t.each(yield) }
}

func (t *Term) each(yield func(*Term) bool) bool {
	return yield(t) && !slices.ContainsFunc(t.Args, func(arg *Term) bool { return !arg.each(yield) })
}

// Sources yields the selectors in the term.
func (t *Term) Sources() iter.Seq[*Term] {
	return func(yield func(*Term) bool) {
		t.each(func(part *Term) bool { return !part.IsSelector() || yield(part) })
	}
}

// IsSelector reports whether the term is an instant or a range selector.
func (t *Term) IsSelector() bool { return t.Normal.Kind == normal.Select }

// Range returns the range of a range selector or a subquery, or 0.
func (t *Term) Range() time.Duration { return t.Normal.Window.Range }

// Metric returns the one metric that a selector names, or "".
func (t *Term) Metric() string { return t.Normal.Selector.Name() }

// MaySelect reports whether a selector's matchers on __name__ accept a metric.
func MaySelect(s normal.Selector, metric string) bool {
	return !slices.ContainsFunc(s.Metric(), func(m *labels.Matcher) bool { return !m.Matches(metric) })
}

// Is reports whether the term's function, aggregation or operator is one of these.
func (t *Term) Is(operators ...string) bool { return slices.Contains(operators, t.Normal.Op) }

// IsVector reports whether the term is an instant vector.
func (t *Term) IsVector() bool { return t.Normal.Type == parser.ValueTypeVector }

// Closed reports whether the term's labels are all known.
func (t *Term) Closed() bool { return !t.Labels.Without }

// Trails reports whether all windows of the term follow the evaluation time and
// lie in its past. Only then is what a rule recorded at some moment the value that
// a later query finds for that moment.
func (t *Term) Trails() bool {
	return t.Normal.Window.Trails() && !slices.ContainsFunc(t.Args, func(arg *Term) bool { return !arg.Trails() })
}

// IsSorted reports whether an instant query may get the term's series in an order
// that means something. Recording loses it.
func (t *Term) IsSorted() bool {
	sorts := t.Normal.Sorts() || t.Is("topk", "bottomk")
	return sorts || !t.MergesRows() && slices.ContainsFunc(t.SeriesArgs(), (*Term).IsSorted)
}

// Flickers reports whether the term can have a value for a moment only, however
// long its windows are: it reads the clock, or just a window's last samples.
func (t *Term) Flickers() bool {
	return t.readsClock() || t.Is("last_over_time", "irate", "idelta") || slices.ContainsFunc(t.Args, (*Term).Flickers)
}

// readsClock reports whether the term is a call such as time() or hour().
func (t *Term) readsClock() bool {
	return t.Normal.Kind == normal.Call && len(t.Args) == 0 && !t.Is("pi")
}

// MergesRows reports whether the term is an aggregation with one series a group.
func (t *Term) MergesRows() bool { return t.Normal.Kind == normal.Aggregation && !t.Normal.PicksRows() }
