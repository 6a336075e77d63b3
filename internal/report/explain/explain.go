// Package explain shows one query's part of the optimum, and why the optimum
// passes over its main alternatives. It prices an alternative by solving again
// with that candidate required.
package explain

import (
	"context"
	"fmt"
	"math"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// Options tunes [Explain].
type Options struct {
	// Alternatives is the most alternatives to look into, at one solve each.
	Alternatives int
	Select       selection.Options
	// Clock gives half of its time to the plan, and the rest to the alternatives.
	Clock pipeline.Clock
	// Trying, if set, is called before each alternative, counting from 1.
	Trying func(n, of int)
}

// Explanation is one query's plan and its alternatives.
type Explanation struct {
	// Warnings are for standard error.
	Warnings []string

	// plan covers only the queries that can share work with this one.
	plan         *report.Plan
	query        memo.QueryID
	alternatives []alternative
	untried      int
}

// Explain plans a query together with all that can affect it. name is the
// query's name or its source, as in "rules.yaml:12".
func Explain(ctx context.Context, whole *pipeline.Problem, name string, opts Options) (*Explanation, error) {
	matches, err := find(whole, name)
	if err != nil {
		return nil, err
	}
	problem, query, err := neighbourhood(whole, matches[0])
	if err != nil {
		return nil, err
	}
	m := problem.Memo
	best, err := selection.Select(ctx, m, opts.Clock.Share(opts.Select, 2))
	if err != nil {
		return nil, err
	}
	e := &Explanation{plan: report.New(problem, best), query: query, Warnings: best.Notes}
	if len(matches) > 1 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("%d queries match %q; this is the first", len(matches), name))
	}
	all := e.findAlternatives(m, best.Plan)
	e.alternatives = all[:min(len(all), opts.Alternatives)]
	e.untried = len(all) - len(e.alternatives)

	opts.Select.Progress = nil
	for i := range e.alternatives {
		a := &e.alternatives[i]
		if a.verdict != (verdict{}) {
			continue
		}
		if cause := context.Cause(ctx); cause != nil {
			a.verdict = verdict{"not tried", cause.Error(), math.Inf(1)}
			continue
		}
		if opts.Trying != nil {
			opts.Trying(i+1, len(e.alternatives))
		}
		opts.Select.Require = []selection.Use{{Query: query, Candidate: a.id}}
		if a.verdict, err = judge(ctx, m, best, opts.Clock.Share(opts.Select, len(e.alternatives)-i)); err != nil {
			return nil, fmt.Errorf("requiring %q: %w", a.label, err)
		}
	}
	return e, nil
}
