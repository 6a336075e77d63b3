package promql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/memo"
)

// query is a workload's query that will be planned.
type query struct {
	*Query
	// index is its place in [Workload.Queries].
	index    int
	expr     *normal.Expr
	schedule memo.Schedule
}

// readQueries parses each query, or skips it.
func readQueries(ctx context.Context, w *Workload) (queries []query, skipped []Skipped, err error) {
	var budget promexpr.Budget
	for _, q := range w.Queries {
		if err := cmp.Or(ctx.Err(), budget.Spend(q.Expr)); err != nil {
			return nil, nil, within(q.describe(), err)
		}
	}
	parts := 0
	for i := range w.Queries {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		q := &w.Queries[i]
		schedule := q.Schedule.inMemo(w.Defaults.Interval)
		expr, err := parse(q.Expr, schedule, w.Defaults.Interval)
		if err != nil {
			skipped = append(skipped, Skipped{Query: i, Name: q.Name, Expr: q.Expr, Source: q.Source, Reason: err.Error()})
			continue
		}
		expr.Walk(func(*normal.Expr) { parts++ })
		if parts > maxParts {
			return nil, nil, fmt.Errorf("%s: too many selectors, numbers and operators: the limit for all queries together is %d", q.describe(), maxParts)
		}
		queries = append(queries, query{Query: q, index: i, expr: expr, schedule: schedule})
	}
	switch {
	case len(queries) > 0:
		return queries, skipped, nil
	case len(skipped) == 0:
		return nil, nil, errors.New("the workload has no query")
	}
	first := skipped[0]
	return nil, nil, fmt.Errorf("no query can be planned (%d skipped): %s: %s", len(skipped), w.Queries[first.Query].describe(), first.Reason)
}

func (s Schedule) inMemo(defaultInterval time.Duration) memo.Schedule {
	interval := cmp.Or(s.Interval, defaultInterval)
	schedule := memo.Schedule{Interval: interval, Phase: s.Phase % interval}
	if s.Step > 0 && s.Span >= s.Step {
		schedule.Steps, schedule.Step = int(s.Span/s.Step)+1, s.Step
	}
	return schedule
}

// parse returns an expression's normal form, in which every subquery has a step.
func parse(text string, s memo.Schedule, defaultStep time.Duration) (*normal.Expr, error) {
	syntax, err := promexpr.Parse(text)
	if err != nil {
		return nil, err
	}
	if err := promexpr.ResolveDurations(syntax, s.Step, s.Span()); err != nil {
		return nil, err
	}
	parser.Inspect(syntax, func(node parser.Node, _ []parser.Node) error {
		if subquery, ok := node.(*parser.SubqueryExpr); ok {
			subquery.Step = cmp.Or(subquery.Step, defaultStep)
		}
		return nil
	})
	expr := normal.Of(syntax)
	if s.Steps > 0 && expr.Type != parser.ValueTypeVector && expr.Type != parser.ValueTypeScalar {
		return nil, fmt.Errorf("a range query needs a scalar or an instant vector, not a %s", parser.DocumentedType(expr.Type))
	}
	return expr, checkTimes(expr, 0, 1)
}

// checkTimes holds an expression to the limits on its windows. The subqueries
// around it reach that far back, and evaluate it at that many points.
func checkTimes(e *normal.Expr, reach time.Duration, points float64) error {
	w := e.Window
	if w.Range > maxReach || w.Offset.Abs() > maxReach || reach+w.Reach() > maxReach {
		return fmt.Errorf("the expression reads more than %s away from its time", normal.Duration(maxReach))
	}
	if w.Range%time.Millisecond != 0 || w.Offset%time.Millisecond != 0 {
		return fmt.Errorf("a range or an offset in %s is not whole milliseconds", e.Brief())
	}
	if e.Kind == normal.Subquery {
		if err := checkMilliseconds("a subquery's step", e.Step); err != nil {
			return err
		}
		reach += w.Reach()
		points *= stepsOf(e)
		if points > maxPoints {
			return fmt.Errorf("its subqueries evaluate more than %g points", maxPoints)
		}
	}
	for _, arg := range e.Args {
		if err := checkTimes(arg, reach, points); err != nil {
			return err
		}
	}
	return nil
}
