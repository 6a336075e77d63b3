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

// selectLatency returns a table of the time of one Select on 100 candidates.
func selectLatency(ctx context.Context) (string, error) {
	const memos = 1000
	text := "| memo of 100 candidates | median | 99th percentile |\n|---|--:|--:|\n"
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
			if times[seed] = time.Since(start); err != nil {
				return "", err
			}
			if result.Status != selection.Optimal || m.NumCandidates() != 100 {
				return "", fmt.Errorf("%s, seed %d: %v on %d candidates", kind.name, seed, result.Status, m.NumCandidates())
			}
		}
		slices.Sort(times)
		text += fmt.Sprintf("| %s | %.2f ms | %.2f ms |\n", kind.name, 1000*times[memos/2].Seconds(), 1000*times[memos*99/100].Seconds())
	}
	return text, nil
}
