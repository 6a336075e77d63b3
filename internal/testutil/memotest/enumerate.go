package memotest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/memo"
)

// Cheapest tries every plan of m and returns the least cost that PlanCost gives
// one which accept takes, or +Inf. It reports false if there are more than limit
// plans to try. It shares no code with the solver.
func Cheapest(m *memo.Memo, limit int, accept func(memo.Plan) bool) (float64, bool) {
	e := &enumeration{m: m, accept: accept, best: math.Inf(1), steps: limit}
	e.answer(0)
	return e.best, e.steps >= 0
}

type enumeration struct {
	m      *memo.Memo
	accept func(memo.Plan) bool
	plan   memo.Plan
	// above holds the runs that are waiting for their inputs.
	above []memo.Run
	best  float64
	steps int
}

func (e *enumeration) answer(id memo.QueryID) {
	if int(id) == e.m.NumQueries() {
		e.keepPins(e.m.Pinned())
		return
	}
	q := e.m.Query(id)
	context := memo.Context{Kind: memo.QueryContext, Query: id, Schedule: q.Schedule, Weight: q.Weight}
	e.supply(context, memo.Input{Group: q.Root, Require: q.Require}, func(root memo.RunID) {
		e.plan.Roots = append(e.plan.Roots[:id], root)
		e.answer(id + 1)
	})
}

// keepPins completes the plan with the pinned kept candidates that it lacks.
func (e *enumeration) keepPins(pins []memo.CandidateID) {
	if len(pins) == 0 {
		if priced, err := costs.PlanCost(e.m, e.plan); err == nil && priced.Total < e.best && (e.accept == nil || e.accept(e.plan)) {
			e.best = priced.Total
		}
		return
	}
	if e.m.Candidate(pins[0]).Placement.Materialization != memo.Kept {
		e.keepPins(pins[1:])
		return
	}
	e.use(memo.Context{}, pins[0], func(memo.RunID) { e.keepPins(pins[1:]) })
}

// supply calls then once for each way to give a reader an input.
func (e *enumeration) supply(reader memo.Context, in memo.Input, then func(memo.RunID)) {
	for _, id := range e.m.Members(in.Group) {
		c := e.m.Candidate(id)
		if !c.Properties.Satisfies(in.Require) || in.Keep > 0 && c.Placement.Materialization != memo.Kept ||
			reader.Kind == memo.IngestionContext && c.Placement.Timing == memo.QueryTime {
			continue
		}
		e.use(reader, id, then)
	}
}

// use calls then once for each way to have a run of a candidate for a reader.
func (e *enumeration) use(reader memo.Context, id memo.CandidateID, then func(memo.RunID)) {
	e.steps--
	if e.steps < 0 {
		return
	}
	run := memo.Run{Context: contextOf(reader, id, e.m.Candidate(id)), Candidate: id}
	same := func(other memo.Run) bool { return other.Candidate == id && other.Context == run.Context }
	if done := slices.IndexFunc(e.plan.Runs, same); done >= 0 {
		then(memo.RunID(done))
	} else if above := e.above; !slices.ContainsFunc(above, same) {
		e.above = append(slices.Clip(above), run)
		e.complete(run, then)
		e.above = above
	}
}

func (e *enumeration) complete(run memo.Run, then func(memo.RunID)) {
	if inputs := e.m.Candidate(run.Candidate).Inputs; len(run.Inputs) < len(inputs) {
		context, in := run.Context, inputs[len(run.Inputs)]
		if in.Times > 0 {
			if strings.Contains(context.Loop.Path, fmt.Sprintf("/%d.", run.Candidate)) {
				return
			}
			context.Loop.Path += fmt.Sprintf("/%d.%d", run.Candidate, len(run.Inputs))
			context.Loop.Times = in.Times * max(context.Loop.Times, 1)
		}
		e.supply(context, in, func(producer memo.RunID) {
			next := run
			next.Inputs = append(slices.Clip(run.Inputs), producer)
			e.complete(next, then)
		})
		return
	}
	above, id := e.above, memo.RunID(len(e.plan.Runs))
	e.above, e.plan.Runs = above[:len(above)-1], append(e.plan.Runs, run)
	then(id)
	e.above, e.plan.Runs = above, e.plan.Runs[:id]
}

func contextOf(reader memo.Context, id memo.CandidateID, c *memo.Candidate) memo.Context {
	switch p, every := c.Placement, c.Storage.Refresh; {
	case p.Timing == memo.IngestionTime:
		return memo.Context{Kind: memo.IngestionContext, Pipeline: p.Pipeline}
	case p.Materialization == memo.Kept:
		return memo.Context{Kind: memo.KeptContext, Candidate: id, Refresh: every > 0, Schedule: memo.Schedule{Interval: every}}
	case p.Materialization == memo.Shared && reader.Weight > 0:
		return memo.Context{Kind: memo.SharedContext, Candidate: id, Schedule: reader.Schedule, Query: reader.Query, Weight: reader.Weight}
	case p.Materialization == memo.Shared:
		return memo.Context{Kind: memo.SharedContext, Candidate: id, Schedule: reader.Schedule, Refresh: reader.Refresh}
	}
	return reader
}
