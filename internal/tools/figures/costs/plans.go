//go:build unix

package main

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/verify/executor"
	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

// planRounds is how many periods a plan runs for. The quickest counts.
const planRounds = 5

// load is microseconds of CPU time for each second of the workload.
type load struct{ predicted, measured float64 }

// microseconds is a unit of cost at the default prices.
const microseconds = 1000

type result struct {
	name, rules      string
	chosen, baseline load
	isBaseline       bool
}

func measurePlans(ctx context.Context) (results []result) {
	for _, w := range workloads() {
		results = append(results, measurePlan(ctx, w))
	}
	return results
}

func measurePlan(ctx context.Context, w workload) result {
	problem := must(promql.Build(ctx, w.Workload))
	best := must(selection.Select(ctx, problem.Memo, selection.Options{}))
	r := result{name: w.name, rules: rulesOf(problem, best.Plan), isBaseline: best.Cost >= problem.Baseline.Total*(1-1e-9)}
	// Storage is a cost too, but takes no CPU time.
	for _, run := range best.Breakdown.Runs {
		r.chosen.predicted += microseconds * (run.Compute + run.Read)
	}
	r.baseline.predicted = microseconds * (problem.Baseline.Total - problem.Baseline.Retention)

	store := &memstore.Store{}
	for name, m := range w.Metrics {
		generate(store, name, m, w.reach, (planRounds+1)*w.period)
	}
	chosen := player{problem.Memo, executor.New(must(executor.Compile(problem.Memo, best.Plan)), store, memstore.NewEngine(), 1)}
	baseline := player{problem.Memo, executor.New(baselineOf(problem, w.reach), store, memstore.NewEngine(), 1)}
	r.chosen.measured, r.baseline.measured = math.Inf(1), math.Inf(1)
	// The first round compresses the data and fills the chains. The two take
	// turns, so that they meet the same noise.
	for round := range int64(planRounds + 1) {
		from := epoch + round*w.period.Milliseconds()
		if c, b := chosen.play(ctx, from, w.period), baseline.play(ctx, from, w.period); round > 0 {
			r.chosen.measured, r.baseline.measured = min(r.chosen.measured, c), min(r.baseline.measured, b)
		}
	}
	return r
}

func rulesOf(p *promql.Problem, plan memo.Plan) string {
	var used []string
	for _, rule := range promql.Rules() {
		if slices.ContainsFunc(plan.Runs, func(run memo.Run) bool { return p.Payload(run.Candidate).Rule == rule }) {
			used = append(used, string(rule))
		}
	}
	return cmp.Or(strings.Join(used, ", "), "none")
}

// baselineOf gives each query a run of the first candidate of each group that
// it needs, which is exact and reads raw data.
func baselineOf(p *promql.Problem, keep time.Duration) (program executor.Program) {
	for q := range memo.QueryID(p.Memo.NumQueries()) {
		runs := map[memo.GroupID]memo.RunID{}
		var runOf func(memo.GroupID) memo.RunID
		runOf = func(g memo.GroupID) memo.RunID {
			if _, ok := runs[g]; !ok {
				first := p.Memo.Members(g)[0]
				step := executor.Step{Operator: p.Payload(first).Operator, Keep: keep}
				for _, in := range p.Memo.Candidate(first).Inputs {
					step.Inputs = append(step.Inputs, runOf(in.Group))
				}
				runs[g], program.Steps = memo.RunID(len(program.Steps)), append(program.Steps, step)
			}
			return runs[g]
		}
		program.Roots = append(program.Roots, runOf(p.Memo.Query(q).Root))
	}
	return program
}

// player makes a memo's requests on their schedules.
type player struct {
	memo     *memo.Memo
	executor *executor.Executor
}

// play returns the load over a period. Requests fall on whole seconds.
func (p player) play(ctx context.Context, from int64, period time.Duration) float64 {
	var schedules []memo.Schedule
	members := map[memo.Schedule][]memo.QueryID{}
	for q := range memo.QueryID(p.memo.NumQueries()) {
		s := p.memo.Query(q).Schedule
		if members[s] = append(members[s], q); len(members[s]) == 1 {
			schedules = append(schedules, s)
		}
	}
	start := cpuTime()
	for now := from; now < from+period.Milliseconds(); now += time.Second.Milliseconds() {
		for _, s := range schedules {
			if now%s.Interval.Milliseconds() == s.Phase.Milliseconds() {
				p.request(ctx, s, members[s], now)
			}
		}
	}
	return float64((cpuTime() - start).Microseconds()) / period.Seconds()
}

func (p player) request(ctx context.Context, s memo.Schedule, queries []memo.QueryID, end int64) {
	start := end - s.Span().Milliseconds()
	for step := range int64(max(s.Steps, 1)) {
		evaluation := p.executor.Begin(executor.Point{At: start + step*s.Step.Milliseconds(), Start: start, End: end})
		for _, q := range queries {
			must(evaluation.Answer(ctx, q))
		}
	}
}
