package memotest

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

func TestEverySolverFindsTheOptimumWithAKeptCandidatePinned(t *testing.T) {
	unread, unreadAndInexact := 0, 0
	for seed := range *memos {
		m, err := Random(seed)
		require.NoError(t, err)
		m, ok := PinKept(m, seed)
		if !ok {
			continue
		}
		optimum, complete := Cheapest(m, 3000, nil)
		if !complete {
			continue
		}
		for _, o := range solvers() {
			r, err := selection.Select(t.Context(), m, o)
			if math.IsInf(optimum, 1) {
				require.Equal(t, selection.Infeasible, r.Status, "seed %d, %+v", seed, o)
				continue
			}
			require.NoError(t, err, "seed %d, %+v", seed, o)
			require.InDelta(t, optimum, r.Cost, 1e-9*optimum, "seed %d, %+v", seed, o)

			carried, err := m.Carry(m.Label(r.Plan))
			require.NoError(t, err)
			_, err = costs.PlanCost(m, carried)
			require.NoError(t, err, "seed %d", seed)

			pin := memo.RunID(slices.IndexFunc(r.Plan.Runs, func(run memo.Run) bool { return run.Candidate == m.Pinned()[0] }))
			reads := func(run memo.Run) bool { return slices.Contains(run.Inputs, pin) }
			if !slices.Contains(r.Plan.Roots, pin) && !slices.ContainsFunc(r.Plan.Runs, reads) {
				unread++
				unreadAndInexact += len(m.Candidate(m.Pinned()[0]).Guarantees)
			}
		}
	}
	require.Greater(t, unread, 25)
	require.Greater(t, unreadAndInexact, 2)
}
