package memstore

import (
	"context"
	"time"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"
)

// Lookback is how far back an instant selector looks.
const Lookback = 5 * time.Minute

// NewParser returns a parser that also accepts PromQL's experimental syntax.
func NewParser() parser.Parser {
	return parser.NewParser(parser.Options{EnableExperimentalFunctions: true, EnableBinopFillModifiers: true})
}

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
