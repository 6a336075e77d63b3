package explainio

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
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
		for _, a := range e.Alternatives {
			if math.IsInf(a.Extra, 1) {
				continue
			}
			id := inWhole(m)[a.Candidate]
			with, _ := memotest.Cheapest(m, mostPlans, func(p memo.Plan) bool { return dependsOn(p, p.Roots[0], id) })
			require.InDelta(t, with-best, a.Extra, 1e-8*with, "seed %d, %s", seed, a.Label)
			priced++
		}
	}
	assert.Greater(t, priced, 100)
}
