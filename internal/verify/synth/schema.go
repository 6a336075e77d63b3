package synth

import (
	"maps"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

// targetLabel is on every series, with a value for each target.
const targetLabel = "instance"

// schemaPasses is how many joins in a row a label can cross.
const schemaPasses = 3

// assignLabels gives each metric the labels that are grouped or joined on, and
// gives the two sides of a join on all labels the same ones.
func (w *workload) assignLabels(queries []Query) {
	for pass := range schemaPasses {
		for _, q := range queries {
			parser.Inspect(q.Expr, func(node parser.Node, _ []parser.Node) error {
				w.demand(node, pass == schemaPasses-1)
				return nil
			})
		}
	}
}

func (w *workload) demand(node parser.Node, last bool) {
	switch n := node.(type) {
	case *parser.VectorSelector:
		for _, m := range n.LabelMatchers {
			w.push(n, m.Name)
		}
	case *parser.AggregateExpr:
		w.push(n.Expr, n.Grouping...)
		for _, name := range n.Grouping {
			w.grouped[name]++
		}
	case *parser.Call:
		if target, sources := relabelling(n); target != "" {
			w.push(n.Args[0], sources...)
			for _, source := range sources {
				w.unique[source] = w.unique[source] || w.unique[target]
			}
		}
	case *parser.BinaryExpr:
		if isJoin(n) {
			w.align(n)
			if last && !n.Op.IsSetOperator() {
				w.keyJoin(n)
			}
		}
	}
}

func isJoin(n *parser.BinaryExpr) bool {
	return n.VectorMatching != nil && n.LHS.Type() == parser.ValueTypeVector && n.RHS.Type() == parser.ValueTypeVector
}

// sides returns a join's operands, first the one whose labels the result has.
func sides(n *parser.BinaryExpr) (many, one parser.Expr) {
	if n.VectorMatching != nil && n.VectorMatching.Card == parser.CardOneToMany || n.LHS.Type() != parser.ValueTypeVector {
		return n.RHS, n.LHS
	}
	return n.LHS, n.RHS
}

func (w *workload) align(n *parser.BinaryExpr) {
	many, one := sides(n)
	match := n.VectorMatching
	w.push(one, match.Include...)
	w.push(many, match.MatchingLabels...)
	if match.On {
		w.push(one, match.MatchingLabels...)
		return
	}
	keys := w.output(many)
	maps.Copy(keys, w.output(one))
	for _, name := range match.MatchingLabels {
		delete(keys, name)
	}
	w.push(many, keys.sorted()...)
	w.push(one, keys.sorted()...)
}

// keyJoin makes a join find at most one series where it must.
func (w *workload) keyJoin(n *parser.BinaryExpr) {
	many, one := sides(n)
	match, singles := n.VectorMatching, []parser.Expr{one}
	if match.Card == parser.CardOneToOne {
		singles = append(singles, many)
	}
	for _, side := range singles {
		var reads []*read
		free := slices.Clone(match.MatchingLabels)
		parser.Inspect(side, func(node parser.Node, _ []parser.Node) error {
			if selector, ok := node.(*parser.VectorSelector); ok && w.bySelect[selector] != nil {
				r := w.bySelect[selector]
				reads = append(reads, r)
				free = slices.DeleteFunc(free, func(name string) bool { return r.matchers[name] != nil })
				for _, m := range r.metrics {
					m.joined = m.joined || r.under == nil || r.under.PositionRange().Start < side.PositionRange().Start
				}
			}
			return nil
		})
		finer := slices.ContainsFunc(w.output(side).sorted(), func(name string) bool { return !slices.Contains(match.MatchingLabels, name) })
		for _, r := range reads {
			r.alone = r.alone || match.On && finer && len(free) == 0
		}
		if match.On && finer && len(free) > 0 && !slices.ContainsFunc(free, func(name string) bool { return w.unique[name] }) {
			// The label least grouped on, so that most groups keep several series.
			w.unique[slices.MinFunc(free, func(a, b string) int { return w.grouped[a] - w.grouped[b] })] = true
		}
	}
}

// push asks for labels in the result of an expression.
func (w *workload) push(expr parser.Expr, names ...string) {
	for _, name := range names {
		if name != model.MetricNameLabel {
			w.pushLabel(expr, name, labelNames{})
		}
	}
}

func (w *workload) pushLabel(node parser.Node, name string, visited labelNames) {
	switch n := node.(type) {
	case *parser.VectorSelector:
		if r := w.bySelect[n]; r != nil {
			for _, m := range r.metrics {
				m.labels[name] = true
			}
		} else if !visited[n.Name] {
			visited[n.Name] = true
			for _, producer := range w.producers[n.Name] {
				w.pushLabel(producer, name, visited)
			}
		}
		return
	case *parser.AggregateExpr:
		if !keeps(n, name) {
			return
		}
	case *parser.Call:
		if target, _ := relabelling(n); target == name || n.Func.Name == "histogram_quantile" && name == labels.BucketLabel {
			return
		}
	case *parser.BinaryExpr:
		if many, _ := sides(n); isJoin(n) && n.Op != parser.LOR {
			w.pushLabel(many, name, visited)
			return
		}
	}
	for _, child := range parser.Children(node) {
		w.pushLabel(child, name, visited)
	}
}

// output returns the labels that the result of an expression has so far.
func (w *workload) output(node parser.Node) labelNames { return w.labelsOf(node, labelNames{}) }

func (w *workload) labelsOf(node parser.Node, visited labelNames) labelNames {
	names := labelNames{}
	switch n := node.(type) {
	case *parser.VectorSelector:
		if r := w.bySelect[n]; r != nil {
			for _, m := range r.metrics {
				maps.Copy(names, m.labels)
			}
		} else if !visited[n.Name] {
			visited[n.Name] = true
			names = w.labelsOf(w.producers[n.Name][0], visited)
		}
	case *parser.AggregateExpr:
		names = w.labelsOf(n.Expr, visited)
		maps.DeleteFunc(names, func(name string, _ bool) bool { return !keeps(n, name) })
	case *parser.BinaryExpr:
		many, _ := sides(n)
		names = w.labelsOf(many, visited)
		if match := n.VectorMatching; isJoin(n) && match.Card == parser.CardOneToOne {
			maps.DeleteFunc(names, func(name string, _ bool) bool { return slices.Contains(match.MatchingLabels, name) != match.On })
		} else if isJoin(n) {
			for _, name := range match.Include {
				names[name] = true
			}
		}
	default:
		for _, child := range parser.Children(node) {
			maps.Copy(names, w.labelsOf(child, visited))
		}
		if call, ok := node.(*parser.Call); ok && call.Func.Name == "histogram_quantile" {
			delete(names, labels.BucketLabel)
		}
	}
	return names
}

// keeps reports whether a label of an aggregation's input is in its result.
func keeps(n *parser.AggregateExpr, name string) bool {
	picksSeries := slices.Contains([]parser.ItemType{parser.TOPK, parser.BOTTOMK, parser.LIMITK, parser.LIMIT_RATIO}, n.Op)
	return picksSeries || slices.Contains(n.Grouping, name) != n.Without
}

// relabelling returns the label that a call writes, if any, and those it reads.
func relabelling(call *parser.Call) (target string, sources []string) {
	text := func(arg parser.Expr) string {
		if literal, ok := arg.(*parser.StringLiteral); ok {
			return literal.Val
		}
		return ""
	}
	var args []parser.Expr
	switch call.Func.Name {
	case "label_replace":
		args = call.Args[3:4]
	case "label_join":
		args = call.Args[3:]
	default:
		return "", nil
	}
	for _, arg := range args {
		if source := text(arg); source != "" {
			sources = append(sources, source)
		}
	}
	if target = text(call.Args[1]); slices.Contains(sources, target) {
		return "", nil
	}
	return target, sources
}
