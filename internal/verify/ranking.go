package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/prometheus/prometheus/promql/parser"
)

func asRanking(node parser.Node) *parser.AggregateExpr {
	if n, ok := node.(*parser.AggregateExpr); ok && (n.Op == parser.TOPK || n.Op == parser.BOTTOMK) {
		return n
	}
	return nil
}

// rankingAtRoot returns the topk or bottomk that gives an expression's result.
func rankingAtRoot(expr parser.Expr) *parser.AggregateExpr {
	if n, ok := expr.(*parser.ParenExpr); ok {
		return rankingAtRoot(n.Expr)
	}
	return asRanking(expr)
}

// places returns the values in each group of a ranking, best first and NaN last.
func places(ranking *parser.AggregateExpr, all rows) map[string][]float64 {
	groups := map[string][]float64{}
	for _, r := range all {
		if ranking.Op == parser.BOTTOMK {
			r.value = -r.value
		}
		group := r.labels.MatchLabels(!ranking.Without, ranking.Grouping...).String()
		groups[group] = append(groups[group], r.value)
	}
	for _, values := range groups {
		slices.SortFunc(values, func(a, b float64) int { return cmp.Compare(b, a) })
	}
	return groups
}

// ranksAlike reports whether got differs from want only in which of equal
// series it picked.
func (o oracle) ranksAlike(ctx context.Context, ranking *parser.AggregateExpr, want, got rows) bool {
	field, err := o.eval(ctx, ranking.Expr.String())
	if err != nil || len(want) != len(got) {
		return false
	}
	for _, g := range got {
		if truth, ok := field.find(g); !ok || !within(truth.value, g.value, 0) {
			return false
		}
	}
	picked := places(ranking, got)
	for group, values := range places(ranking, want) {
		if !slices.EqualFunc(values, picked[group], func(w, g float64) bool { return within(w, g, 0) }) {
			return false
		}
	}
	return true
}

// hasTie reports whether a ranking in the expression, other than except, must
// choose among equal series.
func (o oracle) hasTie(ctx context.Context, expr parser.Expr, except *parser.AggregateExpr) (found bool) {
	parser.Inspect(expr, func(node parser.Node, _ []parser.Node) error {
		ranking := asRanking(node)
		if ranking == nil || ranking == except {
			return nil
		}
		param, paramErr := o.eval(ctx, ranking.Param.String())
		field, err := o.eval(ctx, ranking.Expr.String())
		if cmp.Or(paramErr, err) == nil {
			for _, values := range places(ranking, field) {
				k := param[0].value
				found = found || 1 <= k && k < float64(len(values)) && within(values[int(k)-1], values[int(k)], 0)
			}
		}
		return nil
	})
	return found
}

// unranked returns an expression without its outermost ranking. Only calls that
// sort or relabel can stand above one that is estimated.
func unranked(expr parser.Expr) parser.Expr {
	if ranking := rankingAtRoot(expr); ranking != nil {
		return ranking.Expr
	}
	switch n := expr.(type) {
	case *parser.ParenExpr:
		return unranked(n.Expr)
	case *parser.Call:
		if len(n.Args) > 0 {
			return &parser.Call{Func: n.Func, Args: append(parser.Expressions{unranked(n.Args[0])}, n.Args[1:]...)}
		}
	}
	return expr
}

// compareHeavyHitters checks what Count-Min promises: each value is within ε
// times the sum of all values. Which series it picks is not promised.
func (o oracle) compareHeavyHitters(ctx context.Context, expr parser.Expr, want, got rows, epsilon float64) verdict {
	field, err := o.eval(ctx, unranked(expr).String())
	if err != nil {
		return verdict{failed, err.Error()}
	}
	if len(got) != len(want) {
		return verdict{differed, fmt.Sprintf("the plan gives %d series, and Prometheus %d", len(got), len(want))}
	}
	total := 0.0
	for _, r := range field {
		if !math.IsNaN(r.value) {
			total += r.value
		}
	}
	for _, g := range got {
		truth, ok := field.find(g)
		if !ok {
			return verdict{differed, otherSeries(nil, rows{g})}
		}
		if !within(truth.value, g.value, epsilon*total) {
			return verdict{missed, fmt.Sprintf("the plan gives %v for %v, and the target allows %v ± %v", g.value, g, truth.value, epsilon*total)}
		}
	}
	return verdict{}
}
