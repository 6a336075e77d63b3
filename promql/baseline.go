package promql

import (
	"time"

	"github.com/planselect/planselect/memo"
)

// baseline prices the plan in which every query runs the first candidate of
// each group that it needs, which is the exact one that reads raw data.
func baseline(m *memo.Memo) *Baseline {
	b := &Baseline{Queries: make([]float64, m.NumQueries())}
	keeps := make([]time.Duration, m.NumGroups())
	for id := range b.Queries {
		q := m.Query(memo.QueryID(id))
		seen := map[memo.GroupID]bool{}
		var run func(memo.GroupID)
		run = func(g memo.GroupID) {
			if seen[g] {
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
		b.Retention += storage.BytesPerSecond * keep.Seconds() * storage.Price
	}
	b.Total += b.Retention
	return b
}
