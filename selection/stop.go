package selection

import (
	"context"
	"errors"
	"fmt"

	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/highs"
)

// StopReason says why a search ended. It is 0 if the search failed.
type StopReason uint8

const (
	// Proved goes with the statuses Optimal and Infeasible.
	Proved StopReason = iota + 1
	// GapReached means that the plan is within [Options.Gap] of the bound.
	GapReached
	// TimeLimit means that [Options.TimeLimit] or the context's deadline passed.
	TimeLimit
	// Cancelled means that the context was cancelled.
	Cancelled
	// FirstPlan goes with the solver Greedy.
	FirstPlan
	// Tolerances means that HiGHS could not close the gap of the plain model.
	Tolerances
	// StartKept means that no plan gains [Options.MinImprovement] over the start
	// plan, as far as [Options.Gap] asks to know.
	StartKept
)

// String returns "proved", "gap", "time-limit", "cancelled", "first-plan",
// "tolerances" or "start-kept", or "failed" for 0.
func (r StopReason) String() string {
	names := [...]string{"failed", "proved", "gap", "time-limit", "cancelled", "first-plan", "tolerances", "start-kept"}
	if int(r) >= len(names) {
		return names[0]
	}
	return names[r]
}

// explainStop sets the reason and the notes of a result that is no failure.
func (j *job) explainStop(ctx context.Context, r *Result) {
	var note string
	switch {
	case r.Status == Optimal:
		r.Stopped = Proved
		return
	case r.Status == Feasible && j.keptForGood(r):
		r.Stopped, note = StartKept, fmt.Sprintf("the start plan is kept, as no plan is more than %.3g%% cheaper", 100*(1-r.Bound/r.Cost))
	case r.Status == Feasible && j.Gap > 0 && gap.Within(r.Cost, r.Bound, j.Gap+tolerance):
		r.Stopped, note = GapReached, fmt.Sprintf("the search was asked to stop at a gap of %.3g%%", 100*j.Gap)
	case errors.Is(ctx.Err(), context.DeadlineExceeded) || ctx.Err() == nil && j.ranOut:
		r.Stopped, note = TimeLimit, "the time limit ended the search"
	case ctx.Err() != nil:
		r.Stopped, note = Cancelled, "the search was cancelled"
	case j.Solver == Greedy:
		r.Stopped, note = FirstPlan, "the search was asked to stop at its first plan"
	default:
		r.Stopped, note = Tolerances, "HiGHS could not close the gap within its tolerances"
	}
	r.Notes = []string{note}
	if j.Solver == Auto && r.Stopped == TimeLimit {
		if _, missing := highs.Load(); missing != nil {
			r.Notes = append(r.Notes, missing.Error())
		}
	}
}
