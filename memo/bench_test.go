package memo_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// BenchmarkOneCall times what surrounds the search, on a memo of 100 candidates.
func BenchmarkOneCall(b *testing.B) {
	joins := memotest.Joins{Tables: 4, SortOrders: 1, Queries: 1}
	m, err := joins.Memo(1)
	require.NoError(b, err)
	result, err := selection.Select(b.Context(), m, selection.Options{Solver: selection.Builtin})
	require.NoError(b, err)
	for b.Loop() {
		m, err := joins.Memo(1)
		require.NoError(b, err)
		candidates.Dominated(m)
		_, err = costs.PlanCost(m, m.Label(result.Plan))
		require.NoError(b, err)
	}
}

// BenchmarkMerge should take about the same time for each merge, at either size
// and in either order. Every merge here cascades through two more groups.
func BenchmarkMerge(b *testing.B) {
	for _, towers := range []int{5_000, 50_000} {
		for _, order := range []string{"rising", "falling"} {
			b.Run(fmt.Sprint(towers, " ", order), func(b *testing.B) {
				for b.Loop() {
					var builder memo.Builder
					leaves := make([]memo.GroupID, towers)
					for i := range leaves {
						groups, _ := tower(&builder, fmt.Sprint(i), 1)
						leaves[i] = groups[0]
					}
					for i := 1; i < towers; i++ {
						at := i
						if order == "falling" {
							at = towers - i
						}
						builder.Merge(leaves[at-1], leaves[at])
					}
					builder.AddQuery(memo.Query{})
					m, err := builder.Freeze()
					require.NoError(b, err)
					require.Equal(b, 3, m.NumGroups())
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*towers), "ns/merge")
			})
		}
	}
}
