package memo_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
)

func TestAVariantChangesOneThingAndLeavesTheMemoAlone(t *testing.T) {
	var b memo.Builder
	b.AddQuery(memo.Query{Root: b.Group(memo.Group{Key: "result"})})
	b.Add(memo.Candidate{Op: "compute", Cost: 100})
	view := b.Add(memo.Candidate{Op: "view", Cost: 1, Setup: 4, Placement: kept, Storage: memo.Storage{Bytes: 10}})
	m := freeze(t, &b)
	cost := func(variant *memo.Memo, err error) float64 {
		require.NoError(t, err)
		return optimum(t, variant)
	}
	require.Equal(t, 100.0, cost(m.WithMaxHeldBytes(9)))
	require.Equal(t, 5.0, cost(m.WithMaxHeldBytes(math.Inf(1))))
	require.Equal(t, 1.0, cost(m.WithSetupPaid(view)))
	require.Equal(t, 100.0, cost(m.WithForbidden(view)))
	require.Equal(t, 5.0, optimum(t, m))

	forbidding, err := m.WithForbidden(view)
	require.NoError(t, err)
	_, err = forbidding.WithPinned(view)
	require.EqualError(t, err, `candidate "result | view | kept" is both pinned and forbidden`)
	pinning, err := m.WithPinned(view)
	require.NoError(t, err)
	_, err = pinning.WithForbidden(view)
	require.EqualError(t, err, `candidate "result | view | kept" is both pinned and forbidden`)
	_, err = m.WithMaxHeldBytes(math.NaN())
	require.ErrorContains(t, err, "the limit on held bytes is NaN")
	_, err = m.WithForbidden(2)
	require.EqualError(t, err, "unknown candidate 2: the memo has 2")
}
