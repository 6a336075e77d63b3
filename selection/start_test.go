package selection

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
)

// everySolver returns options for each model and solver. Without HiGHS the
// built-in solver stands in for it.
func everySolver(o Options) []Options {
	builtin, plain := o, o
	builtin.Solver, plain.Model = Builtin, milp.Plain
	return []Options{o, builtin, plain}
}

// yesterday returns the best plan of a memo like m: in another order, at other
// costs, with no budget, and now and then with other sizes or fewer candidates.
func yesterday(t *testing.T, m *memo.Memo, seed uint64) (memo.Plan, bool) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	old, err := memotest.Shuffled(m, seed, func(c *memo.Candidate) bool {
		c.Cost = min(c.Cost*math.Exp(random.NormFloat64()), memo.MaxAmount)
		if seed%3 == 0 {
			c.Latency, c.Readers = 0, memo.Readers{}
		}
		return true
	})
	require.NoError(t, err)
	old, err = old.WithMaxHeldBytes(math.Inf(1))
	require.NoError(t, err)
	r, err := Select(t.Context(), old, Options{Solver: Builtin})
	if err == nil && seed%4 == 0 {
		r.Plan.Roots[0] = memo.NoRun
	}
	return r.Plan, err == nil
}

func TestAStartPlanIsKeptUnlessEnumerationFindsTheMargin(t *testing.T) {
	t.Parallel()
	seen := map[string]int{}
	eachSample(t, 2, func(s sample) {
		start, ok := yesterday(t, s.m, s.seed)
		if !ok {
			return
		}
		paid, err := s.m.WithSetupPaid(candidatesOf(s.m, start)...)
		require.NoError(t, err)
		optimum, _ := memotest.Cheapest(paid, enumerationLimit, nil)
		carried, err := paid.Carry(start)
		require.NoError(t, err)
		asItIs, invalid := costs.PlanCost(paid, carried)
		margin := []float64{0, 0.01, 0.3, 0.3, 0.9}[s.seed%5]
		for _, o := range everySolver(Options{Start: start, MinImprovement: margin}) {
			label := fmt.Sprintf("seed %d, model %d, solver %d", s.seed, o.Model, o.Solver)
			r, err := Select(t.Context(), s.m, o)
			if math.IsInf(optimum, 1) {
				require.Equal(t, Infeasible, r.Status, label)
				continue
			}
			require.NoError(t, err, label)
			require.LessOrEqual(t, r.Bound, optimum*(1+tolerance), label)
			require.Equal(t, invalid != nil, r.Changes.Repaired, label)
			if invalid == nil {
				require.Equal(t, asItIs.Total, r.Changes.StartCost, label)
			} else {
				seen["repaired"]++
			}
			if optimum < r.Changes.StartCost*(1-margin)*(1-tolerance) {
				require.Equal(t, Optimal, r.Status, label)
				require.True(t, agree(r.Cost, optimum), label)
				seen["replaced"]++
				continue
			}
			require.True(t, agree(r.Cost, r.Changes.StartCost), label)
			require.Contains(t, []StopReason{Proved, StartKept}, r.Stopped, label)
			if invalid == nil && optimum >= asItIs.Total*(1-margin) {
				require.Equal(t, &Changes{StartCost: asItIs.Total}, r.Changes, label)
			}
			if !agree(r.Cost, optimum) {
				seen["kept though dearer"]++
			}
		}
		if optimum < s.optimum {
			seen["set-up paid"]++
		}
	})
	for _, kind := range []string{"repaired", "replaced", "kept though dearer", "set-up paid"} {
		require.GreaterOrEqual(t, seen[kind], 5, kind)
	}
}

// reports returns a memo in which each named query costs 100, or 1 with the view
// of its name. A view whose name has a second letter is a rival for that query.
func reports(t *testing.T, budget float64, views ...candidates.View) *memo.Memo {
	t.Helper()
	var b memo.Builder
	for _, v := range views {
		v.Of, v.ScanCost = b.Group(memo.Group{Key: v.Name[:1]}), 1
		if len(v.Name) == 1 {
			b.Add(memo.Candidate{Group: v.Of, Op: "compute", Cost: 100})
			b.AddQuery(memo.Query{Name: v.Name, Root: v.Of})
		}
		candidates.OfferView(&b, v)
	}
	b.LimitHeldBytes(budget)
	m, err := b.Freeze()
	require.NoError(t, err)
	return m
}

func mustSelect(t *testing.T, m *memo.Memo, o Options) Result {
	t.Helper()
	r, err := Select(t.Context(), m, o)
	require.NoError(t, err)
	return r
}

// keptBy lists the operators of a plan's kept runs.
func keptBy(m *memo.Memo, plan memo.Plan) []string {
	var ops []string
	for _, run := range plan.Runs {
		if c := m.Candidate(run.Candidate); c.Placement.Materialization == memo.Kept {
			ops = append(ops, c.Op)
		}
	}
	return ops
}

type view = candidates.View

func TestANewQueryIsPlannedAroundTheOldOnes(t *testing.T) {
	start := mustSelect(t, reports(t, 100, view{Name: "a", Upkeep: 50}), Options{}).Plan
	m := reports(t, 100, view{Name: "b", Upkeep: 10}, view{Name: "a", Upkeep: 50}, view{Name: "a2", Upkeep: 49.9})

	r := mustSelect(t, m, Options{Start: start, MinImprovement: 0.01})
	require.ElementsMatch(t, []string{"maintain a", "maintain b"}, keptBy(m, r.Plan))
	require.Equal(t, Feasible, r.Status)
	require.Equal(t, StartKept, r.Stopped)
	require.Equal(t, []memo.QueryID{0}, r.Changes.Queries)
	require.Len(t, r.Changes.Added, 2)
	require.Empty(t, r.Changes.Dropped)

	r = mustSelect(t, m, Options{Start: start})
	require.Equal(t, Optimal, r.Status)
	require.Equal(t, 62.0, r.Changes.StartCost)
	require.Equal(t, []memo.QueryID{0, 1}, r.Changes.Queries)
	require.Equal(t, "view a | maintain a | kept", r.Changes.Dropped[1].Key)
}

func TestAPlanOverTheBudgetLosesOnlyWhatItMust(t *testing.T) {
	a, b := view{Name: "a", Upkeep: 50, Bytes: 10}, view{Name: "b", Upkeep: 90, Bytes: 10}
	start := mustSelect(t, reports(t, 20, b, a), Options{}).Plan
	m := reports(t, 19, b, a, view{Name: "a2", Upkeep: 49.9, Bytes: 10})
	r := mustSelect(t, m, Options{Start: start, MinImprovement: 0.01})
	require.Equal(t, []string{"maintain a"}, keptBy(m, r.Plan))
	require.True(t, r.Changes.Repaired)
}

func TestARepairKeepsAViewThatAnotherNowDominates(t *testing.T) {
	build := func(upkeep float64, queries int) *memo.Memo {
		var b memo.Builder
		g := b.Group(memo.Group{Key: "g"})
		kept := memo.Placement{Materialization: memo.Kept}
		b.Add(memo.Candidate{Group: g, Op: "old", Cost: upkeep, Placement: kept})
		b.Add(memo.Candidate{Group: g, Op: "new", Cost: 100, Placement: kept})
		for range queries {
			b.AddQuery(memo.Query{Root: g})
		}
		m, err := b.Freeze()
		require.NoError(t, err)
		return m
	}
	start, m := mustSelect(t, build(99.9, 1), Options{}).Plan, build(100.1, 2)
	require.Equal(t, []string{"old"}, keptBy(m, mustSelect(t, m, Options{Start: start, MinImprovement: 0.01}).Plan))
}

func TestAGoneCandidateIsListedAsDropped(t *testing.T) {
	a := view{Name: "a", Upkeep: 50}
	start := mustSelect(t, reports(t, 0, a, view{Name: "b"}), Options{}).Plan
	r := mustSelect(t, reports(t, 0, a), Options{Start: start})
	require.Contains(t, r.Changes.Dropped, Change{"view b | maintain b | kept", -1})
	require.False(t, r.Changes.Repaired)
}

func TestAStartPlanIsNeverLostToTheClock(t *testing.T) {
	m := unprovable(t)
	start := mustSelect(t, m, Options{Solver: Greedy})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r, err := Select(ctx, m, Options{Start: start.Plan, MinImprovement: 0.01, Progress: func(p Progress) {
		assert.LessOrEqual(t, p.Cost, start.Cost*(1+tolerance))
	}})
	require.NoError(t, err)
	require.True(t, agree(start.Cost, r.Cost))
	require.Equal(t, Cancelled, r.Stopped)
}

func TestAStartPlanGivesWayToARequirement(t *testing.T) {
	m := reports(t, 0, view{Name: "a"})
	compute, _ := m.FindCandidate("a | compute")
	r := mustSelect(t, m, Options{Start: mustSelect(t, m, Options{}).Plan, Require: []Use{{0, compute}}})
	require.Equal(t, 100.0, r.Cost)
}

func TestAPlanThatWasStoredAsJSONIsAStartPlan(t *testing.T) {
	m := reports(t, 0, view{Name: "a", Setup: 5}, view{Name: "b"})
	stored, err := json.Marshal(mustSelect(t, m, Options{}).Plan)
	require.NoError(t, err)
	var start memo.Plan
	require.NoError(t, json.Unmarshal(stored, &start))
	require.Equal(t, &Changes{StartCost: 2}, mustSelect(t, m, Options{Start: start}).Changes)
}

func TestABadStartIsRefused(t *testing.T) {
	m := reports(t, 0, view{Name: "a"})
	own := mustSelect(t, m, Options{}).Plan
	for want, o := range map[string]Options{
		"another problem":   {Start: mustSelect(t, reports(t, 0, view{Name: "b"}), Options{}).Plan},
		"has no key":        {Start: memo.Plan{Runs: []memo.Run{{}}, Roots: []memo.RunID{0}}},
		"it is empty":       {Start: memo.Plan{Roots: []memo.RunID{0}}},
		"improvement is 1,": {Start: own, MinImprovement: 1},
		"improvement is Na": {Start: own, MinImprovement: math.NaN()},
	} {
		_, err := Select(t.Context(), m, o)
		require.ErrorContains(t, err, want)
	}
}
