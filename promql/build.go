package promql

import (
	"context"
	"errors"
	"fmt"

	"github.com/planselect/planselect/memo"
)

// passes go from the queries down to the samples, since each may ask for groups
// that only later ones fill. A pass that names a rule is switched off with it;
// the others that apply rules ask for themselves.
var passes = []struct {
	run  func(*planner)
	rule Rule
}{
	{run: (*planner).estimateRecorded},
	{run: (*planner).addQueries},
	{(*planner).shareRankings, Ranking},
	{(*planner).splitAverages, RollUp},
	{(*planner).rollUp, RollUp},
	{(*planner).widenResults, WiderSelection},
	{run: (*planner).addResults},
	{(*planner).closeSizes, Sizes},
	{run: (*planner).addEstimators},
	{(*planner).widenStates, WiderSelection},
	{run: (*planner).addStates},
	{run: (*planner).addWindows},
	{run: (*planner).widenScans},
	{(*planner).lengthenScans, LongerScan},
	{run: (*planner).addScans},
	{(*planner).widenBuffers, WiderSelection},
	{run: (*planner).addDerivations},
	{run: (*planner).addShared},
}

// Build turns a workload into a problem. A query whose expression does not
// parse or is past a limit is skipped, and it is an error if none is left. Any
// other fault in the workload is an error.
func Build(ctx context.Context, w Workload) (*Problem, error) {
	if err := w.validate(); err != nil {
		return nil, err
	}
	p := newPlanner(ctx, w)
	problem, err := p.readQueries()
	if err != nil {
		return nil, err
	}
	for _, pass := range passes {
		if p.enabled(pass.rule) {
			pass.run(p)
		}
		if err := p.err(); err != nil {
			return nil, err
		}
	}
	if w.Deployment.MaxHeldBytes > 0 {
		p.memo.LimitHeldBytes(w.Deployment.MaxHeldBytes)
	}
	if problem.Memo, err = p.memo.Freeze(); err != nil {
		return nil, err
	}
	problem.Assumptions = p.assumptions()
	if !w.Deployment.NoRaw {
		problem.Baseline = baseline(problem.Memo)
	}
	return problem, nil
}

// query is a workload's query that will be planned.
type query struct {
	Query
	root     *node
	schedule memo.Schedule
}

// readQueries lowers each query to its root node, or skips it.
func (p *planner) readQueries() (*Problem, error) {
	problem := &Problem{}
	for i, q := range p.Queries {
		if err := p.err(); err != nil {
			return nil, err
		}
		schedule := p.schedule(q.Schedule)
		root, err := p.lowerQuery(q.Expr, schedule)
		if err != nil {
			problem.Skipped = append(problem.Skipped, Skipped{Query: i, Name: q.Name, Expr: q.Expr, Source: q.Source, Reason: err.Error()})
			continue
		}
		problem.Queries = append(problem.Queries, i)
		p.queries = append(p.queries, query{Query: q, root: root, schedule: schedule})
	}
	if len(p.queries) > 0 {
		return problem, nil
	}
	if len(problem.Skipped) == 0 {
		return nil, errors.New("the workload has no query")
	}
	first := problem.Skipped[0]
	return nil, fmt.Errorf("no query can be planned (%d skipped): %s: %s",
		len(problem.Skipped), p.Queries[first.Query].describe(), first.Reason)
}

func (p *planner) addQueries() {
	for i, q := range p.queries {
		id := memo.QueryID(i)
		if q.Schedule.Interval == 0 {
			p.assume(AssumedInterval, q.name(), duration(p.Defaults.Interval))
		}
		p.use(q.root, reader{schedule: q.schedule, context: i})
		q.root.roots++
		p.memo.AddQuery(memo.Query{
			Name: q.name(), Source: q.Source, Root: q.root.id, Schedule: q.schedule,
			Accuracy: p.spreadTarget(id, q), MaxLatency: q.MaxLatency,
		})
	}
}
