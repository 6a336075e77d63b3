package term

import (
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/normal"
)

// SeriesArgs returns the operands that are instant or range vectors.
func (t *Term) SeriesArgs() []*Term {
	return slices.DeleteFunc(slices.Clone(t.Args), func(arg *Term) bool {
		return !arg.IsVector() && arg.Expr.Type() != parser.ValueTypeMatrix
	})
}

// labels derives [Term.Labels] from the operands'.
func (t *Term) labels() normal.Grouping {
	operands := t.SeriesArgs()
	switch {
	case t.IsSelector(), t.looksAtName(), t.Is("absent", "absent_over_time", "info", "count_values", "histogram_quantiles"):
		return normal.AllLabels()
	case len(operands) == 0:
		return normal.Grouping{}
	case len(operands) == 2:
		return joinedLabels(t.Expr, operands[0].Labels, operands[1].Labels)
	case t.Is("label_replace", "label_join"):
		return operands[0].Labels.Union(normal.NewGrouping([]string{t.target()}, false))
	case t.Is("histogram_quantile", "histogram_fraction"):
		return less(operands[0].Labels, model.BucketLabel)
	case !t.MergesRows():
		return operands[0].Labels
	}
	aggregation := t.Expr.(*parser.AggregateExpr)
	if aggregation.Without {
		return less(operands[0].Labels, aggregation.Grouping...)
	}
	return normal.NewGrouping(aggregation.Grouping, false)
}

func joinedLabels(expr parser.Expr, left, right normal.Grouping) normal.Grouping {
	join, ok := expr.(*parser.BinaryExpr)
	if !ok {
		return normal.AllLabels()
	}
	switch m := join.VectorMatching; {
	case join.Op == parser.LOR:
		return left.Union(right)
	case join.Op.IsSetOperator():
		return left
	case m.Card == parser.CardManyToOne:
		return left.Union(normal.NewGrouping(m.Include, false))
	case m.Card == parser.CardOneToMany:
		return right.Union(normal.NewGrouping(m.Include, false))
	case m.On:
		return normal.NewGrouping(m.MatchingLabels, false)
	default:
		return less(left, m.MatchingLabels...)
	}
}

// less returns a set without some labels.
func less(set normal.Grouping, names ...string) normal.Grouping {
	if set.Without {
		return normal.NewGrouping(slices.Concat(set.Labels, names), true)
	}
	return normal.NewGrouping(slices.DeleteFunc(slices.Clone(set.Labels), normal.NewGrouping(names, false).Has), false)
}

// target returns the label that label_replace or label_join writes.
func (t *Term) target() string {
	if name, ok := t.Args[1].Expr.(*parser.StringLiteral); ok {
		return name.Val
	}
	return model.MetricNameLabel
}

// Risk returns the part of the term that can fail on some data, or that tells
// series apart by their name, which recording replaces. It returns nil if a
// recording rule can always store the term.
func (t *Term) Risk() *Term { return t.risk }

// isRisky judges the term's own operator, given operands with no risk: the
// series of each are distinct without their name.
func (t *Term) isRisky() bool {
	if t.IsSelector() {
		return t.Metric() == ""
	}
	if t.looksAtName() {
		return true
	}
	switch e := t.Expr.(type) {
	case *parser.Call:
		// To overwrite a label can make two series equal.
		return e.Func.Experimental || t.Is("label_replace", "label_join") && t.Args[0].Labels.Has(t.target())
	case *parser.AggregateExpr:
		// A parameter that is computed can be out of range.
		return t.Is("count_values") || e.Param != nil && t.Args[0].varies
	case *parser.BinaryExpr:
		return len(t.SeriesArgs()) == 2 && isRiskyJoin(e, t.Args[0].Labels, t.Args[1].Labels)
	}
	return false
}

func isRiskyJoin(join *parser.BinaryExpr, left, right normal.Grouping) bool {
	m := join.VectorMatching
	matched := normal.NewGrouping(m.MatchingLabels, !m.On)
	switch {
	case join.Op == parser.LOR:
		// Its two sides can have two names.
		return left.Without || right.Without
	case join.Op.IsSetOperator():
		return false
	case m.FillValues.LHS != nil || m.FillValues.RHS != nil:
		return true
	case m.Card == parser.CardManyToOne:
		return !matched.Holds(right) || slices.ContainsFunc(m.Include, left.Has)
	case m.Card == parser.CardOneToMany:
		return !matched.Holds(left) || slices.ContainsFunc(m.Include, right.Has)
	default:
		return !matched.Holds(left) || !matched.Holds(right)
	}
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
	return t.Is("limit_ratio") || slices.ContainsFunc(names, reserved)
}

// SamplesPerSeries returns the fewest samples that an evaluation reads for each
// series that it returns, whatever the data: 2 for a rate, and 0 for vector(1).
func (t *Term) SamplesPerSeries() float64 {
	operands := t.SeriesArgs()
	switch {
	case t.IsSelector():
		return 1
	case len(operands) == 0, t.Is("absent", "absent_over_time", "scalar", "histogram_quantiles"):
		return 0
	case t.Is("rate", "irate", "increase", "delta", "idelta", "deriv", "predict_linear"):
		return 2 * operands[0].SamplesPerSeries()
	}
	fewest := operands[0].SamplesPerSeries()
	for _, operand := range operands[1:] {
		fewest = min(fewest, operand.SamplesPerSeries())
	}
	return fewest
}
