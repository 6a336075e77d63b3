package report

import (
	"cmp"
	"fmt"
	"math"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/text/dag"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

// New describes a result of any status. It leaves Seconds to the caller. The
// problem is empty if reading it was cut short.
func New(problem *pipeline.Problem, result selection.Result) *Plan {
	unknown := Figure(math.NaN())
	p := &Plan{
		Status: result.Status.String(), Stopped: result.Stopped.String(), Cost: unknown, Objective: unknown, Bound: Figure(result.Bound), HeldBytes: unknown,
		Runs: []dag.Run{}, Queries: []Query{},
		Skipped:  append([]promql.Skipped{}, problem.Skipped...),
		Assumed:  groupAssumptions(problem.Assumed),
		Warnings: append(append([]string{}, result.Notes...), problem.Notes...),
	}
	m := problem.Memo
	if m == nil {
		return p
	}
	for id := range memo.QueryID(m.NumQueries()) {
		q := m.Query(id)
		query := Query{Name: q.Name, Source: q.Source, Interval: q.Schedule.Interval.Seconds(), Steps: q.Schedule.Steps, Weight: q.Weight, Latency: unknown, Cost: unknown}
		if problem.Queries != nil {
			query.Kind, query.Expr = problem.Queries[id].Kind.String(), problem.Queries[id].Expr
		}
		if problem.Baseline != nil {
			p.BaselineCost, query.BaselineCost = problem.Baseline.Total, problem.Baseline.Queries[id]
		}
		p.Queries = append(p.Queries, query)
	}
	switch result.Status {
	case selection.Optimal, selection.Feasible:
		p.Cost, p.Objective, p.HeldBytes = Figure(result.Cost), Figure(result.Objective), Figure(result.Breakdown.HeldBytes)
		p.Runs = dag.Runs(m, result.Plan, result.Breakdown)
		p.addFanOuts(m, result.Plan)
		p.addOutcomes(m, result)
		p.addSubtotals(problem.Baseline)
		p.Changes = describeChanges(m, result.Changes)
		p.addHeadline(problem)
		p.Legend = legend(problem)
		if problem.Graph != nil {
			p.Choices = problem.Graph.Choices(result.Plan)
		}
	case selection.Infeasible:
		p.Bound, p.Conflict = unknown, describeConflict(m, result.Conflict)
	}
	return p
}

func (p *Plan) addOutcomes(m *memo.Memo, result selection.Result) {
	for i, outcome := range result.Breakdown.Queries {
		id, q := memo.QueryID(i), &p.Queries[i]
		q.Root, q.Latency, q.Cost = &result.Plan.Roots[i], Figure(outcome.Latency.Seconds()), 0
		q.Accuracy = NewAccuracy(outcome.Accuracy)
		if _, bounded := m.Query(id).LatencyBound(); !bounded && q.Interval > 0 && float64(q.Latency) > q.Interval {
			p.Warnings = append(p.Warnings, fmt.Sprintf("query %q takes %s, which outlasts its interval of %s; max_latency would bound it",
				q.Name, human.Duration(float64(q.Latency)), human.Duration(q.Interval)))
		}
	}
	for i := range p.Runs {
		for _, q := range p.Runs[i].Readers {
			p.Queries[q].Cost += Figure(p.Runs[i].Share())
		}
	}
}

func (p *Plan) addSubtotals(baseline *promql.Baseline) {
	raw, unread := Subtotal{Name: "raw data"}, Subtotal{Name: "pinned, unread"}
	if baseline != nil {
		raw.BaselineCost = baseline.Retention
	}
	for i := range p.Runs {
		switch run := &p.Runs[i]; {
		case run.IsSource():
			raw.Cost += run.Cost
		case len(run.Readers) == 0:
			unread.Cost += run.Cost
		}
	}
	// A memo's queries have no kind, and need a subtotal only beside another.
	if p.Queries[0].Kind == "" && raw.Cost+unread.Cost == 0 {
		return
	}
	for _, kind := range []struct{ of, name string }{
		{promql.RuleQuery.String(), "rules"}, {promql.PanelQuery.String(), "panels"},
		{promql.LoggedQuery.String(), "logged queries"}, {promql.PlainQuery.String(), "queries"},
	} {
		total := Subtotal{Name: kind.name}
		for _, q := range p.Queries {
			if cmp.Or(q.Kind, promql.PlainQuery.String()) == kind.of {
				total.Queries++
				total.Cost += float64(q.Cost)
				total.BaselineCost += q.BaselineCost
			}
		}
		if total.Queries > 0 {
			p.Subtotals = append(p.Subtotals, total)
		}
	}
	if raw.Cost+raw.BaselineCost > 0 {
		p.Subtotals = append(p.Subtotals, raw)
	}
	if unread.Cost > 0 {
		p.Subtotals = append(p.Subtotals, unread)
	}
}

func describeConflict(m *memo.Memo, conflict *selection.Conflict) *Conflict {
	described := &Conflict{Irreducible: conflict.Irreducible, Demands: []Demand{}}
	for _, d := range conflict.Demands {
		demand := Demand{Kind: string(d.Kind), Nearest: d.Nearest, Description: d.Description}
		if d.Query >= 0 {
			demand.Query, demand.Source = m.Query(d.Query).Name, m.Query(d.Query).Source
		}
		described.Demands = append(described.Demands, demand)
	}
	return described
}
