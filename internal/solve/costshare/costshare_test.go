package costshare

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/solve/lp"
	"github.com/planselect/planselect/internal/solve/model"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/workers"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/internal/testutil/testenv/highsenv"
	"github.com/planselect/planselect/memo"
)

func graphOf(t *testing.T, m *memo.Memo, err error) *rungraph.Graph {
	t.Helper()
	require.NoError(t, err)
	g, err := rungraph.Build(t.Context(), m, rungraph.Options{})
	require.NoError(t, err)
	return g
}

func relax(t *testing.T, g *rungraph.Graph, passes int) (*Unfolding, *Relaxation) {
	t.Helper()
	u, err := Unfold(t.Context(), g)
	require.NoError(t, err)
	r := u.Relax(t.Context(), nil, 0)
	r.Refine(t.Context(), passes)
	return u, r
}

func randomChoice(r *rand.Rand, g *rungraph.Graph) rungraph.Choice {
	c := g.NewChoice()
	for s, slot := range g.Slots {
		c[s] = slot.First + rungraph.EdgeID(r.IntN(int(slot.End-slot.First)))
	}
	return c
}

// A search would hide a bound that is too high whenever its plan is the best already.
func TestNoValidPlanIsUnderTheBoundOrRuledOutAtItsOwnCost(t *testing.T) {
	checked, ruledOut := 0, 0
	for seed := range uint64(2000) {
		m, err := memotest.Random(seed)
		if seed%2 == 1 {
			m, err = memotest.Knot(seed, 3)
		}
		require.NoError(t, err)
		g, err := rungraph.Build(t.Context(), m, rungraph.Options{OrNodes: seed%3 == 0})
		if err != nil {
			continue
		}
		random, checker := rand.New(rand.NewPCG(seed, 0)), rungraph.NewChecker(g)
		var plans []rungraph.Choice
		for range 15 {
			if c := randomChoice(random, g); checker.Valid(c) {
				plans = append(plans, c)
			}
		}
		if _, err := Unfold(t.Context(), g); errors.Is(err, ErrNoTree) {
			require.Empty(t, plans, "seed %d", seed)
			continue
		}
		u, r := relax(t, g, int(seed%5)*7)
		for _, c := range plans {
			most := g.Cost(c) * (1 + 1e-11)
			fixing := r.FixByReducedCost(most)
			require.LessOrEqual(t, fixing.Bound, most, "seed %d", seed)
			dropped := u.RuledOut(fixing)
			for _, e := range g.EdgesTaken(c) {
				require.False(t, dropped[e], "seed %d", seed)
			}
			pruned, same := relax(t, g, int(seed%5)*7)
			pruned.Prune(same.FixByReducedCost(most))
			require.Equal(t, dropped, pruned.RuledOut(nil), "seed %d", seed)
			same.Refine(t.Context(), 5)
			require.LessOrEqual(t, same.Bound(), most, "seed %d", seed)

			rest := r.Restrict(fixing, nil)
			require.NotNil(t, rest, "seed %d", seed)
			rest.Refine(t.Context(), 5)
			require.LessOrEqual(t, rest.Bound(), most, "seed %d", seed)
			if checked++; slices.Contains(dropped, true) {
				ruledOut++
			}
		}
	}
	require.Greater(t, checked, 5000)
	require.Greater(t, ruledOut, 1000)
}

func locations(t *testing.T, seed uint64) *rungraph.Graph {
	t.Helper()
	m, err := memotest.Locations(seed, 60, 20, 5, 0.5)
	return graphOf(t, m, err)
}

func TestSpreadingBeforeThereAreFlowsNeverLowersTheBound(t *testing.T) {
	u, err := Unfold(t.Context(), locations(t, 1))
	require.NoError(t, err)
	r := newRelaxation(u.Problem, nil)
	r.splitSlackEqually()
	first := r.Bound()
	for range 30 {
		before := r.Bound()
		r.spread()
		require.GreaterOrEqual(t, r.Bound(), before*(1-1e-14))
	}
	require.Greater(t, r.Bound(), first)
}

func optimum(t *testing.T, problem *lp.Problem) highs.Solution {
	t.Helper()
	solution, err := highsenv.Library(t).Solve(t.Context(), problem, highs.Options{})
	require.NoError(t, err)
	require.Equal(t, highs.Optimal, solution.Status)
	return solution
}

func TestNeitherSharesNorFlowsCutOffThePlainOptimum(t *testing.T) {
	for seed := range uint64(100) {
		m, err := memotest.Tangle(seed)
		g := graphOf(t, m, err)
		plain := model.Plain(g)
		most := g.Cost(plain.Decode(optimum(t, &plain.Problem).Values)) * (1 + 1e-9)
		_, r := relax(t, g, 100)
		require.LessOrEqual(t, r.Bound(), most, "seed %d", seed)
		require.LessOrEqual(t, optimum(t, model.Tuned(g).Relaxed()).Objective, most, "seed %d", seed)
	}
}

// histories has queries that each read one of some kept results, over a keep of their own.
func histories(t *testing.T, seed uint64, queries int, budget float64) *rungraph.Graph {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 0))
	var b memo.Builder
	const sources = 4
	for i := range sources {
		b.Add(memo.Candidate{
			Group: b.Group(memo.Group{Key: fmt.Sprint("source ", i)}), Op: "keep", Cost: 3 * r.Float64(),
			Placement: memo.Placement{Materialization: memo.Kept}, Storage: memo.Storage{BytesPerSecond: 1, Price: 0.01 * r.Float64()},
		})
	}
	for q := range queries {
		result := b.Group(memo.Group{Key: fmt.Sprint("result ", q)})
		b.Add(memo.Candidate{Group: result, Op: "compute", Cost: 2})
		for source := range memo.GroupID(sources) {
			keep := time.Duration(1+r.IntN(10*queries)) * time.Second
			b.Add(memo.Candidate{Group: result, Op: "read", Cost: r.Float64(), Inputs: []memo.Input{{Group: source, Keep: keep}}})
		}
		b.AddQuery(memo.Query{Root: result})
	}
	if budget > 0 {
		b.LimitHeldBytes(budget)
	}
	m, err := b.Freeze()
	return graphOf(t, m, err)
}

func TestTheBoundReachesTheLinearRelaxation(t *testing.T) {
	for seed := range uint64(8) {
		for name, g := range map[string]*rungraph.Graph{
			"views": locations(t, seed), "keeps": histories(t, seed, 30, 0), "a budget": histories(t, seed, 30, 300),
		} {
			value := optimum(t, model.Tuned(g).Relaxed()).Objective
			_, r := relax(t, g, 1000)
			require.LessOrEqual(t, r.Bound(), value*(1+1e-9), "%s, seed %d", name, seed)
			require.InEpsilon(t, value, r.Bound(), 1e-3, "%s, seed %d", name, seed)
		}
	}
}

// In a set cover many roots pay nothing, until the items that served them are banned.
func TestSharesCatchUpQuicklyAfterABan(t *testing.T) {
	soon, atLast := 0.0, 0.0
	for seed := range uint64(4) {
		m, err := memotest.Locations(seed, 150, 200, 15, 0)
		_, r := relax(t, unequalViews(graphOf(t, m, err)), 300)
		var bans []Ruling
		for _, u := range r.Uses(r.FixByReducedCost(math.MaxFloat64)) {
			if u.Level > 0.5 {
				bans = append(bans, Ruling{u.Item, Banned})
			}
		}
		child := r.Restrict(nil, bans)
		child.Refine(t.Context(), 20)
		soon += child.Bound() - r.Bound()
		child.Refine(t.Context(), 1000)
		atLast += child.Bound() - r.Bound()
	}
	require.Positive(t, atLast)
	require.Greater(t, soon, 0.65*atLast)
}

// unequalViews spreads the costs of a graph's views from 1 to 20.
func unequalViews(g *rungraph.Graph) *rungraph.Graph {
	return g.WithNodes(func(v rungraph.NodeID, n *rungraph.Node) { n.Cost *= float64(1 + v%20) })
}

func TestThousandsOfKeepsUnfoldToALinearSize(t *testing.T) {
	const queries = 3000
	u, err := Unfold(t.Context(), histories(t, 1, queries, 0))
	require.NoError(t, err)
	require.Nil(t, u.omitted)
	require.Less(t, u.Size(), 20*queries)
}

func TestTheSharesDoNotDependOnTheWorkers(t *testing.T) {
	u, err := Unfold(t.Context(), histories(t, 1, 6000, 40_000))
	require.NoError(t, err)
	alone, together := u.Relax(t.Context(), nil, 0), u.Relax(t.Context(), workers.New(4), 0)
	require.Greater(t, alone.blocks(), 1)
	alone.Refine(t.Context(), 10)
	together.Refine(t.Context(), 10)
	require.Equal(t, alone.stakes, together.stakes)
	require.Equal(t, alone.TakeWork(), together.TakeWork())
}

// Mixing the slow and the fast way half and half would meet the bound at a cost of 5.5.
func TestALatencyBoundHoldsForEachTree(t *testing.T) {
	var b memo.Builder
	result := b.Group(memo.Group{Key: "result"})
	b.Add(memo.Candidate{Group: result, Op: "add", Inputs: []memo.Input{{Group: b.Group(memo.Group{Key: "a"})}, {Group: b.Group(memo.Group{Key: "b"})}}})
	for operand := result + 1; operand <= result+2; operand++ {
		b.Add(memo.Candidate{Group: operand, Op: "slow", Cost: 1, Latency: 10})
		b.Add(memo.Candidate{Group: operand, Op: "fast", Cost: 10, Latency: 1})
	}
	b.AddQuery(memo.Query{Root: result, MaxLatency: 15})
	m, err := b.Freeze()
	_, r := relax(t, graphOf(t, m, err), 0)
	require.InDelta(t, 11, r.Bound(), 1e-12)
}

// The required view lies under the second of two inputs, where no reduction can steer to it.
func TestARequiredCandidateIsInTheBound(t *testing.T) {
	var b memo.Builder
	view, result := b.Group(memo.Group{Key: "view"}), b.Group(memo.Group{Key: "result"})
	required := b.Add(memo.Candidate{Group: view, Op: "keep", Cost: 7, Placement: memo.Placement{Materialization: memo.Kept}})
	var inputs []memo.Input
	for i := range 2 {
		operand := b.Group(memo.Group{Key: fmt.Sprint("operand ", i)})
		b.Add(memo.Candidate{Group: operand, Op: "scan", Cost: 1})
		b.Add(memo.Candidate{Group: operand, Op: "read", Cost: float64(3 - i), Inputs: []memo.Input{{Group: view}}})
		inputs = append(inputs, memo.Input{Group: operand})
	}
	b.Add(memo.Candidate{Group: result, Op: "add", Inputs: inputs})
	b.AddQuery(memo.Query{Root: result})
	m, err := b.Freeze()
	require.NoError(t, err)
	g, err := rungraph.Build(t.Context(), m, rungraph.Options{Required: map[memo.QueryID][]memo.CandidateID{0: {required}}})
	require.NoError(t, err)
	_, r := relax(t, g, 100)
	require.InDelta(t, 1+2+7, r.Bound(), 1e-6)
}

func TestTooManyLabelsMergeIntoALowerBound(t *testing.T) {
	const maxLabels = 64
	var labels []label
	for i := range 10 * maxLabels {
		labels = append(labels, label{price: float64(i), latency: float64(10*maxLabels - i)})
	}
	merged := efficient(slices.Clone(labels), maxLabels)
	require.Len(t, merged, maxLabels)
	for _, l := range labels {
		require.True(t, slices.ContainsFunc(merged, func(m label) bool { return m.price <= l.price && m.latency <= l.latency }))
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
	u, r := relax(t, graphOf(t, m, err), 10)
	require.NotNil(t, u.omitted)
	require.Less(t, u.Size(), 2*freeCrossings)
	require.InEpsilon(t, depth+1, r.Bound(), 1e-9)
}

func TestADraftCostsNoMoreThanItsSolution(t *testing.T) {
	for seed := range uint64(40) {
		g := histories(t, seed, 12, float64(20*(seed%8)))
		u, r := relax(t, g, 20)
		// Restrictions fold items away, and the draft must find them again.
		for r != nil && r.Problem().Items() > 0 {
			uses := r.Uses(&Fixing{items: make([]Decision, len(r.level)), penalties: r.level})
			r = r.Restrict(nil, []Ruling{{uses[int(seed)%len(uses)].Item, Bought + Decision(len(uses)%2)}})
			if r == nil {
				break
			}
			if s := r.RoundGreedily(); !math.IsInf(s.Cost, 1) {
				plan := u.Draft(s).Choice
				require.True(t, rungraph.NewChecker(g).Valid(plan), "seed %d", seed)
				require.LessOrEqual(t, g.Cost(plan), s.Cost*(1+1e-12), "seed %d", seed)
			}
		}
	}
}
