package memstore

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"

	"github.com/planselect/planselect/internal/prom/promexpr"
)

// Lookback is how far back an instant selector looks.
const Lookback = 5 * time.Minute

// NewParser returns a parser that also accepts PromQL's experimental syntax.
func NewParser() parser.Parser { return promexpr.EngineParser() }

// NewEngine returns Prometheus's engine with a stock server's settings, but
// with the parser of [NewParser] and an hour to answer.
func NewEngine() *promql.Engine { return NewEngineWithStep(time.Minute) }

// NewEngineWithStep is [NewEngine] with the step of a subquery that states none.
func NewEngineWithStep(step time.Duration) *promql.Engine {
	return promql.NewEngine(promql.EngineOpts{
		MaxSamples:               50_000_000,
		Timeout:                  time.Hour,
		LookbackDelta:            Lookback,
		NoStepSubqueryIntervalFn: func(int64) int64 { return step.Milliseconds() },
		EnableAtModifier:         true,
		EnableNegativeOffset:     true,
		Parser:                   NewParser(),
	})
}

// Instant evaluates an expression at one time. The value stays valid, since
// the query is never closed to hand its buffers back to the engine.
func Instant(ctx context.Context, engine *promql.Engine, data storage.Queryable, expr string, at time.Time) (parser.Value, error) {
	query, err := engine.NewInstantQuery(ctx, data, nil, expr, at)
	if err != nil {
		return nil, err
	}
	result := query.Exec(ctx)
	return result.Value, result.Err
}

// MaxSubqueryPoints bounds how often the subqueries of one evaluation run the
// expression inside them: 30 days at a step of 30s are below it.
const MaxSubqueryPoints = 100_000

// CheckSize returns an error if an expression would take too long to evaluate
// many times. step is that of a subquery that states none.
func CheckSize(expr parser.Expr, step time.Duration) error {
	most := 0.0
	parser.Inspect(expr, func(node parser.Node, above []parser.Node) error {
		inner, ok := node.(*parser.SubqueryExpr)
		if !ok {
			return nil
		}
		// The engine runs a nested subquery once, over all the ranges around it.
		reach := float64(inner.Range)
		for _, node := range above {
			if outer, ok := node.(*parser.SubqueryExpr); ok {
				reach += float64(outer.Range)
			}
		}
		most = max(most, reach/float64(cmp.Or(inner.Step, step)))
		return nil
	})
	if most > MaxSubqueryPoints {
		return fmt.Errorf("a subquery has %.0f steps, over the limit of %d", most, MaxSubqueryPoints)
	}
	return nil
}
