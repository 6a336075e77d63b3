package promql

import (
	"slices"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// addResults gives each result group the candidates that need no sharing rule.
// The first is exact, and is the one that the baseline runs.
func (p *planner) addResults() {
	for _, n := range p.used {
		if p.err() != nil {
			return
		}
		switch n.operator.(type) {
		case Verbatim:
			p.addVerbatim(n)
		case Subquery:
			w := work{operations: n.rows * p.shape(n).samples * opcost.ScanSample}
			p.memo.Add(p.candidate(n.group, Payload{Operator: n.operator}, w, memo.Input{Group: n.inputs[0].id}))
		case Evaluate:
			p.addExact(n)
			for _, family := range p.sketchesOf(n) {
				if slices.Contains(p.Deployment.Sketches, family) {
					p.addEstimates(n, family)
				}
			}
		}
	}
}

func (p *planner) addExact(n *node) {
	family := p.seriesFamily(n)
	if p.isQuantile(n) {
		family = Sort
	}
	if family != "" {
		p.finalize(n, family, sizing{}, nil)
		return
	}
	inputs := make([]memo.Input, len(n.inputs))
	for i, in := range n.inputs {
		inputs[i] = memo.Input{Group: in.id, Passes: p.passes(n)}
	}
	p.memo.Add(p.candidate(n.group, Payload{Operator: n.operator}, work{operations: p.operations(n)}, inputs...))
	if isDistinctCount(n) {
		p.finalize(n, HashSet, sizing{}, nil)
	}
}

// operations returns the time to evaluate an operator as it is written.
func (p *planner) operations(n *node) float64 {
	f, vectors := n.form, n.vectors()
	if len(vectors) == 0 {
		return opcost.FunctionRow
	}
	in := p.shape(vectors[0])
	switch {
	case len(vectors) == 2:
		return (in.Series + p.shape(vectors[1]).Series) * opcost.JoinRow
	case vectors[0].typ == parser.ValueTypeMatrix:
		if family := familyOf(f.name); family != "" {
			c := family.cost(Size{}, in.samples)
			return in.Series * (c.build + c.finalize)
		}
		return in.Series * (in.samples*opcost.RangeSample + opcost.FunctionRow)
	case f.picksRows(), f.is(aggregation, "quantile"):
		ranked := in.Series / f.grouping.of(in.Set).Series
		if k := f.k(); k > 0 && f.picksRows() {
			ranked = min(ranked, float64(k))
		}
		return in.Series*(aggregateRow(f.grouping, 0)+sortRow(ranked)) + n.rows*opcost.FinalizeExact
	case f.is(aggregation, "avg", "stddev", "stdvar"):
		return in.Series * aggregateRow(f.grouping, 2)
	case f.class == aggregation:
		return in.Series * aggregateRow(f.grouping, 1)
	case f.is(call, "sort", "sort_desc", "sort_by_label", "sort_by_label_desc"):
		return in.Series * sortRow(in.Series)
	case f.is(call, "histogram_quantile", "histogram_quantiles", "histogram_fraction", "label_replace", "label_join"):
		return in.Series * opcost.JoinRow
	}
	return in.Series * opcost.FunctionRow
}
