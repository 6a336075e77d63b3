package rungraph_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
)

func eachTangle(t *testing.T, check func(seed uint64, g *rungraph.Graph)) {
	t.Helper()
	for seed := range uint64(150) {
		m, err := memotest.Tangle(seed)
		require.NoError(t, err)
		g, err := rungraph.Build(t.Context(), m, rungraph.Options{OrNodes: seed%2 == 0})
		require.NoError(t, err)
		check(seed, g)
	}
}

// overlap is the definition, by walking. No plan has a route through the slots' own node.
func overlap(g *rungraph.Graph, a, b rungraph.Slot) bool {
	under := func(s rungraph.Slot) (nodes []rungraph.NodeID) {
		for _, e := range g.Edges[s.First:s.End] {
			nodes = append(nodes, rungraph.NewWalker(g).Reach(e.To, func(v rungraph.NodeID) bool { return v != s.Owner })...)
		}
		return slices.DeleteFunc(nodes, func(v rungraph.NodeID) bool { return g.Nodes[v].Kind == rungraph.Settled })
	}
	others := under(b)
	return slices.ContainsFunc(under(a), func(v rungraph.NodeID) bool { return slices.Contains(others, v) })
}

func requireExactForks(t *testing.T, seed uint64, g *rungraph.Graph) (forks, others int) {
	t.Helper()
	for v := range rungraph.NodeID(len(g.Nodes)) {
		slots, fork := g.SlotsOf(v), false
		for i, a := range slots {
			for _, b := range slots[:i] {
				overlaps := overlap(g, a, b)
				require.False(t, overlaps && a.Branch == b.Branch, "seed %d, node %d", seed, v)
				fork = fork || overlaps
			}
		}
		if g.Nodes[v].Cycle == 0 {
			require.Equal(t, fork, g.Nodes[v].Fork, "seed %d, node %d", seed, v)
		}
		if fork {
			forks++
		} else if len(slots) > 1 {
			others++
		}
	}
	return forks, others
}

func TestANodeIsAForkExactlyIfTwoSlotsOverlap(t *testing.T) {
	forks, others := 0, 0
	eachTangle(t, func(seed uint64, g *rungraph.Graph) {
		f, o := requireExactForks(t, seed, g)
		forks, others = forks+f, others+o
		// Settling takes the leaves away, and overlaps above them must still be seen.
		leaves := make([]bool, len(g.Nodes))
		for v, n := range g.Nodes {
			leaves[v] = n.First == n.End
		}
		requireExactForks(t, seed, g.Settle(leaves).WithExactForks())
	})
	require.Greater(t, min(forks, others), 200)
}

// A join of different tables is no fork, however many tables the memo has.
func TestManyLeavesMakeNoFalseFork(t *testing.T) {
	var b memo.Builder
	const tables = 300
	for i := range tables {
		b.Add(memo.Candidate{Group: b.Group(memo.Group{Key: fmt.Sprint(i)}), Op: "scan", Placement: memo.Placement{Materialization: memo.Kept}})
	}
	for i := range memo.GroupID(tables) {
		join := b.Group(memo.Group{Key: fmt.Sprint("join ", i)})
		for _, step := range []memo.GroupID{1, 64, 128} {
			b.Add(memo.Candidate{Group: join, Op: "join", Inputs: []memo.Input{{Group: i}, {Group: (i + step) % tables}}})
		}
		b.AddQuery(memo.Query{Root: join})
	}
	m, err := b.Freeze()
	require.NoError(t, err)
	g, err := rungraph.Build(t.Context(), m, rungraph.Options{})
	require.NoError(t, err)
	require.False(t, g.HasForks())
}

func TestASolitaryNodeHasOneReaderInAnyPlan(t *testing.T) {
	solitaryRead := 0
	eachTangle(t, func(seed uint64, g *rungraph.Graph) {
		random, solitary := rand.New(rand.NewPCG(seed, 0)), g.Solitary()
		for v, private := range g.Private() {
			require.True(t, solitary[v] || !private, "seed %d", seed)
		}
		for range 20 {
			c := g.NewChoice()
			for s, slot := range g.Slots {
				c[s] = slot.First + rungraph.EdgeID(random.IntN(int(slot.End-slot.First)))
			}
			if _, whole := g.Selected(c); !whole {
				continue
			}
			read := map[rungraph.NodeID]bool{}
			for _, e := range g.EdgesTaken(c) {
				if to := g.Edges[e].To; solitary[to] {
					require.False(t, read[to], "seed %d, node %d", seed, to)
					read[to] = true
				}
			}
			solitaryRead += len(read)
		}
	})
	require.Greater(t, solitaryRead, 5000)
}

func TestDroppingEdgesLeavesWhatIsReachedAndComputable(t *testing.T) {
	left, nothing := 0, 0
	eachTangle(t, func(seed uint64, g *rungraph.Graph) {
		random, dropped := rand.New(rand.NewPCG(seed, 0)), make([]bool, len(g.Edges))
		for e := range dropped {
			dropped[e] = random.IntN(8) == 0
		}
		edges, possible := g.EdgesLeft(dropped)
		rest := g.Without(dropped)
		require.Equal(t, possible, rest != nil, "seed %d", seed)
		if rest == nil {
			nothing++
			return
		}
		left++
		require.Len(t, rest.Edges, edges, "seed %d", seed)
		reached := map[rungraph.NodeID]bool{}
		for _, r := range rest.Roots {
			for _, v := range rungraph.NewWalker(rest).Reach(r.Node, func(rungraph.NodeID) bool { return true }) {
				reached[v] = true
			}
		}
		require.Len(t, reached, len(rest.Nodes), "seed %d", seed)
		for _, e := range rest.Edges {
			require.False(t, dropped[e.Origin], "seed %d", seed)
		}
	})
	require.Greater(t, min(left, nothing), 10)
}

func TestOrNodesMakeAJoinMemoLessThanHalfAsLarge(t *testing.T) {
	m, err := memotest.Joins{Tables: 6, SortOrders: 1, Queries: 1}.Memo(1)
	require.NoError(t, err)
	direct, err := rungraph.Build(t.Context(), m, rungraph.Options{})
	require.NoError(t, err)
	through, err := rungraph.Build(t.Context(), m, rungraph.Options{OrNodes: true})
	require.NoError(t, err)
	require.Less(t, 2*len(through.Edges), len(direct.Edges))
}

func TestABudgetTiesTogetherOnlyWhatHoldsBytes(t *testing.T) {
	var b memo.Builder
	for i, bytes := range []float64{5, 0, 7, 0} {
		g := b.Group(memo.Group{Key: fmt.Sprint(i)})
		b.Add(memo.Candidate{Group: g, Placement: memo.Placement{Materialization: memo.Kept}, Storage: memo.Storage{BytesPerSecond: bytes}})
		b.AddQuery(memo.Query{Root: g})
	}
	b.LimitHeldBytes(10)
	m, err := b.Freeze()
	require.NoError(t, err)
	g, err := rungraph.Build(t.Context(), m, rungraph.Options{})
	require.NoError(t, err)
	var parts []string
	for _, part := range g.Split() {
		parts = append(parts, fmt.Sprint(len(part.Roots), part.Budgeted()))
	}
	require.Equal(t, []string{"2 true", "1 false", "1 false"}, parts)
}
