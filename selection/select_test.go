package selection

import (
	"context"
	"math"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/internal/testutil/testenv/highsenv"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
)

func locations(tb testing.TB, seed uint64, queries, views, viewsPerQuery int, readCost float64) *memo.Memo {
	tb.Helper()
	m, err := memotest.Locations(seed, queries, views, viewsPerQuery, readCost)
	require.NoError(tb, err)
	return m
}

// unprovable takes HiGHS far longer than any test waits.
func unprovable(tb testing.TB) *memo.Memo { return locations(tb, 1, 600, 150, 8, 0.001) }

func requireValid(t *testing.T, m *memo.Memo, r Result) {
	t.Helper()
	priced, err := costs.PlanCost(m, r.Plan)
	require.NoError(t, err)
	require.InEpsilon(t, priced.Total, r.Cost, tolerance)
	require.LessOrEqual(t, r.Bound, r.Cost)
}

func TestLargerMemosHaveOneOptimumHoweverTheyAreSolved(t *testing.T) {
	highsenv.Library(t)
	for name, kind := range map[string]struct {
		memos uint64
		make  func(seed uint64) (*memo.Memo, error)
	}{
		"views": {6, func(seed uint64) (*memo.Memo, error) {
			return memotest.Locations(seed, 24, 12, 3, []float64{0.01, 0.3, 2}[seed%3])
		}},
		"joins":   {4, memotest.Joins{Tables: 2, SortOrders: 2, Queries: 4}.Memo},
		"tangles": {60, memotest.Tangle},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := *firstSeed; seed < *firstSeed+kind.memos; seed++ {
				m, err := kind.make(seed)
				require.NoError(t, err)
				plain, err := Select(t.Context(), m, Options{Model: milp.Plain})
				require.NoError(t, err)
				s := sample{seed, m, plain.Cost}
				s.requireProved(t, Options{}, nil)
				s.requireProved(t, Options{}, reduce.Reductions())
			}
		})
	}
}

func TestConcurrentCallsGiveOnePlanForAnyNumberOfWorkers(t *testing.T) {
	highsenv.Library(t)
	t.Parallel()
	for _, m := range []*memo.Memo{locations(t, 2, 30, 12, 3, 0.01), locations(t, 3, 100, 300, 2, 1)} {
		results := make([]Result, 6)
		var wg sync.WaitGroup
		for i := range results {
			wg.Go(func() {
				var err error
				results[i], err = Select(t.Context(), m, Options{Workers: i + 1, Progress: func(Progress) {}})
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		for _, r := range results {
			require.Equal(t, Optimal, r.Status)
			require.Equal(t, results[0], r)
		}
	}
}

func TestACancelledCallStillGivesAPlanAndABound(t *testing.T) {
	t.Parallel()
	m := unprovable(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r, err := Select(ctx, m, Options{})
	require.NoError(t, err)
	require.Equal(t, Feasible, r.Status)
	require.Contains(t, r.Notes, "the search was cancelled")
	requireValid(t, m, r)
}

func TestCancellingEndsTheCallWhileHiGHSIsSolving(t *testing.T) {
	highsenv.Library(t)
	t.Parallel()
	m := unprovable(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// With the plain model, only a running MIP can raise the first bound.
	first, returned := math.NaN(), false
	r, err := Select(ctx, m, Options{Model: milp.Plain, Progress: func(p Progress) {
		assert.False(t, returned)
		if math.IsNaN(first) && p.Bound > 0 {
			first = p.Bound
		} else if p.Bound > first {
			cancel()
		}
	}})
	returned = true
	require.NoError(t, err)
	require.Equal(t, Feasible, r.Status)
	require.Equal(t, []string{"the search was cancelled"}, r.Notes)
	require.Greater(t, r.Bound, first)
	requireValid(t, m, r)
}

func TestATimeLimitGivesTheBestSoFar(t *testing.T) {
	t.Parallel()
	m := unprovable(t)
	r, err := Select(t.Context(), m, Options{TimeLimit: time.Millisecond})
	require.NoError(t, err)
	require.Equal(t, Feasible, r.Status)
	require.Contains(t, r.Notes, "the time limit ended the search")
	requireValid(t, m, r)
}

// HiGHS is looked for once per process, so this test runs itself in another.
func TestWithoutHiGHSThereIsAPlanAndAdvice(t *testing.T) {
	const nowhere = "no-such-library"
	if os.Getenv("PLANSELECT_HIGHS") != nowhere {
		self := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
		self.Env = append(os.Environ(), "PLANSELECT_HIGHS="+nowhere)
		out, err := self.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	m := unprovable(t)
	r, err := Select(t.Context(), m, Options{TimeLimit: 50 * time.Millisecond})
	require.NoError(t, err)
	require.Equal(t, Feasible, r.Status)
	require.Len(t, r.Notes, 2)
	require.Contains(t, r.Notes[1], highs.InstallCommand)
	requireValid(t, m, r)

	r, err = Select(t.Context(), locations(t, 1, 30, 10, 3, 5), Options{})
	require.NoError(t, err)
	require.Equal(t, Optimal, r.Status)
}

func TestBadOptionsAreRefused(t *testing.T) {
	m := locations(t, 1, 2, 2, 1, 1)
	for want, o := range map[string]Options{
		"no such model":              {Model: 9},
		"no such solver":             {Solver: 9},
		"workers is -1":              {Workers: -1},
		"time limit is -1ns":         {TimeLimit: -1},
		"cannot require candidate 4": {Require: []Use{{Candidate: 4}}},
	} {
		_, err := Select(t.Context(), m, o)
		require.ErrorContains(t, err, want)
	}
	for _, empty := range []*memo.Memo{nil, {}} {
		_, err := Select(t.Context(), empty, Options{})
		require.ErrorContains(t, err, "no memo")
	}
}

func TestTheGateRejectsAWrongClaim(t *testing.T) {
	m := locations(t, 1, 2, 2, 1, 1)
	r, err := Select(t.Context(), m, Options{})
	require.NoError(t, err)
	for want, claim := range map[string]answer{
		"invalid plan":     {objective: r.Cost},
		"the model prices": {plan: r.Plan, objective: r.Cost * (1 + 1e-8)},
		"is over the cost": {plan: r.Plan, objective: r.Cost, bound: r.Cost * 2},
	} {
		_, err := gate(m, claim)
		require.ErrorContains(t, err, want)
	}
	nearly, err := gate(m, answer{plan: r.Plan, objective: r.Cost, bound: r.Cost * (1 - 1e-8)})
	require.NoError(t, err)
	require.Equal(t, Feasible, nearly.Status)
}

// A plan of joins reads no table twice, and its sorts can read each other.
func TestJoinsNeedNoSolver(t *testing.T) {
	for seed := range uint64(20) {
		m, err := memotest.Joins{Tables: 5, SortOrders: 3, Queries: 1}.Memo(seed)
		require.NoError(t, err)
		r, err := Select(t.Context(), m, Options{Solver: Greedy})
		require.NoError(t, err)
		require.Equal(t, Optimal, r.Status, "seed %d", seed)
	}
}

// As a tree, the plan of this memo would have 10²⁰ operators.
func TestADeepDAGIsNotPricedAsATree(t *testing.T) {
	const depth = 100
	var b memo.Builder
	for i := range memo.GroupID(depth) {
		b.Group(memo.Group{Key: strconv.Itoa(int(i))})
		if i < 2 {
			b.Add(memo.Candidate{Group: i, Op: "scan", Cost: 1})
			continue
		}
		b.Add(memo.Candidate{Group: i, Op: "add", Cost: 1, Inputs: []memo.Input{{Group: i - 1}, {Group: i - 2}}})
		b.Add(memo.Candidate{Group: i, Op: "dear", Cost: 1e6, Inputs: []memo.Input{{Group: i - 1}}})
	}
	b.AddQuery(memo.Query{Root: depth - 1})
	b.AddQuery(memo.Query{Root: depth - 1})
	m, err := b.Freeze()
	require.NoError(t, err)
	r, err := Select(t.Context(), m, Options{Solver: Greedy})
	require.NoError(t, err)
	require.InDelta(t, 2*depth, r.Cost, 0)
}

func TestFreeSharingAddsOneRunForEachCandidate(t *testing.T) {
	const depth = 300
	var b memo.Builder
	b.Add(memo.Candidate{Group: b.Group(memo.Group{Key: "0"}), Cost: 1})
	for i := 1; i < depth; i++ {
		b.Add(memo.Candidate{Group: b.Group(memo.Group{Key: strconv.Itoa(i)}), Cost: 1, Inputs: []memo.Input{{Group: memo.GroupID(i - 1)}}})
	}
	b.AddQuery(memo.Query{Root: depth - 1})
	b.AddQuery(memo.Query{Root: depth - 1})
	candidates.Share(&b, nil)
	m, err := b.Freeze()
	require.NoError(t, err)
	g, err := rungraph.Build(t.Context(), m, reduce.Off(nil).BuildOptions())
	require.NoError(t, err)
	require.Len(t, g.Nodes, depth+m.NumQueries())
}
