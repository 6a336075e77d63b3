package estimate

import (
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/normal"
)

func (e *Estimator) estimate(x *normal.Expr) Shape {
	switch {
	case x.Kind == normal.Select:
		return e.Select(x.Selector, x.Window.Range)
	case x.Kind == normal.Subquery:
		s := *e.Of(x.Args[0])
		s.Interval = e.Step(x)
		s.Samples = max(s.SamplesIn(x.Window.Range), 1)
		return s
	case x.Constant:
		unsigned := x.Kind == normal.String || x.Kind == normal.Number && x.Value >= 0
		return Shape{Rows: Rows{Series: 1}, Samples: 1, Signed: !unsigned}
	}
	s := Shape{Rows: e.rows(x), Samples: 1, Signed: !keepsSign(x)}
	for _, arg := range x.Args {
		operand := e.Of(arg)
		s.Signed = s.Signed || operand.Signed
		s.Buckets = max(s.Buckets, operand.Buckets)
	}
	if counts(x) {
		s.Signed = false
	}
	if counts(x) || readsHistograms(x) {
		s.Buckets = 0
	}
	return s
}

func (e *Estimator) rows(x *normal.Expr) Rows {
	vectors := x.Vectors()
	if len(vectors) == 0 || x.Type == parser.ValueTypeScalar || x.Is(normal.Call, "absent", "absent_over_time") {
		return Rows{Series: 1}
	}
	in := e.Of(vectors[0]).Rows
	switch {
	case x.PicksRows():
		if k, ok := x.Parameter(); ok && k >= 1 && x.Op != "limit_ratio" {
			return in.withSeries(min(in.Series, k*in.Group(x.Grouping).Series))
		}
	case x.Kind == normal.Aggregation:
		return in.Group(x.Grouping)
	case x.Is(normal.Call, "histogram_quantile", "histogram_fraction"):
		return in.withSeries(shrunk(in.Series, 1/max(in.labels[model.BucketLabel], 1)))
	case x.Is(normal.Call, "label_replace", "label_join"):
		in.groups = nil
	case x.Kind == normal.Binary && len(vectors) == 2:
		return joined(x, in, e.Of(vectors[1]).Rows)
	case x.Matching != nil:
		// The other side is a constant vector, which can supply a row.
		return in.withSeries(max(in.Series, 1))
	}
	return in
}

// joined returns the rows of an operator between two vectors.
func joined(x *normal.Expr, left, right Rows) Rows {
	card, fill := x.Matching.Card, x.Matching.FillValues
	switch {
	case x.Op == "or":
		left.groups = nil
		return left.withSeries(left.Series + right.Series)
	case fill.LHS != nil || fill.RHS != nil:
		return left.withSeries(max(left.Series, right.Series))
	case left.Series == 0 || right.Series == 0 && x.Op != "unless":
		return Rows{}
	case card == parser.CardOneToMany, card == parser.CardOneToOne && right.Series < left.Series:
		return right.withSeries(right.Series)
	}
	return left.withSeries(left.Series)
}

// counts reports whether the operator's value is a count, whatever it reads.
func counts(x *normal.Expr) bool {
	return x.Is(normal.Aggregation, "count", "count_values", "group") ||
		x.Is(normal.Call, "count_over_time", "present_over_time", "changes", "resets", "absent", "absent_over_time")
}

// keepsSign reports whether operands that are not negative give such a value.
func keepsSign(x *normal.Expr) bool {
	switch {
	case x.Kind == normal.Binary:
		return x.Op != "-" && !fillsSigned(x.Matching)
	case x.Op == "quantile" || x.Op == "quantile_over_time":
		return x.HasRank()
	}
	return x.Kind == normal.Aggregation || x.KeepsValues() || x.Is(normal.Call,
		"rate", "increase", "irate", "abs", "sqrt", "ceil", "floor", "scalar", "vector",
		"sum_over_time", "avg_over_time", "min_over_time", "max_over_time", "last_over_time")
}

// fillsSigned reports whether a missing row may be filled with a negative value.
func fillsSigned(m *parser.VectorMatching) bool {
	signed := func(v *float64) bool { return v != nil && !(*v >= 0) }
	return m != nil && slices.ContainsFunc([]*float64{m.FillValues.LHS, m.FillValues.RHS}, signed)
}
