// Package explainio finds a query by its name, plans it with all that can affect
// it, and prints its explanation.
package explainio

import (
	"context"
	"fmt"

	"github.com/planselect/planselect/explain"
	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// Options tunes [Explain].
type Options struct {
	// Alternatives is the most alternatives to look into, at one search each.
	Alternatives int
	Select       selection.Options
	// Clock gives half of its time to the plan, and the rest to the alternatives.
	Clock pipeline.Clock
	// Planned, if set, is called between the two.
	Planned func()
}

// Explanation is one query's plan and its alternatives.
type Explanation struct {
	*explain.Explanation
	// Warnings are for standard error.
	Warnings []string

	// plan covers only the queries that can share work with this one.
	plan  *report.Plan
	query memo.QueryID
}

// Explain explains the query that has a name or a source, as in "rules.yaml:12".
func Explain(ctx context.Context, whole *pipeline.Problem, name string, opts Options) (*Explanation, error) {
	matches, err := find(whole, name)
	if err != nil {
		return nil, err
	}
	problem, query, err := neighbourhood(whole, matches[0])
	if err != nil {
		return nil, err
	}
	best, err := selection.Select(ctx, problem.Memo, opts.Clock.Share(opts.Select, 2))
	if err != nil {
		return nil, err
	}
	e := &Explanation{plan: report.New(problem, best), query: query, Warnings: best.Notes}
	if len(matches) > 1 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("%d queries match %q; this is the first", len(matches), name))
	}
	if opts.Planned != nil {
		opts.Planned()
	}
	opts.Select.Progress = nil
	e.Explanation, err = explain.Query(ctx, problem.Memo, best, query, opts.Alternatives, opts.Clock.Share(opts.Select, 1))
	if err != nil {
		return nil, err
	}
	return e, nil
}
