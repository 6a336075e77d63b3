package explain

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

func dependsOn(plan memo.Plan, run memo.RunID, id memo.CandidateID) bool {
	return plan.Runs[run].Candidate == id ||
		slices.ContainsFunc(plan.Runs[run].Inputs, func(input memo.RunID) bool { return dependsOn(plan, input, id) })
}

// inWhole returns, for each candidate of the first query's neighbourhood, its ID in m.
func inWhole(m *memo.Memo) (ids []memo.CandidateID) {
	linked := linkedGroups(m, m.Query(0).Root)
	for id := range memo.CandidateID(m.NumCandidates()) {
		if linked[m.Candidate(id).Group] || !math.IsInf(m.MaxHeldBytes(), 1) {
			ids = append(ids, id)
		}
	}
	return ids
}

func TestPricedAlternativesAgreeWithEnumerationOfTheWholeMemo(t *testing.T) {
	if _, err := highs.Load(); err != nil {
		testenv.Missing(t, err)
	}
	const mostPlans = 5000
	priced := 0
	for seed := range uint64(400) {
		m, err := memotest.Random(seed)
		require.NoError(t, err)
		best, complete := memotest.Cheapest(m, mostPlans, nil)
		if !complete || math.IsInf(best, 1) {
			continue
		}
		e, err := Explain(t.Context(), &pipeline.Problem{Memo: m}, m.Query(0).Name, Options{Alternatives: 4})
		require.NoError(t, err, "seed %d", seed)
		for _, a := range e.alternatives {
			if math.IsInf(a.verdict.extra, 1) {
				continue
			}
			id := inWhole(m)[a.id]
			with, _ := memotest.Cheapest(m, mostPlans, func(p memo.Plan) bool { return dependsOn(p, p.Roots[0], id) })
			require.InDelta(t, with-best, a.verdict.extra, 1e-8*with, "seed %d, %s", seed, a.label)
			priced++
		}
	}
	assert.Greater(t, priced, 100)
}

func TestAVerdictClaimsOnlyWhatWasProved(t *testing.T) {
	best := selection.Result{Status: selection.Optimal, Cost: 10, Bound: 10}
	for want, other := range map[string]selection.Result{
		"2 dearer":         {Status: selection.Optimal, Cost: 12, Bound: 12},
		"3 dearer":         {Status: selection.Feasible, Cost: 13, Bound: 12.9999},
		"1 to 2 dearer":    {Status: selection.Feasible, Cost: 12, Bound: 11},
		"at most 2 dearer": {Status: selection.Feasible, Cost: 12, Bound: 9},
		"same cost":        {Status: selection.Optimal, Cost: 10 + 1e-12, Bound: 10},
	} {
		assert.Equal(t, want, compare(best, other).outcome)
	}
	unproved := selection.Result{Status: selection.Feasible, Cost: 10, Bound: 5}
	assert.Equal(t, "1 cheaper", compare(unproved, selection.Result{Status: selection.Optimal, Cost: 9, Bound: 9}).outcome)
	assert.Equal(t, "2 dearer", compare(unproved, selection.Result{Status: selection.Optimal, Cost: 12, Bound: 12}).outcome)
}
