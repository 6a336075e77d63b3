package against

import (
	"context"
	"fmt"

	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
)

// evaluation is what an expression gave over a stretch.
type evaluation struct {
	// series may hold one set of labels several times, with other samples.
	series []prom.Series
	// failures holds the engine's errors by their time.
	failures map[int64]error
}

// evaluate runs a stretch as one range query, which is many times quicker than
// its steps one by one. It takes those where that fails or would mean something else.
func (w *world) evaluate(ctx context.Context, view memstore.SelectFunc, expr parser.Expr, s stretch) (evaluation, error) {
	text, times := expr.String(), s.times()
	if !refersToRange(expr) {
		if matrix, err := w.rangeQuery(ctx, view, text, s); err == nil {
			return evaluation{series: matrix}, nil
		}
	}
	if len(times) > maxRetries {
		return evaluation{}, fmt.Errorf("more than %d evaluations would have to be made one by one", maxRetries)
	}
	result := evaluation{failures: map[int64]error{}}
	for _, at := range times {
		v, err := memstore.Instant(ctx, w.engine, view, text, at)
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
		if err != nil {
			result.failures[at.UnixMilli()] = err
		} else {
			result.series = append(result.series, seriesOf(v, at.UnixMilli())...)
		}
	}
	return result, nil
}

// rangeQuery never closes its query, so that the result stays valid.
func (w *world) rangeQuery(ctx context.Context, view memstore.SelectFunc, text string, s stretch) (prom.Matrix, error) {
	query, err := w.engine.NewRangeQuery(ctx, view, nil, text, s.first, s.time(s.steps-1), s.every)
	if err != nil {
		return nil, err
	}
	return query.Exec(ctx).Matrix()
}

// refersToRange reports whether an expression has "@ start()" or "@ end()".
func refersToRange(expr parser.Expr) bool {
	found := false
	parser.Inspect(expr, func(node parser.Node, _ []parser.Node) error {
		switch node := node.(type) {
		case *parser.VectorSelector:
			found = found || node.StartOrEnd != 0
		case *parser.SubqueryExpr:
			found = found || node.StartOrEnd != 0
		}
		return nil
	})
	return found
}

func seriesOf(v parser.Value, at int64) []prom.Series {
	vector, _ := v.(prom.Vector)
	if scalar, ok := v.(prom.Scalar); ok {
		vector = prom.Vector{{F: scalar.V}}
	}
	all := make([]prom.Series, len(vector))
	for i, sample := range vector {
		all[i].Metric = sample.Metric
		if sample.H != nil {
			all[i].Histograms = []prom.HPoint{{T: at, H: sample.H}}
		} else {
			all[i].Floats = []prom.FPoint{{T: at, F: sample.F}}
		}
	}
	return all
}
