// Package selection picks the cheapest joint plan for the queries of a memo,
// and proves it optimal.
//
// [Select] gives that plan, from nothing or from yesterday's. [Frontier] gives
// one for each of several budgets, [NextBest] the runners-up, and [WhatIf] the
// price of making a query use another candidate.
//
// The built-in solver is complete: given time, it proves the optimum or that
// there is no plan. [Select] also uses the HiGHS library where it is installed,
// which helps under constraints on accuracy and readers, and on the plain model.
package selection

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/search"
	"github.com/planselect/planselect/memo"
)

// tolerance is the relative difference within which two costs agree.
const tolerance = 1e-9

// Select returns the cheapest plan that meets every requirement of m. It is
// safe for concurrent use, and gives the same plan for the same memo unless it
// is cut short.
//
// A nil error means that the plan is valid: [costs.PlanCost] has checked it,
// and agrees with the model on its cost. The end of ctx or of the time limit is
// no error. Select then returns its best plan and bound, and does not wait for
// HiGHS. With the status Infeasible the error is the result's [*Conflict], and
// with Unknown it is [ErrNoPlanFound] or a failure.
func Select(ctx context.Context, m *memo.Memo, o Options) (Result, error) {
	return selectWithout(ctx, m, o, nil)
}

func selectWithout(ctx context.Context, m *memo.Memo, o Options, off reduce.Off) (Result, error) {
	ctx, cancel := limitTime(ctx, o.TimeLimit)
	defer cancel()
	j, err := newJob(m, o, off)
	if err != nil {
		return Result{}, err
	}
	solve := j.search
	if j.isExtraction() {
		solve = j.extract
	}
	a, err := solve(ctx)
	if j.incumbent != nil {
		a, err = j.keepOrReplace(a, err)
	}
	return j.result(ctx, a, err)
}

// search answers on the run graph.
func (j *job) search(ctx context.Context) (answer, error) {
	g, err := j.build(ctx, j.off, nil)
	if err != nil {
		return answer{}, err
	}
	o := j.searchOptions()
	if j.hasStart() {
		if g, o, err = j.resume(ctx, g); err != nil {
			return answer{}, err
		}
	}
	outcome, err := j.solve(ctx, g, o)
	if err != nil {
		return answer{}, err
	}
	if outcome.Infeasible() && j.incumbent == nil {
		return answer{}, j.conflict(ctx, g)
	}
	return answerOf(g, outcome)
}

// answer is a solver's claim, before the gate.
type answer struct {
	plan             memo.Plan
	objective, bound float64
}

// answerOf reads an outcome on the graph that [rungraph.Build] returned.
func answerOf(g *rungraph.Graph, outcome search.Outcome) (answer, error) {
	if !outcome.Found() {
		return answer{bound: outcome.Bound}, ErrNoPlanFound
	}
	choice := g.ChoiceOf(outcome.Edges)
	if _, whole := g.Selected(choice); !whole {
		return answer{}, errors.New("internal error: the parts' plans do not fit together")
	}
	return answer{plan: g.Plan(choice), objective: outcome.Cost, bound: outcome.Bound}, nil
}

// resultOf is the result of a search of g, or of what reductions left of it.
func (j *job) resultOf(ctx context.Context, g *rungraph.Graph, outcome search.Outcome) (Result, error) {
	if outcome.Infeasible() {
		return j.result(ctx, answer{}, j.conflict(ctx, g))
	}
	a, err := answerOf(g, outcome)
	return j.result(ctx, a, err)
}

// result turns an answer, or the error in its place, into what a caller gets.
func (j *job) result(ctx context.Context, a answer, err error) (Result, error) {
	if conflict, ok := errors.AsType[*Conflict](err); ok {
		return Result{Status: Infeasible, Stopped: Proved, Conflict: conflict}, err
	}
	if errors.Is(err, ErrNoPlanFound) {
		r := Result{Bound: a.bound}
		j.explainStop(ctx, &r)
		return r, err
	}
	if err != nil {
		return Result{}, err
	}
	r, err := gate(j.m, a)
	if err != nil {
		return Result{}, err
	}
	j.explainStop(ctx, &r)
	if j.hasStart() {
		r.Changes = j.changesTo(r.Plan)
	}
	return r, nil
}

// gate checks a solver's claim against the memo alone.
func gate(m *memo.Memo, a answer) (Result, error) {
	priced, err := costs.PlanCost(m, a.plan)
	if err != nil {
		return Result{}, fmt.Errorf("internal error: %w", err)
	}
	if !agree(priced.Total, a.objective) {
		return Result{}, fmt.Errorf("internal error: the model prices the plan at %v and PlanCost at %v", a.objective, priced.Total)
	}
	r := Result{Status: Feasible, Plan: m.Label(a.plan), Cost: priced.Total, Breakdown: priced, Objective: a.objective, Bound: a.bound}
	switch {
	case agree(r.Cost, r.Bound):
		r.Status, r.Bound = Optimal, min(r.Bound, r.Cost)
	case r.Bound > r.Cost:
		return Result{}, fmt.Errorf("internal error: the bound %v is over the cost %v of a valid plan", r.Bound, r.Cost)
	}
	return r, nil
}

func agree(a, b float64) bool { return math.Abs(a-b) <= tolerance*min(a, b) }
