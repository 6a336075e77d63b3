package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/verify/executor"
	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/internal/verify/synth"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// Options tunes [Check]. The zero value is the default.
type Options struct {
	Seed uint64
	// Series is how many targets each query gets, whatever the statistics say.
	// It defaults to [synth.DefaultSeries].
	Series int
	// Progress, if set, is called after each evaluation.
	Progress func(done, total int)
}

// Check runs a plan for the problem that was built from the workload. A
// difference is no error, but part of the report.
func Check(ctx context.Context, w promql.Workload, p *promql.Problem, plan memo.Plan, opts Options) (*Report, error) {
	program, err := executor.Compile(p.Memo, plan)
	if err != nil {
		return nil, err
	}
	queries, err := newQueries(w, p, plan)
	if err != nil {
		return nil, err
	}
	if err := run(ctx, w, queries, program, opts); err != nil {
		return nil, err
	}
	return newReport(p, plan, queries, opts), nil
}

// query is one query of the memo, and what its evaluations have shown.
type query struct {
	*memo.Query
	id   memo.QueryID
	text string
	tree parser.Expr
	// allowed is the query's target if the plan approximates it, and else exact.
	allowed memo.Accuracy
	// tooLarge is why the query is not run, if it is not.
	tooLarge error
	tally
}

func newQueries(w promql.Workload, p *promql.Problem, plan memo.Plan) ([]*query, error) {
	breakdown, err := costs.PlanCost(p.Memo, plan)
	if err != nil {
		return nil, err
	}
	queries := make([]*query, len(p.Queries))
	for i, index := range p.Queries {
		q := &query{Query: p.Memo.Query(memo.QueryID(i)), id: memo.QueryID(i), text: w.Queries[index].Expr}
		if q.tree, err = memstore.NewParser().ParseExpr(q.text); err != nil {
			return nil, fmt.Errorf("query %q: %w", q.Name, err)
		}
		q.tooLarge = memstore.CheckSize(q.tree, cmp.Or(w.Defaults.Interval, promql.DefaultInterval))
		if breakdown.Queries[i].Accuracy.Metric != memo.Exact {
			q.allowed = q.Accuracy
		}
		queries[i] = q
	}
	return queries, nil
}

func run(ctx context.Context, w promql.Workload, queries []*query, program executor.Program, opts Options) error {
	metric := func(name string) synth.Metric {
		m := w.Metrics[name]
		return synth.Metric{
			SampleInterval: cmp.Or(m.SampleInterval, w.Defaults.SampleInterval, promql.DefaultSampleInterval),
			NonNegative:    m.NonNegative, NativeHistograms: m.NativeHistograms,
		}
	}
	agenda := newAgenda(queries, metric, opts.Seed)
	readers := make([]synth.Query, len(queries))
	for _, e := range agenda {
		for _, id := range e.queries {
			readers[id].Expr, readers[id].Times = queries[id].tree, append(readers[id].Times, time.UnixMilli(e.At))
		}
	}
	readers = slices.DeleteFunc(readers, func(q synth.Query) bool { return q.Expr == nil })
	store, err := synth.Generate(ctx, readers, synth.Options{Seed: opts.Seed, Series: opts.Series, Metric: metric})
	if err != nil {
		return err
	}
	engine := memstore.NewEngineWithStep(cmp.Or(w.Defaults.Interval, promql.DefaultInterval))
	plan := executor.New(program, store, engine, opts.Seed)
	for done, e := range agenda {
		truth, evaluation := oracle{engine, store, e.Point}, plan.Begin(e.Point)
		for _, id := range e.queries {
			got, err := evaluation.Answer(ctx, id)
			queries[id].record(e.At, truth.judge(ctx, queries[id], got, err))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if opts.Progress != nil {
			opts.Progress(done+1, len(agenda))
		}
	}
	return nil
}

// oracle is Prometheus's engine on the raw series, at one point.
type oracle struct {
	engine *prom.Engine
	store  *memstore.Store
	executor.Point
}

func (o oracle) eval(ctx context.Context, expr string) (rows, error) {
	expr, err := o.Pin(expr)
	if err != nil {
		return nil, err
	}
	v, err := memstore.Instant(ctx, o.engine, o.store, expr, time.UnixMilli(o.At))
	return rowsOf(v), err
}
