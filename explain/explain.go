// Package explain says what one query runs and pays in a plan, and why the plan
// passes over the main alternatives. It prices an alternative by searching again
// with that candidate required.
package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/text/dag"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// Explanation is one query's part of a plan, and its alternatives.
type Explanation struct {
	// Runs lists those that the query depends on, producers first.
	Runs []Run
	// Alternatives starts with the most telling.
	Alternatives []Alternative
	// Untried counts the alternatives beyond those.
	Untried int
}

// Run is a run of the plan, with those who pay for it.
type Run struct {
	ID memo.RunID
	// Label is the operator, with the numbers and tags that it delivers.
	Label string
	Cost  float64
	// Readers lists the queries that depend on the run. Each pays an equal part.
	Readers []memo.QueryID
}

// Alternative is a candidate that could stand in for one run of the plan.
type Alternative struct {
	Candidate memo.CandidateID
	// Label tells the candidate from the others of its group.
	Label    string
	Replaces memo.RunID
	Verdict
}

// Query explains one query of a plan, looking into at most so many alternatives.
// best is what [selection.Select] gave for the same memo and options. The time
// limit is shared among the alternatives, and may leave some not settled.
func Query(ctx context.Context, m *memo.Memo, best selection.Result, query memo.QueryID, alternatives int, o selection.Options) (*Explanation, error) {
	if err := check(m, best, query, alternatives); err != nil {
		return nil, err
	}
	e := new(Explanation)
	runs := dag.Runs(m, best.Plan, best.Breakdown)
	for i := range runs {
		if run := &runs[i]; slices.Contains(run.Readers, query) {
			e.Runs = append(e.Runs, Run{ID: run.ID, Label: run.Label, Cost: run.Cost, Readers: run.Readers})
		}
	}
	all := (&finder{m: m, plan: best.Plan, runs: runs, query: query}).alternatives()
	for _, a := range all[:min(len(all), alternatives)] {
		e.Alternatives = append(e.Alternatives, a.Alternative)
	}
	e.Untried = len(all) - len(e.Alternatives)
	if err := e.price(ctx, m, best, query, o); err != nil {
		return nil, err
	}
	return e, nil
}

func check(m *memo.Memo, best selection.Result, query memo.QueryID, alternatives int) error {
	switch {
	case best.Status != selection.Optimal && best.Status != selection.Feasible:
		return errors.New("the result has no plan to explain")
	case len(best.Breakdown.Runs) != len(best.Plan.Runs):
		return errors.New("the result's breakdown is not that of its plan")
	}
	if _, err := costs.PlanCost(m, best.Plan); err != nil {
		return fmt.Errorf("the result is not of this memo: %w", err)
	}
	switch {
	case query < 0 || int(query) >= m.NumQueries():
		return fmt.Errorf("unknown query %d: the memo has %d", query, m.NumQueries())
	case alternatives < 0:
		return fmt.Errorf("the number of alternatives is %d, which is negative", alternatives)
	}
	return nil
}

// price searches for each alternative that no requirement has ruled out already.
func (e *Explanation) price(ctx context.Context, m *memo.Memo, best selection.Result, query memo.QueryID, o selection.Options) error {
	var open []*Alternative
	var uses []selection.Use
	for i := range e.Alternatives {
		if a := &e.Alternatives[i]; a.Outcome != RuledOut {
			open = append(open, a)
			uses = append(uses, selection.Use{Query: query, Candidate: a.Candidate})
		}
	}
	for other, err := range selection.WhatIf(ctx, m, best, uses, o) {
		a := open[0]
		if a.Verdict, err = judge(best, other, err); err != nil {
			return fmt.Errorf("requiring %q: %w", a.Label, err)
		}
		if open = open[1:]; ctx.Err() != nil {
			break
		}
	}
	for _, a := range open {
		a.Verdict = noPlan(NotSettled, "not tried: "+context.Cause(ctx).Error())
	}
	return nil
}
