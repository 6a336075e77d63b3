package selection

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
)

// eachKnot checks small memos with many views to choose among.
func eachKnot(t *testing.T, check func(sample)) {
	t.Helper()
	for seed := range uint64(40) {
		m, err := memotest.Knot(seed, 4)
		require.NoError(t, err)
		if optimum, ok := memotest.Cheapest(m, enumerationLimit, nil); ok {
			check(sample{seed, m, optimum})
		}
	}
}

func requireBestAtEach(t *testing.T, s sample, points []Point) {
	t.Helper()
	for _, p := range points {
		label := fmt.Sprintf("seed %d, budget %v", s.seed, p.Budget)
		m, err := s.m.WithMaxHeldBytes(p.Budget)
		require.NoError(t, err)
		optimum, _ := memotest.Cheapest(m, enumerationLimit, nil)
		if math.IsInf(optimum, 1) {
			require.Equal(t, Infeasible, p.Status, label)
			continue
		}
		require.Equal(t, Optimal, p.Status, label)
		require.True(t, agree(p.Cost, optimum), "%s: cost %v, enumeration %v", label, p.Cost, optimum)
	}
}

func TestEachPointOfAFrontierAgreesWithEnumeration(t *testing.T) {
	t.Parallel()
	bent := 0
	check := func(s sample) {
		o := everySolver(Options{})[s.seed%3]
		bends, err := Frontier(t.Context(), s.m, nil, o)
		if err != nil {
			require.ErrorAs(t, err, new(*Conflict), "seed %d", s.seed)
		}
		requireBestAtEach(t, s, bends)
		if len(bends) < 2 {
			return
		}
		if len(bends) > 2 {
			bent++
		}
		budgets := []float64{math.Inf(1), 0, 0}
		for _, p := range bends {
			budgets = append(budgets, 0.9*p.Budget, p.Budget)
		}
		points, err := Frontier(t.Context(), s.m, budgets, o)
		require.NoError(t, err)
		requireBestAtEach(t, s, points)
		require.True(t, agree(points[len(points)-1].Cost, bends[len(bends)-1].Cost), "seed %d", s.seed)
	}
	eachSample(t, 6, check)
	eachKnot(t, check)
	require.GreaterOrEqual(t, bent, 5)
}

func TestTheBendsAreWhereAByteStartsToBuyLess(t *testing.T) {
	m := reports(t, 0, view{Name: "a", Bytes: 1}, view{Name: "b", Bytes: 10}, view{Name: "c", Bytes: 100})
	points, err := Frontier(t.Context(), m, nil, Options{})
	require.NoError(t, err)
	var got [][2]float64
	for _, p := range points {
		got = append(got, [2]float64{p.Budget, p.Cost})
	}
	require.Equal(t, [][2]float64{{0, 300}, {1, 201}, {11, 102}, {111, 3}}, got)
}

func TestAHardSearchLeavesTimeForTheOthers(t *testing.T) {
	m, o := unprovable(t), Options{TimeLimit: 300 * time.Millisecond, Solver: Builtin}
	points, err := Frontier(t.Context(), m, []float64{0, 1, 2}, o)
	require.NoError(t, err)
	require.True(t, slices.IsSortedFunc(points, func(a, b Point) int { return int(math.Ceil(b.Cost - a.Cost)) }))
	for _, p := range points {
		require.Equal(t, TimeLimit, p.Stopped)
	}
	ranked, err := NextBest(t.Context(), m, 2, o)
	require.NoError(t, err)
	require.Equal(t, TimeLimit, ranked[0].Stopped)
}

func TestABadBudgetOrCountIsRefused(t *testing.T) {
	m := reports(t, 0, view{Name: "a"})
	for _, budget := range []float64{-1, math.NaN()} {
		_, err := Frontier(t.Context(), m, []float64{1, budget}, Options{})
		require.Error(t, err)
	}
	_, err := NextBest(t.Context(), m, -1, Options{})
	require.ErrorContains(t, err, "negative")
}

func keptOf(m *memo.Memo, plan memo.Plan) []memo.CandidateID {
	var ids []memo.CandidateID
	for _, run := range plan.Runs {
		if m.Candidate(run.Candidate).Placement.Materialization == memo.Kept {
			ids = append(ids, run.Candidate)
		}
	}
	return ids
}

func TestTheNextBestPlansAgreeWithEnumeration(t *testing.T) {
	t.Parallel()
	const k = 3
	full := 0
	check := func(s sample) {
		results, err := NextBest(t.Context(), s.m, k, everySolver(Options{})[s.seed%3])
		if math.IsInf(s.optimum, 1) {
			require.ErrorAs(t, err, new(*Conflict), "seed %d", s.seed)
			return
		}
		require.NoError(t, err)
		for i := range min(len(results), k) + 1 {
			differs := func(plan memo.Plan) bool {
				return !slices.ContainsFunc(results[:i], func(r Result) bool { return isSubset(keptOf(s.m, r.Plan), keptOf(s.m, plan)) })
			}
			optimum, _ := memotest.Cheapest(s.m, enumerationLimit, differs)
			if i == len(results) {
				require.True(t, math.IsInf(optimum, 1), "seed %d: plan %d is missing", s.seed, i)
				return
			}
			require.Equal(t, Optimal, results[i].Status, "seed %d, plan %d", s.seed, i)
			require.True(t, differs(results[i].Plan) && agree(results[i].Cost, optimum), "seed %d, plan %d", s.seed, i)
		}
		full++
	}
	eachSample(t, 6, check)
	eachKnot(t, check)
	require.GreaterOrEqual(t, full, 10)
}

func TestEachWhatIfAgreesWithEnumeration(t *testing.T) {
	t.Parallel()
	eachSample(t, 12, func(s sample) {
		if math.IsInf(s.optimum, 1) {
			return
		}
		o := everySolver(Options{})[s.seed%3]
		var all []Use
		for id := range min(s.m.NumCandidates(), 5) {
			all = append(all, Use{memo.QueryID(id % s.m.NumQueries()), memo.CandidateID((id + int(s.seed)) % s.m.NumCandidates())})
		}
		for r, err := range WhatIf(t.Context(), s.m, mustSelect(t, s.m, o), all, o) {
			optimum, _ := memotest.Cheapest(s.m, enumerationLimit, all[0].holdsIn)
			all = all[1:]
			if math.IsInf(optimum, 1) {
				require.Equal(t, Infeasible, r.Status, "seed %d: %v", s.seed, err)
				continue
			}
			require.Equal(t, Optimal, r.Status, "seed %d: %v", s.seed, err)
			require.True(t, agree(r.Cost, optimum), "seed %d", s.seed)
		}
		require.Empty(t, all)
	})
}

func TestALongListOfNextBestPlansDoesNotStarveTheFirst(t *testing.T) {
	for seed := range uint64(3) {
		m, err := memotest.Knot(seed, 4)
		require.NoError(t, err)
		results, err := NextBest(t.Context(), m, math.MaxInt, Options{TimeLimit: time.Hour, Solver: Builtin})
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, Optimal, results[0].Status, "seed %d", seed)
	}
}
