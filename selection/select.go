// Package selection picks the cheapest joint plan for the queries of a memo,
// and proves it optimal.
//
// The built-in solver is complete: given time, it proves the optimum or that
// there is no plan. [Select] also uses the HiGHS library where it is installed,
// which is quicker on e-graphs and under constraints on accuracy and readers.
package selection

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/solve/progress"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/search"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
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

// job is one call of Select.
type job struct {
	m *memo.Memo
	Options
	off reduce.Off
	// library is nil if HiGHS is not wanted, or if missing says why it is absent.
	library *highs.Library
	missing error
}

// answer is a solver's claim, before the gate.
type answer struct {
	plan             memo.Plan
	objective, bound float64
}

func selectWithout(ctx context.Context, m *memo.Memo, o Options, off reduce.Off) (Result, error) {
	if err := o.check(m); err != nil {
		return Result{}, err
	}
	if o.TimeLimit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.TimeLimit)
		defer cancel()
	}
	j := job{m: m, Options: o, off: off}
	if j.Workers == 0 {
		j.Workers = runtime.GOMAXPROCS(0)
	}
	if o.Model == milp.Plain {
		j.off = reduce.Reductions()
	}
	if o.Solver == Auto {
		j.library, j.missing = highs.Load()
	}
	solve := j.search
	if j.isExtraction() {
		solve = j.extract
	}
	a, err := solve(ctx)
	var conflict *Conflict
	switch {
	case errors.As(err, &conflict):
		return Result{Status: Infeasible, Stopped: Proved, Conflict: conflict}, err
	case errors.Is(err, ErrNoPlanFound):
		result := Result{Bound: a.bound}
		j.explainStop(ctx, &result)
		return result, err
	case err != nil:
		return Result{}, err
	}
	result, err := gate(m, a)
	if err == nil {
		j.explainStop(ctx, &result)
	}
	return result, err
}

func (j *job) search(ctx context.Context) (answer, error) {
	build := j.off.BuildOptions()
	for _, use := range j.Require {
		if build.Required == nil {
			build.Required = map[memo.QueryID][]memo.CandidateID{}
		}
		build.Required[use.Query] = append(build.Required[use.Query], use.Candidate)
	}
	g, err := rungraph.Build(ctx, j.m, build)
	if stuck, ok := errors.AsType[*rungraph.UnanswerableError](err); ok {
		return answer{}, unanswerable(j.m, stuck.Query)
	}
	if err != nil && ctx.Err() != nil {
		return answer{}, ErrNoPlanFound
	}
	if err != nil {
		return answer{}, err
	}
	o := search.Options{HiGHS: j.library, Plain: j.Model == milp.Plain, Gap: j.Gap, Off: j.off, Workers: j.Workers, Logger: j.Logger}
	if j.Solver == Greedy {
		o.Effort = search.Greedy
	}
	if j.Progress != nil {
		o.Progress = func(p progress.State) { j.Progress(Progress(p)) }
	}
	outcome, err := search.Solve(ctx, g, o)
	switch {
	case err != nil:
		return answer{}, err
	case outcome.Infeasible():
		return answer{}, explainConflict(ctx, g, o)
	case !outcome.Found():
		return answer{bound: outcome.Bound}, ErrNoPlanFound
	}
	choice := g.ChoiceOf(outcome.Edges)
	if _, whole := g.Selected(choice); !whole {
		return answer{}, errors.New("internal error: the parts' plans do not fit together")
	}
	return answer{plan: g.Plan(choice), objective: outcome.Cost, bound: outcome.Bound}, nil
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
