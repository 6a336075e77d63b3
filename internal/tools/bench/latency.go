package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// latency returns a table of the time of one Select on 100 candidates.
func (*bench) latency(ctx context.Context) (string, error) {
	const memos = 1000
	t := newTable("memo of 100 candidates", "median", "90th percentile", "99th percentile", "slowest")
	for _, kind := range []struct {
		name string
		make func(seed uint64) (*memo.Memo, error)
	}{
		{"one query: joins of four tables, with sort orders", memotest.Joins{Tables: 4, SortOrders: 1, Queries: 1}.Memo},
		{"18 queries, each with a choice of 5 among 10 views", func(seed uint64) (*memo.Memo, error) { return memotest.Locations(seed, 18, 10, 5, 2) }},
	} {
		times := make([]time.Duration, memos)
		for seed := range times {
			m, err := kind.make(uint64(seed))
			if err != nil {
				return "", err
			}
			start := time.Now()
			result, err := selection.Select(ctx, m, selection.Options{})
			times[seed] = time.Since(start)
			if err != nil {
				return "", err
			}
			if result.Status != selection.Optimal || m.NumCandidates() != 100 {
				return "", fmt.Errorf("%s, seed %d: %v on %d candidates", kind.name, seed, result.Status, m.NumCandidates())
			}
		}
		slices.Sort(times)
		percentile := func(p int) string { return fmt.Sprintf("%.2f ms", 1000*times[p*memos/100-1].Seconds()) }
		t.add(kind.name, percentile(50), percentile(90), percentile(99), percentile(100))
	}
	return t.String(), nil
}
