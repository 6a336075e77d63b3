package promql

import (
	"cmp"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/cardinality"
)

// shape estimates a node's value.
func (p *planner) shape(n *node) shape {
	s, ok := p.shapes[n]
	if !ok {
		s = p.estimate(n)
		p.shapes[n] = s
	}
	return s
}

func (p *planner) estimate(n *node) shape {
	switch o := n.operator.(type) {
	case Scan:
		s := p.selection(o.Selector)
		s.samples = max(s.samplesIn(cmp.Or(o.Ends, o.Window.Range)), 1)
		return s
	case Subquery:
		s := p.shape(n.inputs[0])
		s.interval = o.Step
		s.samples = max(s.samplesIn(o.Window.Range), 1)
		return s
	}
	s := shape{Set: p.rows(n), samples: 1, signed: n.form.signed || !n.form.keepsSign()}
	for _, in := range n.operands() {
		operand := p.shape(in)
		s.signed, s.histograms = s.signed || operand.signed, s.histograms || operand.histograms
	}
	if n.form.counts() {
		s.signed, s.histograms = false, false
	}
	s.histograms = s.histograms && !strings.HasPrefix(n.form.name, "histogram_")
	return s
}

// operands returns a node's inputs, or the scans inside it.
func (n *node) operands() []*node {
	operands := n.inputs
	for _, read := range n.reads {
		operands = append(operands, read.scan)
	}
	return operands
}

// vectors returns the operands that are not scalars.
func (n *node) vectors() []*node {
	var vectors []*node
	for _, in := range n.operands() {
		if in.typ != parser.ValueTypeScalar {
			vectors = append(vectors, in)
		}
	}
	return vectors
}

func (p *planner) rows(n *node) cardinality.Set {
	f, vectors := n.form, n.vectors()
	if len(vectors) == 0 || n.typ == parser.ValueTypeScalar || f.is(call, "absent", "absent_over_time") {
		return cardinality.Set{Series: 1}
	}
	in := p.shape(vectors[0]).Set
	switch {
	case f.picksRows():
		if f.parameter != nil && *f.parameter >= 1 && f.name != "limit_ratio" {
			in.Series = min(in.Series, *f.parameter*f.grouping.of(in).Series)
		}
	case f.class == aggregation:
		return f.grouping.of(in)
	case f.is(call, "histogram_quantile", "histogram_fraction"):
		in.Series = max(in.Series/max(in.Labels["le"], 1), 1)
	case f.class == binary && len(vectors) == 2:
		return joined(f, in, p.shape(vectors[1]).Set)
	}
	return in
}

func (g Grouping) of(s cardinality.Set) cardinality.Set { return s.Group(g.Labels, g.Without) }

func joined(f form, left, right cardinality.Set) cardinality.Set {
	switch {
	case f.symbol() == "or":
		left.Series = min(left.Series+right.Series, maxSeries)
	case f.matching.Card == parser.CardOneToMany,
		f.matching.Card == parser.CardOneToOne && right.Series < left.Series:
		return right
	}
	return left
}

// symbol returns a binary operator without its modifiers.
func (f form) symbol() string {
	symbol, _, _ := strings.Cut(f.name, " ")
	return symbol
}

// counts reports whether the operator's value is a count, whatever it reads.
func (f form) counts() bool {
	return f.is(aggregation, "count", "count_values", "group") ||
		f.is(call, "count_over_time", "present_over_time", "changes", "resets", "absent", "absent_over_time")
}

// keepsSign reports whether operands that are not negative give such a value.
func (f form) keepsSign() bool {
	switch f.class {
	case constant:
		return true
	case binary:
		return f.symbol() != "-"
	case aggregation:
		return f.name != "quantile" || f.hasRank()
	default:
		return f.relabels() || f.name == "quantile_over_time" && f.hasRank() || f.is(call,
			"rate", "increase", "irate", "abs", "sqrt", "ceil", "floor", "scalar", "vector",
			"sum_over_time", "avg_over_time", "min_over_time", "max_over_time", "last_over_time")
	}
}

// relabels reports whether the operator leaves every value as it is.
func (f form) relabels() bool {
	return f.is(call, "label_replace", "label_join", "sort", "sort_desc", "sort_by_label", "sort_by_label_desc")
}

// hasRank reports whether the parameter is a number from 0 to 1.
func (f form) hasRank() bool { return f.parameter != nil && *f.parameter >= 0 && *f.parameter <= 1 }

// k returns the parameter as topk reads it, or 0 if it is not a usable number.
func (f form) k() int {
	if f.parameter == nil || !(*f.parameter >= 1 && *f.parameter <= 1e9) {
		return 0
	}
	return int(*f.parameter)
}
