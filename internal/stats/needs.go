package stats

import (
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/promql"
)

// need is what a workload's costs depend on, of one metric.
type need struct {
	labels map[string]bool
	// allLabels is set under "without", which groups by the labels it does not name.
	allLabels bool
}

type needs struct {
	metrics map[string]*need
	// unnamed and unparsed hold the sources of queries that cannot be asked about.
	unnamed, unparsed []string
}

func needsOf(queries []promql.Query) needs {
	n := needs{metrics: map[string]*need{}}
	for _, q := range queries {
		expr, err := promexpr.Parse(q.Expr)
		if err != nil {
			n.unparsed = append(n.unparsed, q.Source)
			continue
		}
		parser.Inspect(expr, func(node parser.Node, above []parser.Node) error {
			if selector, ok := node.(*parser.VectorSelector); ok && !n.add(selector.LabelMatchers, above) {
				n.unnamed = append(n.unnamed, q.Source)
			}
			return nil
		})
	}
	n.unnamed = slices.Compact(n.unnamed)
	return n
}

// add notes the labels that a selector and the operators above it use. It
// reports false if the selector names no single metric.
func (n *needs) add(matchers []*labels.Matcher, above []parser.Node) bool {
	i := slices.IndexFunc(matchers, func(m *labels.Matcher) bool {
		return m.Name == model.MetricNameLabel && m.Type == labels.MatchEqual && m.Value != ""
	})
	if i < 0 {
		return false
	}
	metric := n.metrics[matchers[i].Value]
	if metric == nil {
		metric = &need{labels: map[string]bool{}}
		n.metrics[matchers[i].Value] = metric
	}
	for _, m := range matchers {
		metric.use(m.Name)
	}
	metric.useAbove(above)
	return true
}

// useAbove notes the labels of a selector that reach an operator which uses them.
func (n *need) useAbove(above []parser.Node) {
	made := map[string]bool{} // on the way up, and so not the metric's
	use := func(names ...string) {
		for _, name := range names {
			if !made[name] {
				n.use(name)
			}
		}
	}
	for _, node := range slices.Backward(above) {
		switch node := node.(type) {
		case *parser.AggregateExpr:
			use(node.Grouping...)
			n.allLabels = n.allLabels || node.Without
			if !node.Without && !keepsLabels(node.Op) {
				return
			}
		case *parser.BinaryExpr:
			if node.VectorMatching != nil {
				use(node.VectorMatching.MatchingLabels...)
			}
		case *parser.Call:
			switch node.Func.Name {
			case "histogram_quantile", "histogram_fraction":
				use(model.BucketLabel)
			case "label_replace", "label_join":
				if destination, ok := node.Args[1].(*parser.StringLiteral); ok {
					made[destination.Val] = true
				}
			}
		}
	}
}

func keepsLabels(op parser.ItemType) bool {
	return op == parser.TOPK || op == parser.BOTTOMK || op == parser.LIMITK || op == parser.LIMIT_RATIO
}

func (n *need) use(names ...string) {
	for _, name := range names {
		if name != model.MetricNameLabel {
			n.labels[name] = true
		}
	}
}
