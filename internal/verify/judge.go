package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/memo"
)

// verdict is what one evaluation of one query shows.
type verdict struct {
	kind   verdictKind
	detail string
}

type verdictKind uint8

const (
	// agreed means that both sides gave the same numbers.
	agreed verdictKind = iota
	// empty means that both gave nothing, or only NaNs.
	empty
	// failed means that Prometheus had no answer to compare with.
	failed
	// tied means that the sides differ where PromQL leaves the result open.
	tied
	// missed means that an estimate was outside its target, as δ allows at times.
	missed
	differed
	verdictKinds
)

func (o oracle) judge(ctx context.Context, q *query, got parser.Value, planErr error) verdict {
	want, err := o.eval(ctx, q.text)
	_, tooLarge := errors.AsType[prom.ErrTooManySamples](err)
	switch {
	case err != nil && (planErr != nil || tooLarge):
		return verdict{failed, err.Error()}
	case err != nil:
		return verdict{differed, "the plan answers, and Prometheus fails: " + err.Error()}
	case planErr != nil:
		return verdict{differed, "the plan fails: " + planErr.Error()}
	}
	v := o.compare(ctx, q, want, rowsOf(got))
	switch {
	case v.detail != "":
		return v
	case want.hasNumber():
		return verdict{kind: agreed}
	default:
		return verdict{kind: empty}
	}
}

// compare returns a verdict with no detail if got is a right answer.
func (o oracle) compare(ctx context.Context, q *query, want, got rows) verdict {
	series := otherSeries(want, got)
	exact := series
	if series == "" {
		exact = otherValue(want, got, 0)
	}
	switch ranking := rankingAtRoot(q.tree); {
	case exact == "":
		return verdict{}
	case q.allowed.Metric == memo.AbsoluteError:
		return o.compareHeavyHitters(ctx, q.tree, want, got, q.allowed.Epsilon)
	case series == "" && q.allowed.Metric == memo.RelativeError:
		return verdict{missed, otherValue(want, got, q.allowed.Epsilon)}
	case series == "" && q.allowed.Metric == memo.RankError:
		return o.compareRanks(ctx, q, got)
	case ranking != nil && o.ranksAlike(ctx, ranking, want, got):
		return verdict{}
	case o.hasTie(ctx, q.tree, ranking):
		return verdict{tied, exact}
	default:
		return verdict{differed, exact}
	}
}

// compareRanks accepts values between Prometheus's quantiles at φ − ε and φ + ε.
func (o oracle) compareRanks(ctx context.Context, q *query, got rows) verdict {
	low, lowErr := o.shiftQuantile(ctx, q.text, -q.allowed.Epsilon)
	high, highErr := o.shiftQuantile(ctx, q.text, q.allowed.Epsilon)
	if err := cmp.Or(lowErr, highErr); err != nil {
		return verdict{differed, "the plan gives an estimate: " + err.Error()}
	}
	if series := cmp.Or(otherSeries(low, got), otherSeries(high, got)); series != "" {
		return verdict{differed, series}
	}
	for i, g := range got {
		// NaN ranks lowest, for cmp as for Prometheus.
		if cmp.Less(g.value, low[i].value) && !within(low[i].value, g.value, 0) || cmp.Less(high[i].value, g.value) && !within(high[i].value, g.value, 0) {
			return verdict{missed, fmt.Sprintf("the plan gives %v for %v, and the target allows %v to %v", g.value, g, low[i].value, high[i].value)}
		}
	}
	return verdict{}
}

// shiftQuantile evaluates an expression with its outermost quantile's rank moved.
func (o oracle) shiftQuantile(ctx context.Context, expr string, by float64) (rows, error) {
	tree, err := memstore.NewParser().ParseExpr(expr)
	if err != nil {
		return nil, err
	}
	var ranks []*parser.Expr
	parser.Inspect(tree, func(node parser.Node, _ []parser.Node) error {
		if call, ok := node.(*parser.Call); ok && call.Func.Name == "quantile_over_time" {
			ranks = append(ranks, &call.Args[0])
		} else if aggregate, ok := node.(*parser.AggregateExpr); ok && aggregate.Op == parser.QUANTILE {
			ranks = append(ranks, &aggregate.Param)
		}
		return nil
	})
	if len(ranks) == 0 {
		return nil, errors.New("rank error has no meaning without a quantile")
	}
	phi, err := o.eval(ctx, (*ranks[0]).String())
	if err != nil {
		return nil, err
	}
	*ranks[0] = &parser.NumberLiteral{Val: min(max(phi[0].value+by, 0), 1)}
	return o.eval(ctx, tree.String())
}

// find returns the row with r's labels and time.
func (all rows) find(r row) (row, bool) {
	if i, ok := slices.BinarySearchFunc(all, r, compareRows); ok {
		return all[i], true
	}
	return row{}, false
}
