package selection

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/solve/progress"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/search"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
)

// job is one call of this package. It builds one run graph, and may then search
// many variants of it. They all name a plan by the same edges, so what one search
// finds can start the next.
type job struct {
	// m has no set-up cost where the start plan has paid it.
	m *memo.Memo
	Options
	off reduce.Off

	// carried is what still fits of the start plan.
	carried memo.Plan
	// incumbent is the plan to beat, once there is one.
	incumbent *incumbent
	// ranOut is set once a search has used up its share of the time.
	ranOut bool
}

func newJob(m *memo.Memo, o Options, off reduce.Off) (*job, error) {
	if err := o.check(m); err != nil {
		return nil, err
	}
	j := &job{m: m, Options: o, off: off}
	if j.Workers == 0 {
		j.Workers = runtime.GOMAXPROCS(0)
	}
	if o.Model == milp.Plain {
		j.off = reduce.Reductions()
	}
	if o.hasStart() {
		return j, j.carryStart()
	}
	return j, nil
}

// newSurvey is newJob for a call that compares several plans. Each is the best of
// its kind, so the start plan says only which set-ups are paid.
func newSurvey(m *memo.Memo, o Options) (*job, error) {
	j, err := newJob(m, o, nil)
	if err != nil {
		return nil, err
	}
	j.Start, j.incumbent = memo.Plan{}, nil
	return j, nil
}

// build returns the run graph. No reduction will take the spared candidates out
// of it, so that a variant can require them.
func (j *job) build(ctx context.Context, off reduce.Off, spared []Use) (*rungraph.Graph, error) {
	o := off.BuildOptions()
	o.Required = byQuery(slices.Concat(j.Require, spared))
	g, err := rungraph.Build(ctx, j.m, o)
	if stuck, ok := errors.AsType[*rungraph.UnanswerableError](err); ok {
		return nil, unanswerable(j.m, stuck.Query)
	}
	if stuck, ok := errors.AsType[*rungraph.PinError](err); ok {
		pin := Demand{Kind: Pinned, Query: -1, Candidate: stuck.Candidate, Description: stuck.Error()}
		return nil, &Conflict{Irreducible: true, Demands: []Demand{pin}}
	}
	if err != nil && ctx.Err() != nil {
		return nil, ErrNoPlanFound
	}
	if err != nil || len(spared) == 0 {
		return g, err
	}
	required := byQuery(j.Require)
	for i := range g.Roots {
		g.Roots[i].Required = required[g.Roots[i].Query]
	}
	return g, nil
}

func byQuery(uses []Use) map[memo.QueryID][]memo.CandidateID {
	required := map[memo.QueryID][]memo.CandidateID{}
	for _, use := range uses {
		required[use.Query] = append(required[use.Query], use.Candidate)
	}
	return required
}

func (j *job) searchOptions() search.Options {
	o := search.Options{UseHiGHS: j.Solver == Auto, Plain: j.Model == milp.Plain, Gap: j.Gap, Off: j.off, Workers: j.Workers, Logger: j.Logger}
	if j.Solver == Greedy {
		o.Effort = search.Greedy
	}
	if j.Progress != nil {
		o.Progress = func(p progress.State) { j.report(Progress(p)) }
	}
	return o
}

// report passes progress on, with the cost of the plan that would be returned now.
func (j *job) report(p Progress) {
	if j.incumbent != nil && !j.beats(p.Cost) {
		p.Cost = j.incumbent.cost
		p.Bound = min(p.Bound, p.Cost)
	}
	j.Progress(p)
}

// solveGraph searches a graph as it is, with no regard to loose pins.
func (j *job) solveGraph(ctx context.Context, g *rungraph.Graph, o search.Options) (search.Outcome, error) {
	outcome, err := search.Solve(ctx, g, o)
	j.ranOut = j.ranOut || errors.Is(ctx.Err(), context.DeadlineExceeded)
	return outcome, err
}

// limitTime ends ctx after a limit, unless that is 0.
func limitTime(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, limit)
}

// shareTime ends ctx after an n-th of the time that it has left, so that one hard
// search cannot starve those after it.
func shareTime(ctx context.Context, n int) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Until(deadline)/time.Duration(n))
}
