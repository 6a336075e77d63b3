package extract

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/testutil/testenv"
)

func library(tb testing.TB) *highs.Library {
	l, err := highs.Load()
	if err != nil {
		testenv.Missing(tb, err)
	}
	return l
}

// solveAndCheck checks what every result promises, and a proof if HiGHS is given.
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
	if o.HiGHS != nil && ctx.Err() == nil {
		require.Equal(t, r.Objective, r.Bound, where...)
	}
	return r
}

// switches returns all passes on, all off, each alone on and each alone off.
func switches() []Pass {
	all := []Pass{0, AllPasses}
	for pass := Pass(1); pass < AllPasses; pass <<= 1 {
		all = append(all, pass, AllPasses&^pass)
	}
	return all
}

func TestBuiltInBoundsHoldWithEveryPassOnAndOff(t *testing.T) {
	proved := 0
	const graphs = 1500
	for seed := range uint64(graphs) {
		g := randomGraph(seed, 2+int(seed%10), 4)
		optimum := enumerate(g)
		if r := solveAndCheck(t.Context(), t, g, Options{}, optimum, seed); r.Bound == r.Objective {
			proved++
		}
		solveAndCheck(t.Context(), t, g, Options{Greedy: true}, optimum, seed)
		for _, without := range switches() {
			solveAndCheck(t.Context(), t, g, Options{Without: without | LocalSearch}, optimum, seed)
		}
	}
	assert.Greater(t, proved, graphs*98/100, "small graphs should need no solver")
}

func TestHiGHSProvesTheEnumeratedOptimumWithEveryPassOnAndOff(t *testing.T) {
	l, all := library(t), switches()
	for seed := range uint64(1000) {
		g := randomGraph(seed, 6+int(seed%7), 4)
		optimum := enumerate(g)
		for _, without := range []Pass{0, all[int(seed)%len(all)], AllPasses &^ Relaxation} {
			solveAndCheck(t.Context(), t, g, Options{HiGHS: l, Without: without}, optimum, seed)
		}
	}
}

func TestLargerGraphsHaveTheOptimumOfTheTextbookILP(t *testing.T) {
	for seed := range uint64(10) {
		g := tangle(seed, 8, 9)
		optimum := textbook(t, g)
		for _, without := range []Pass{0, LocalSearch | DualAscent, LocalSearch | Relaxation} {
			solveAndCheck(t.Context(), t, g, Options{HiGHS: library(t), Without: without}, optimum, seed)
		}
	}
}

func TestEveryReductionRemovesWhatTheOthersLeave(t *testing.T) {
	sizeWithout := func(without Pass) (size int) {
		for seed := range uint64(200) {
			if g := newGraph(randomGraph(seed, 40, 4)); g.reduce(t.Context(), AllPasses&^without) {
				size += g.size()
			}
		}
		return size
	}
	// A pass is measured with the stronger one that would cover for it switched off.
	coveredBy := map[Pass]Pass{DropDominated: DropReplaceable, LiftCosts: LiftUnshared}
	for pass := DropDominated; pass <= DetachRoots; pass <<= 1 {
		assert.Less(t, sizeWithout(coveredBy[pass]), sizeWithout(coveredBy[pass]|pass), "pass %b", pass)
	}
}

func TestTheChoiceDoesNotDependOnTheWorkers(t *testing.T) {
	g := &Graph{}
	for seed := range uint64(8) {
		g.beside(tangle(seed, 25, 25))
	}
	want, err := Solve(t.Context(), g, Options{HiGHS: library(t), Workers: 1})
	require.NoError(t, err)
	for _, workers := range []int{2, 8} {
		got, err := Solve(t.Context(), g, Options{HiGHS: library(t), Workers: workers})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

// countdown is a context that ends when it has been asked a number of times.
type countdown struct {
	context.Context
	left *int
}

func (c countdown) Err() error {
	if *c.left--; *c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestStoppingAtAnyPointLeavesAPlanAndATrueBound(t *testing.T) {
	for seed := range uint64(2) {
		g := tangle(seed, 8, 9)
		optimum := textbook(t, g)
		for checks := range 60 {
			left := checks
			solveAndCheck(countdown{t.Context(), &left}, t, g, Options{}, optimum, seed)
			for _, stage := range []func(*part, context.Context) error{(*part).searchAndAscend, (*part).relax, (*part).branch} {
				left, whole := checks, newGraph(g)
				require.True(t, whole.prune())
				p := newPart(whole, AllPasses, library(t), func(_, _ float64) {})
				require.NoError(t, stage(p, countdown{t.Context(), &left}))
				require.Equal(t, p.cost, price(g, g.choiceOf(p.chosen)))
				require.LessOrEqual(t, p.bound, optimum)
			}
		}
	}
}

func TestCancellingFromProgressEndsAHardSearch(t *testing.T) {
	g := tangle(1, 1000, 500)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var costs, bounds []float64
	r, err := Solve(ctx, g, Options{HiGHS: library(t), Progress: func(cost, bound float64) {
		if costs, bounds = append(costs, cost), append(bounds, bound); len(costs) == 3 {
			cancel()
		}
	}})
	require.NoError(t, err)
	assert.Equal(t, r.Objective, price(g, r.Choice))
	assert.Less(t, r.Bound, r.Objective)
	assert.LessOrEqual(t, r.Objective, costs[2])
	assert.GreaterOrEqual(t, r.Bound, bounds[2])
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
