package selection

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
)

func BenchmarkSelect100Candidates(b *testing.B) {
	var joins, views []*memo.Memo
	for seed := range uint64(100) {
		m, err := memotest.Joins{Tables: 4, SortOrders: 1, Queries: 1}.Memo(seed)
		require.NoError(b, err)
		joins, views = append(joins, m), append(views, locations(b, seed, 18, 10, 5, 2))
	}
	for name, memos := range map[string][]*memo.Memo{"joins": joins, "views": views} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				r, err := Select(b.Context(), memos[i%len(memos)], Options{})
				require.NoError(b, err)
				require.Equal(b, Optimal, r.Status)
			}
		})
	}
}
