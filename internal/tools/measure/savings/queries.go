package savings

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/promql"
)

// query is a rule or a panel's query.
type query struct {
	promql.Query
	// reads lists the metrics that it names.
	reads        []string
	longestRange time.Duration
	cost
}

// cost is the server's account of one evaluation.
type cost struct {
	samples, milliseconds float64
	series                int
}

func (q query) isRule() bool { return q.Kind == promql.RuleQuery }

func (q query) samplesPerSecond() float64 { return q.samples / q.Schedule.Interval.Seconds() }

func load(ctx context.Context, paths []string) ([]query, error) {
	in, err := input.Load(ctx, paths, nil)
	if err != nil {
		return nil, err
	}
	var queries []query
	for _, loaded := range in.Workload.Queries {
		q := query{Query: loaded, cost: cost{milliseconds: math.Inf(1)}}
		expr, err := promexpr.Parse(q.Expr)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", q.Source, err)
		}
		parser.Inspect(expr, func(node parser.Node, _ []parser.Node) error {
			switch node := node.(type) {
			case *parser.VectorSelector:
				q.reads = append(q.reads, node.Name)
			case *parser.MatrixSelector:
				q.longestRange = max(q.longestRange, node.Range)
			}
			return nil
		})
		queries = append(queries, q)
	}
	return queries, nil
}

// repeats is how often a query is timed. The least time is the one that other
// work on the machine has disturbed least.
const repeats = 15

// measure runs sets of queries as the ruler or Grafana would, and fills in their
// costs. The sets take turns, so that a slow spell of the machine meets all alike.
func (s *server) measure(ctx context.Context, sets ...[]query) error {
	for range repeats {
		for _, queries := range sets {
			for i := range queries {
				q := &queries[i]
				result, err := s.request(ctx, q.Query)
				if err != nil {
					return err
				}
				q.samples, q.series = result.Stats.Samples.TotalQueryableSamples, len(result.Result)
				q.milliseconds = min(q.milliseconds, 1000*result.Stats.Timings.ExecTotalTime)
			}
		}
	}
	return nil
}

func (s *server) request(ctx context.Context, q promql.Query) (answer, error) {
	if q.Schedule.Span == 0 {
		return s.instant(ctx, q.Expr)
	}
	return s.ranged(ctx, q.Expr, s.now.Add(-q.Schedule.Span), s.now, q.Schedule.Step)
}
