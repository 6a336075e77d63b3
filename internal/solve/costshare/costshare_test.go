package costshare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/solve/model"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/internal/testutil/testenv/highsenv"
	"github.com/planselect/planselect/memo"
)

func TestEveryPlanCostsTheBoundPlusItsResiduals(t *testing.T) {
	checked := 0
	for seed := range uint64(1500) {
		m, err := memotest.Random(seed)
		require.NoError(t, err)
		g, err := rungraph.Build(t.Context(), m, rungraph.Options{})
		if err != nil {
			continue
		}
		s := New(t.Context(), g)
		if !math.IsInf(s.Bound(), 1) {
			s.Refine(t.Context(), int(seed%4)*10)
		}
		bound, residual := s.Bound(), s.Residuals()
		r, checker := rand.New(rand.NewPCG(seed, 0)), rungraph.NewChecker(g)
		for range 30 {
			if c := randomChoice(r, g); checker.Valid(c) {
				checked++
				require.LessOrEqual(t, bound+weigh(g, c, residual), g.Cost(c)*(1+1e-12), "seed %d", seed)
			}
		}
	}
	require.Greater(t, checked, 5000)
}

func randomChoice(r *rand.Rand, g *rungraph.Graph) rungraph.Choice {
	c := g.NewChoice()
	for s, slot := range g.Slots {
		c[s] = slot.First + rungraph.EdgeID(r.IntN(int(slot.End-slot.First)))
	}
	return c
}

func weigh(g *rungraph.Graph, c rungraph.Choice, w rungraph.Weights) (total float64) {
	nodes, _ := g.Selected(c)
	for _, v := range nodes {
		total += w.Node[v]
		for _, e := range c[g.Nodes[v].First:g.Nodes[v].End] {
			total += w.Edge[e]
		}
	}
	return total
}

func locations(t *testing.T, seed uint64) *rungraph.Graph {
	t.Helper()
	m, err := memotest.Locations(seed, 60, 20, 5, 0.5)
	require.NoError(t, err)
	g, err := rungraph.Build(t.Context(), m, rungraph.Options{})
	require.NoError(t, err)
	return g
}

func TestSpreadingNeverLowersTheBound(t *testing.T) {
	s := New(t.Context(), locations(t, 1))
	first := s.Bound()
	for range 30 {
		before := s.Bound()
		s.spread()
		require.GreaterOrEqual(t, s.Bound(), before*(1-1e-14))
	}
	require.Greater(t, s.Bound(), first)
}

// optimum solves a model, or its relaxation if integer is nil.
func optimum(t *testing.T, m *model.Model, integer []bool) highs.Solution {
	t.Helper()
	solution, err := highsenv.Library(t).Solve(t.Context(), &highs.Problem{
		Cost: m.Cost, Lower: m.Lower, Upper: m.Upper, Integer: integer,
		RowLower: m.RowLower, RowUpper: m.RowUpper, RowStart: m.RowStart, Index: m.Index, Value: m.Value,
	}, highs.Options{})
	require.NoError(t, err)
	require.Equal(t, highs.Optimal, solution.Status)
	return solution
}

// A search would hide a bound that is too high whenever its plan is the best already.
func TestNeitherSharesNorFlowsCutOffThePlainOptimum(t *testing.T) {
	for seed := range uint64(100) {
		m, err := memotest.Tangle(seed)
		require.NoError(t, err)
		g, err := rungraph.Build(t.Context(), m, rungraph.Options{})
		require.NoError(t, err)
		plain := model.Plain(g)
		best := plain.Decode(optimum(t, plain, plain.Binary).Values)
		most := g.Cost(best) * (1 + 1e-9)

		s := New(t.Context(), g)
		s.Refine(t.Context(), 100)
		require.LessOrEqual(t, s.Bound()+weigh(g, best, s.Residuals()), most, "seed %d", seed)
		require.LessOrEqual(t, optimum(t, model.WithFlows(g), nil).Objective, most, "seed %d", seed)
	}
}

func TestTheBoundReachesTheLinearRelaxation(t *testing.T) {
	for seed := range uint64(10) {
		g := locations(t, seed)
		lp := optimum(t, model.WithFlows(g), nil)
		s := New(t.Context(), g)
		s.Refine(t.Context(), 1000)
		_, relaxed := s.Usage()
		require.LessOrEqual(t, s.Bound(), lp.Objective*(1+1e-9), "seed %d", seed)
		require.GreaterOrEqual(t, relaxed, lp.Objective*(1-1e-9), "seed %d", seed)
		require.InEpsilon(t, lp.Objective, s.Bound(), 1e-3, "seed %d", seed)
	}
}

// Squaring a result again and again doubles its flows each time.
func TestUnfoldingStopsShortOfAnExponentialGraph(t *testing.T) {
	const depth = 60
	var b memo.Builder
	below := b.Group(memo.Group{Key: "x"})
	b.Add(memo.Candidate{Group: below, Op: "x", Cost: 1})
	for i := range depth {
		square := b.Group(memo.Group{Key: fmt.Sprint(i)})
		b.Add(memo.Candidate{Group: square, Op: "times", Cost: 1, Inputs: []memo.Input{{Group: below}, {Group: below}}})
		below = square
	}
	b.AddQuery(memo.Query{Root: below})
	m, err := b.Freeze()
	require.NoError(t, err)
	g, err := rungraph.Build(t.Context(), m, rungraph.Options{})
	require.NoError(t, err)

	s := New(t.Context(), g)
	require.True(t, s.cut)
	require.Less(t, len(s.item), 2*freeArcs)
	require.InEpsilon(t, depth+1, s.Bound(), 1e-9)
}
