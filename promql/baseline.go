package promql

import (
	"context"
	"time"

	"github.com/planselect/planselect/memo"
)

// BaselineOf returns the [Problem.Baseline] of a workload, and is quicker than
// [Build] as it looks for no alternatives.
func BaselineOf(ctx context.Context, w Workload) (*Baseline, error) {
	w.Disabled, w.Deployment.Sketches = Rules(), []Family{}
	problem, err := Build(ctx, w)
	if err != nil {
		return nil, err
	}
	return problem.Baseline, nil
}

// baseline prices the plan in which every query runs the first candidate of
// each group that it needs, which is the exact one that reads raw data. With
// repeats, what a query says twice is computed twice, as Prometheus does.
func baseline(m *memo.Memo, repeats bool) *Baseline {
	b := &Baseline{Queries: make([]float64, m.NumQueries())}
	keeps := make([]time.Duration, m.NumGroups())
	for id := range b.Queries {
		q := m.Query(memo.QueryID(id))
		seen := map[memo.GroupID]bool{}
		var run func(memo.GroupID)
		run = func(g memo.GroupID) {
			if seen[g] && !repeats {
				return
			}
			seen[g] = true
			c := m.Candidate(m.Members(g)[0])
			b.Queries[id] += q.Schedule.Rate() * c.Cost
			for _, in := range c.Inputs {
				keeps[in.Group] = max(keeps[in.Group], in.Keep+q.Schedule.Span())
				run(in.Group)
			}
		}
		run(q.Root)
		b.Total += b.Queries[id]
	}
	for g, keep := range keeps {
		storage := m.Candidate(m.Members(memo.GroupID(g))[0]).Storage
		if keep > 0 {
			// What is kept at all is kept for a second.
			b.Retention += storage.BytesPerSecond * max(keep, time.Second).Seconds() * storage.Price
		}
	}
	b.Total += b.Retention
	return b
}
