package stats

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/promql"
)

// needs is what a workload's costs depend on.
type needs struct {
	// metrics is keyed as [promql.Workload.Metrics] is: by the name or, failing
	// that, by the matchers on it.
	metrics map[string]*need
	// longestReach is how far back any query reads.
	longestReach time.Duration
	// unparsed holds the sources of queries that cannot be asked about.
	unparsed []string
}

// need is what those costs depend on, of one metric.
type need struct {
	// nameMatchers select the metric, and named is set if they are one equality.
	nameMatchers normal.Selector
	named        bool
	labels       map[string]bool
	// allLabels is set under "without", which groups by the labels it does not name.
	allLabels bool
	uses      []use
	// recorders are the rules that write the metric.
	recorders []promql.Query
}

// use is one selector in one query.
type use struct {
	// matchers leaves out those on the name.
	matchers normal.Selector
	window   time.Duration
	// reach adds to the window the subqueries around it, and a range query's span.
	reach time.Duration
	// groupings are those of the aggregations above it, from the inside out.
	groupings []normal.Grouping
	inPanel   bool
}

func needsOf(ctx context.Context, queries []promql.Query) (needs, error) {
	n := needs{metrics: map[string]*need{}}
	for _, q := range queries {
		if err := ctx.Err(); err != nil {
			return n, err
		}
		if q.Record != "" {
			recorded := n.metric(normal.Selector{{Type: labels.MatchEqual, Name: model.MetricNameLabel, Value: q.Record}})
			recorded.recorders = append(recorded.recorders, q)
		}
		expr, err := promexpr.Parse(q.Expr)
		if err == nil {
			err = promexpr.ResolveDurations(expr, q.Schedule.Step, q.Schedule.Span)
		}
		if err != nil {
			n.unparsed = append(n.unparsed, q.Source)
			continue
		}
		parser.Inspect(expr, func(node parser.Node, above []parser.Node) error {
			if selector, ok := node.(*parser.VectorSelector); ok {
				n.add(q, normal.NewSelector(selector.LabelMatchers), above)
			}
			return nil
		})
	}
	return n, nil
}

func (n *needs) metric(matchers normal.Selector) *need {
	key := matchers.Subject()
	if n.metrics[key] == nil {
		n.metrics[key] = &need{nameMatchers: matchers.Metric(), named: matchers.Name() != "", labels: map[string]bool{}}
	}
	return n.metrics[key]
}

// add notes a selector, and what the operators above it do with its series.
func (n *needs) add(q promql.Query, matchers normal.Selector, above []parser.Node) {
	u := use{matchers: matchers.Filters(), reach: q.Schedule.Span, inPanel: q.Kind == promql.PanelQuery}
	for _, node := range above {
		switch node := node.(type) {
		case *parser.MatrixSelector:
			u.window = node.Range.Truncate(time.Millisecond)
			u.reach += node.Range
		case *parser.SubqueryExpr:
			u.reach += node.Range
		}
	}
	u.reach = min(max(u.reach, 0), maxWindow).Truncate(time.Millisecond)
	u.window = min(u.window, maxWindow)
	n.longestReach = max(n.longestReach, u.reach)

	metric := n.metric(matchers)
	metric.useLabels(u.matchers.Labels().Labels)
	u.groupings = metric.follow(above)
	metric.uses = append(metric.uses, u)
}

// maxWindow is the longest window asked about, and far beyond any server's retention.
const maxWindow = 10 * 365 * 24 * time.Hour

// follow goes up from a selector. It notes the labels that reach an operator
// which uses them, and returns the groupings that the series fall into.
func (n *need) follow(above []parser.Node) []normal.Grouping {
	var groupings []normal.Grouping
	// left holds the metric's labels that the series still have, and made those
	// that a function has written.
	left := normal.Grouping{Without: true}
	var made []string
	useLeft := func(names ...string) {
		own := intersection(left, complement(by(made...)))
		n.useLabels(intersection(own, by(names...)).Labels)
	}
	for _, node := range slices.Backward(above) {
		switch node := node.(type) {
		case *parser.AggregateExpr:
			useLeft(node.Grouping...)
			n.allLabels = n.allLabels || node.Without && left.Without
			g := intersection(left, normal.NewGrouping(node.Grouping, node.Without))
			groupings = append(groupings, g)
			if !keepsLabels(node.Op) {
				left = g
			}
		case *parser.BinaryExpr:
			if node.VectorMatching != nil {
				useLeft(node.VectorMatching.MatchingLabels...)
			}
		case *parser.Call:
			switch node.Func.Name {
			case "histogram_quantile", "histogram_fraction":
				useLeft(model.BucketLabel)
				left = intersection(left, complement(by(model.BucketLabel)))
				groupings = append(groupings, left)
			case "label_replace", "label_join":
				if destination, ok := node.Args[1].(*parser.StringLiteral); ok {
					made = append(made, destination.Val)
				}
			}
		}
	}
	return groupings
}

func keepsLabels(op parser.ItemType) bool {
	return op == parser.TOPK || op == parser.BOTTOMK || op == parser.LIMITK || op == parser.LIMIT_RATIO
}

func (n *need) useLabels(names []string) {
	for _, name := range names {
		if name != model.MetricNameLabel {
			n.labels[name] = true
		}
	}
}

func (n *need) longestReach() time.Duration {
	var longest time.Duration
	for _, u := range n.uses {
		longest = max(longest, u.reach)
	}
	return longest
}
