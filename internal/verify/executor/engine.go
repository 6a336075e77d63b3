package executor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/promql"
)

func (f *frame) query(ctx context.Context, expr string, data memstore.SelectFunc) (parser.Value, error) {
	expr, err := f.Pin(expr)
	if err != nil {
		return nil, err
	}
	return memstore.Instant(ctx, f.engine, data, expr, time.UnixMilli(f.At))
}

// overValues has the engine evaluate an expression of placeholders. Rows keep
// their order, by which topk breaks ties.
func (f *frame) overValues(ctx context.Context, expr string, inputs []*value) (parser.Value, error) {
	return f.query(ctx, expr, func(matchers ...*labels.Matcher) []prom.Series {
		for i, in := range inputs {
			if slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return m.Value == promql.Placeholder(i) }) {
				return asSeries(in.result, f.At)
			}
		}
		return nil
	})
}

func asSeries(v parser.Value, at int64) []prom.Series {
	switch v := v.(type) {
	case prom.Scalar:
		return []prom.Series{{Floats: []prom.FPoint{{T: at, F: v.V}}}}
	case prom.Vector:
		series, points := make([]prom.Series, len(v)), make([]prom.FPoint, len(v))
		for i, s := range v {
			series[i] = prom.Series{Metric: s.Metric, Floats: points[i:i]}
			appendSample(&series[i], at, s)
		}
		return series
	case prom.Matrix:
		return slices.Clone(v)
	default:
		return nil
	}
}

func appendSample(to *prom.Series, at int64, s prom.Sample) {
	if s.H != nil {
		to.Histograms = append(to.Histograms, prom.HPoint{T: at, H: s.H})
	} else {
		to.Floats = append(to.Floats, prom.FPoint{T: at, F: s.F})
	}
}

// overSamples has the engine evaluate an expression on the inputs' series only.
func (f *frame) overSamples(ctx context.Context, expr string, inputs []*value) (parser.Value, error) {
	return f.query(ctx, expr, func(matchers ...*labels.Matcher) []prom.Series {
		return slices.DeleteFunc(f.raw.store.Select(matchers...), func(s prom.Series) bool {
			return !slices.ContainsFunc(inputs, func(in *value) bool { return memstore.Matches(s.Metric, in.samples.matchers) })
		})
	})
}

func (f *frame) regroup(ctx context.Context, op *promql.Regroup, run *runState, in *value) (parser.Value, error) {
	expr := fmt.Sprintf("%s %v (%s)", op.Aggregation, op.Grouping, promql.Placeholder(0))
	return f.overValues(ctx, expr, []*value{run.where(in, op.Matchers)})
}

func (f *frame) limit(ctx context.Context, op *promql.Limit, in []*value) (parser.Value, error) {
	ranking := "topk"
	if op.Bottom {
		ranking = "bottomk"
	}
	return f.overValues(ctx, fmt.Sprintf("%s %v (%d, %s)", ranking, op.Grouping, op.K, promql.Placeholder(0)), in)
}
