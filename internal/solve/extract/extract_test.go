package extract

import (
	"bytes"
	"context"
	"flag"
	"log/slog"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/gap"
)

var seeds = flag.Uint64("seeds", 400, "the number of random graphs to compare with enumeration")

// solveAndCheck checks what every result promises, and a proof if the search ran to its end.
func solveAndCheck(ctx context.Context, t *testing.T, g *Graph, o Options, optimum float64, seed uint64) Result {
	t.Helper()
	r, err := Solve(ctx, g, o)
	require.NoError(t, err)
	where := []any{"seed %d without %b", seed, o.Without}
	if math.IsInf(optimum, 1) {
		require.Nil(t, r.Choice, where...)
		return r
	}
	require.InDelta(t, price(g, r.Choice), r.Objective, 1e-12*r.Objective, where...)
	require.LessOrEqual(t, r.Bound, optimum*(1+2*gap.Tolerance), where...)
	if !o.Greedy && o.Gap == 0 && ctx.Err() == nil {
		require.Equal(t, r.Objective, r.Bound, where...)
	}
	return r
}

// switches returns what to leave out for all passes on, all off, each alone on
// and each alone off.
func switches() []Pass {
	all := []Pass{0, AllPasses}
	for pass := Pass(1); pass < AllPasses; pass <<= 1 {
		all = append(all, pass, AllPasses&^pass)
	}
	return all
}

func TestTheOptimumIsThatOfEnumerationWithEveryPassOnAndOff(t *testing.T) {
	branched := uint64(0)
	for seed := range *seeds {
		g := randomGraph(seed, 2+int(seed%11), 4)
		optimum := enumerate(g)
		solveAndCheck(t.Context(), t, g, Options{Greedy: true}, optimum, seed)
		for _, without := range switches() {
			if r := solveAndCheck(t.Context(), t, g, Options{Without: without, Workers: 1}, optimum, seed); r.Branches > 0 {
				branched++
			}
		}
	}
	assert.Greater(t, branched, *seeds)
}

// The relaxation of these graphs has a gap, so the search branches with all passes on.
func TestBranchingProvesTheOptimumAtEveryScaleOfCost(t *testing.T) {
	all, branched := switches(), uint64(0)
	for seed := range *seeds / 10 {
		g, optimum := viewSelection(seed, 30, 9)
		if r := solveAndCheck(t.Context(), t, g, Options{}, optimum, seed); r.Branches > 0 {
			branched++
		}
		for _, without := range []Pass{all[2+2*(int(seed)%(len(all)/2-1))], LocalSearch | NeighbourhoodSearch | DualAscent} {
			solveAndCheck(t.Context(), t, g, Options{Without: without}, optimum, seed)
		}
	}
	assert.Greater(t, branched, *seeds/100)
}

func TestTheSteinerProgramAndBranchingAgreeWithSpanningTrees(t *testing.T) {
	var trace bytes.Buffer
	branches := 0
	for seed := range *seeds / 6 {
		g, optimum := steinerGraph(seed)
		solveAndCheck(t.Context(), t, g, Options{Logger: debugLogger(&trace)}, optimum, seed)
		branches += solveAndCheck(t.Context(), t, g, Options{Without: SteinerProgram}, optimum, seed).Branches
		branches += solveAndCheck(t.Context(), t, g, Options{Without: SteinerProgram | DualAscent | Relaxation}, optimum, seed).Branches
	}
	assert.Contains(t, trace.String(), "Dreyfus-Wagner")
	assert.Positive(t, branches)
}

func TestLargerGraphsHaveTheOptimumOfTheTextbookILP(t *testing.T) {
	for seed := range uint64(5) {
		g := tangle(seed, 8, 9)
		optimum := textbook(t, g)
		for _, without := range []Pass{0, LocalSearch | DualAscent, LocalSearch | Relaxation} {
			solveAndCheck(t.Context(), t, g, Options{Without: without}, optimum, seed)
		}
	}
}

func TestTheChoiceDoesNotDependOnTheWorkers(t *testing.T) {
	g := &Graph{}
	for seed := range uint64(4) {
		views, _ := viewSelection(seed, 80, 14)
		g.beside(views.withCosts(func(n Node) float64 { return 1 + 9*float64(1-len(n.Children)) }))
		g.beside(tangle(seed, 25, 25))
	}
	want, err := Solve(t.Context(), g, Options{Workers: 1})
	require.NoError(t, err)
	require.Positive(t, want.Branches)
	for _, workers := range []int{2, 8} {
		got, err := Solve(t.Context(), g, Options{Workers: workers})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

// countdown is a context that ends when it has been asked a number of times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func endingAfter(ctx context.Context, checks int64) *countdown {
	c := &countdown{Context: ctx}
	c.left.Store(checks)
	return c
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestStoppingAtAnyPointLeavesAPlanAndATrueBound(t *testing.T) {
	views, viewsOptimum := viewSelection(firstSeedThatBranches(t), 30, 9)
	tree, treeOptimum := steinerGraph(1)
	for g, optimum := range map[*Graph]float64{views: viewsOptimum, tree: treeOptimum} {
		last := Result{Objective: math.Inf(1)}
		for checks := int64(0); last.Bound < last.Objective; checks += 1 + checks/30 {
			ctx := endingAfter(t.Context(), checks)
			last = solveAndCheck(ctx, t, g, Options{Workers: 1}, optimum, uint64(checks))
		}
	}
}

func firstSeedThatBranches(t *testing.T) uint64 {
	for seed := range uint64(1000) {
		g, optimum := viewSelection(seed, 30, 9)
		if solveAndCheck(t.Context(), t, g, Options{}, optimum, seed).Branches > 1 {
			return seed
		}
	}
	require.Fail(t, "no graph needs branching")
	return 0
}

func TestProgressOnlyImprovesAndCancellingEndsAHardSearch(t *testing.T) {
	g := tangle(1, 1000, 500)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var costs, bounds []float64
	r, err := Solve(ctx, g, Options{Progress: func(cost, bound float64) {
		costs, bounds = append(costs, cost), append(bounds, bound)
		if len(costs) == 5 {
			cancel()
		}
	}})
	require.NoError(t, err)
	assert.Equal(t, r.Objective, price(g, r.Choice))
	assert.Less(t, r.Bound, r.Objective)
	assert.Equal(t, []float64{costs[4], bounds[4]}, []float64{r.Objective, r.Bound})
	slices.Reverse(costs)
	assert.IsNonDecreasing(t, costs)
	assert.IsNonDecreasing(t, bounds)
}

func TestTheSearchStopsAtTheGap(t *testing.T) {
	r, err := Solve(t.Context(), tangle(1, 1000, 500), Options{Gap: 0.2})
	require.NoError(t, err)
	assert.Less(t, r.Bound, r.Objective)
	assert.GreaterOrEqual(t, r.Bound, 0.8*r.Objective)
}

func TestAStartIsKeptEvenWithNoTimeAndAPartialOneDoesNoHarm(t *testing.T) {
	improved := 0
	for seed := range uint64(300) {
		g := randomGraph(seed, 30, 4)
		best, err := Solve(t.Context(), g, Options{})
		require.NoError(t, err)
		start := slices.DeleteFunc(slices.Clone(best.Choice), func(n int32) bool { return n == none })
		if len(start) == 0 {
			continue
		}
		cold := solveAndCheck(endingAfter(t.Context(), 0), t, g, Options{}, best.Objective, seed)
		warm := solveAndCheck(endingAfter(t.Context(), 0), t, g, Options{Start: start}, best.Objective, seed)
		require.LessOrEqual(t, warm.Objective, best.Objective*(1+1e-12), seed)
		if warm.Objective < cold.Objective {
			improved++
		}
		solveAndCheck(t.Context(), t, g, Options{Start: start[len(start)/2:]}, best.Objective, seed)
	}
	assert.Greater(t, improved, 30)
}

func debugLogger(to *bytes.Buffer) *slog.Logger {
	return slog.New(slog.NewTextHandler(to, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func TestTheTraceTellsOfPassesAndStages(t *testing.T) {
	var trace bytes.Buffer
	g, _ := viewSelection(firstSeedThatBranches(t), 30, 9)
	g.beside(randomGraph(3, 40, 4).withCosts(func(Node) float64 { return 0 }))
	_, err := Solve(t.Context(), g, Options{Logger: debugLogger(&trace)})
	require.NoError(t, err)
	for _, want := range []string{
		`INFO msg="first plan" cost=\S+ bound=\S+ elapsed=`, `INFO msg=DropDominated nodes_dropped=\d+`, `INFO msg=reduced classes=\d+ nodes=\d+ parts=`,
		`msg="dual ascent" part=/\d`, `msg="cutting planes"`, `msg="branch and cut"`, `INFO msg=end`,
	} {
		assert.Regexp(t, want, trace.String())
	}
}

func TestMalformedGraphsAreErrors(t *testing.T) {
	for want, g := range map[string]*Graph{
		"a root is not":        {Classes: 1, Roots: []int32{1}},
		"node 0 names a class": {Classes: 1, Nodes: []Node{{Children: []int32{-1}}}},
		"node 0 costs -1":      {Classes: 1, Nodes: []Node{{Cost: -1}}},
		"node 0 costs NaN":     {Classes: 1, Nodes: []Node{{Cost: math.NaN()}}},
	} {
		_, err := Solve(t.Context(), g, Options{})
		assert.ErrorContains(t, err, want)
	}
}
