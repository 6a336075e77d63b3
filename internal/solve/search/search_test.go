package search

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/progress"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/internal/testutil/testenv/highsenv"
	"github.com/planselect/planselect/memo"
)

func build(t *testing.T, m *memo.Memo, err error) *rungraph.Graph {
	t.Helper()
	require.NoError(t, err)
	g, err := rungraph.Build(t.Context(), m, reduce.Off(nil).BuildOptions())
	require.NoError(t, err)
	return g
}

// solveLogged returns the outcome and the trace.
func solveLogged(t *testing.T, g *rungraph.Graph, o Options) (Outcome, string) {
	t.Helper()
	var trace bytes.Buffer
	o.Logger = slog.New(slog.NewTextHandler(&trace, &slog.HandlerOptions{Level: slog.LevelDebug}))
	outcome, err := Solve(t.Context(), g, o)
	require.NoError(t, err)
	return outcome, trace.String()
}

func cover(t *testing.T, seed uint64) *rungraph.Graph {
	t.Helper()
	m, err := memotest.Locations(seed, 60, 30, 4, 0.01)
	return build(t, m, err)
}

// steiner connects some vertices of a random graph to vertex 0.
func steiner(t *testing.T, seed uint64) *rungraph.Graph {
	t.Helper()
	const vertices, shared = 14, memo.Shared
	r := rand.New(rand.NewPCG(seed, 0))
	var b memo.Builder
	for v := range vertices {
		b.Group(memo.Group{Key: fmt.Sprint(v)})
	}
	b.Add(memo.Candidate{Op: "source", Placement: memo.Placement{Materialization: shared}})
	for v := memo.GroupID(1); v < vertices; v++ {
		for _, from := range []memo.GroupID{v - 1, (v + 1) % vertices, (v + 5) % vertices} {
			b.Add(memo.Candidate{Group: v, Op: "edge", Cost: float64(1 + r.IntN(9)), Inputs: []memo.Input{{Group: from}}, Placement: memo.Placement{Materialization: shared}})
		}
		if v%3 == 0 {
			b.AddQuery(memo.Query{Root: v})
		}
	}
	m, err := b.Freeze()
	return build(t, m, err)
}

func TestALongCycleGoesToTheExtractorWithTheSameOptimum(t *testing.T) {
	for seed := range uint64(10) {
		g := steiner(t, seed)
		extracted, trace := solveLogged(t, g, Options{})
		require.Contains(t, trace, "msg=extraction")
		shared, trace := solveLogged(t, g, Options{Off: reduce.Off{reduce.Extraction}})
		require.NotContains(t, trace, "msg=extraction")
		require.Equal(t, shared.Cost, extracted.Cost, "seed %d", seed)
		require.Equal(t, extracted.Cost, extracted.Bound, "seed %d", seed)
		require.Equal(t, extracted.Cost, g.Cost(g.ChoiceOf(extracted.Edges)), "seed %d", seed)
	}
}

// twoWayRoad is a line of groups that each read either neighbour, with data at one
// end. Its runs form one cycle, and a plan is a path that zigzags through their order.
func twoWayRoad(t *testing.T, length memo.GroupID, maxLatency time.Duration) *rungraph.Graph {
	t.Helper()
	var b memo.Builder
	for v := range length {
		b.Group(memo.Group{Key: fmt.Sprint(v)})
	}
	b.Add(memo.Candidate{Op: "source"})
	for v := range length - 1 {
		b.Add(memo.Candidate{Group: v + 1, Op: "on", Cost: 1, Latency: time.Millisecond, Inputs: []memo.Input{{Group: v}}})
		b.Add(memo.Candidate{Group: v, Op: "back", Cost: 1, Latency: time.Millisecond, Inputs: []memo.Input{{Group: v + 1}}})
	}
	b.Add(memo.Candidate{Group: length / 2, Op: "slow source", Cost: float64(length), Latency: maxLatency})
	b.AddQuery(memo.Query{Root: length / 2, MaxLatency: maxLatency})
	m, err := b.Freeze()
	return build(t, m, err)
}

func TestAValueSpreadsThroughALongCycleInLinearSteps(t *testing.T) {
	g := twoWayRoad(t, 2000, 0)
	depth, updates := slices.Repeat([]float64{infinity}, len(g.Nodes)), 0
	g.BottomUp(g.AllNodes(), func(v rungraph.NodeID) bool {
		updates++
		was := depth[v]
		if g.Nodes[v].Kind == rungraph.Run && len(g.EdgesOf(v)) == 0 {
			depth[v] = g.Nodes[v].Cost
		}
		for _, e := range g.EdgesOf(v) {
			depth[v] = min(depth[v], g.Nodes[v].Cost+depth[e.To])
		}
		return depth[v] < was
	})
	require.Equal(t, 1000.0, depth[g.Roots[0].Node])
	require.Less(t, updates, 25*len(g.Nodes))
}

func TestTheExtractorBoundsALongCycleUnderALatencyBound(t *testing.T) {
	outcome, trace := solveLogged(t, twoWayRoad(t, 100, 80*time.Millisecond), Options{})
	require.Contains(t, trace, "msg=extraction")
	require.NotContains(t, trace, "branching")
	require.Equal(t, 50.0, outcome.Cost)
	require.Equal(t, 50.0, outcome.Bound)
}

// clusters has many small covers, which one view that some of their queries can read ties together.
func clusters(t *testing.T, seed uint64, count int) *rungraph.Graph {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 0))
	var b memo.Builder
	addView := func(name string, cost float64) memo.GroupID {
		view := b.Group(memo.Group{Key: name})
		b.Add(memo.Candidate{Group: view, Op: name, Cost: cost, Placement: memo.Placement{Materialization: memo.Kept}})
		return view
	}
	hub := addView("hub", float64(count)*(0.4+0.1*float64(seed%5)))
	for c := range count {
		var views []memo.GroupID
		for v := range 9 {
			views = append(views, addView(fmt.Sprint("view ", c, v), 1+r.Float64()/5))
		}
		for q := range 14 {
			result := b.Group(memo.Group{Key: fmt.Sprint("result ", c, q)})
			for _, v := range r.Perm(len(views))[:3] {
				b.Add(memo.Candidate{Group: result, Op: "read", Cost: r.Float64() / 20, Inputs: []memo.Input{{Group: views[v]}}})
			}
			if q%2 == 0 {
				b.Add(memo.Candidate{Group: result, Op: "read", Cost: 0.1, Inputs: []memo.Input{{Group: hub}}})
			}
			b.AddQuery(memo.Query{Root: result})
		}
	}
	m, err := b.Freeze()
	return build(t, m, err)
}

func TestForksOnAShortCycleNeedNoBranchingOnEdges(t *testing.T) {
	// A sort reads its own group twice, and a view of that group is refreshed from it.
	var b memo.Builder
	rows, view := b.Group(memo.Group{Key: "rows"}), b.Group(memo.Group{Key: "view"})
	self, kept := memo.Input{Group: rows}, memo.Placement{Materialization: memo.Kept}
	sorted := memo.Properties{Tags: []string{"sorted"}}
	b.Add(memo.Candidate{Group: rows, Op: "scan", Cost: 100})
	b.Add(memo.Candidate{Group: rows, Op: "store", Cost: 20, Inputs: []memo.Input{self}, Placement: kept})
	b.Add(memo.Candidate{Group: rows, Op: "scan view", Cost: 1, Inputs: []memo.Input{{Group: view}}})
	b.Add(memo.Candidate{Group: view, Op: "refresh", Cost: 4, Inputs: []memo.Input{self}, Placement: kept, Storage: memo.Storage{Refresh: 10 * time.Second}})
	for _, place := range []memo.Placement{{}, {Materialization: memo.Shared}} {
		b.Add(memo.Candidate{Group: rows, Op: "sort", Cost: 20, Setup: 1, Inputs: []memo.Input{self, self}, Properties: sorted, Placement: place})
	}
	b.AddQuery(memo.Query{Root: rows, Require: memo.Requirement{Tags: sorted.Tags}})
	m, err := b.Freeze()
	g := build(t, m, err)

	extracted, trace := solveLogged(t, g, Options{})
	require.NotContains(t, trace, "branching on an edge")
	branched, trace := solveLogged(t, g, Options{Off: reduce.Off{reduce.Extraction}})
	require.Contains(t, trace, "branching on an edge")
	require.Equal(t, branched.Cost, extracted.Cost)
	require.Equal(t, extracted.Cost, extracted.Bound)
}

func TestAHubIsDecidedSoThatTheRestFallsApart(t *testing.T) {
	outcome, trace := solveLogged(t, clusters(t, 1, 40), Options{})
	require.Contains(t, trace, `msg="branching on a hub"`)
	require.InEpsilon(t, outcome.Cost, outcome.Bound, 1e-9)

	for seed := range uint64(5) {
		g := clusters(t, seed, 4)
		best, _ := solveLogged(t, g, Options{Off: reduce.Off{reduce.Splitting}})
		r := relaxedPart(t, g, Options{})
		require.NoError(t, r.searchApart(t.Context(), apart{g, mostRead(g, 1)[0]}))
		require.InEpsilon(t, best.Cost, r.best.Cost, 1e-9, "seed %d", seed)
		require.InEpsilon(t, best.Cost, r.best.Bound, 1e-9, "seed %d", seed)
	}
}

func TestAHardPartGivesWayToTheOthers(t *testing.T) {
	var b memo.Builder
	r := rand.New(rand.NewPCG(1, 0))
	for part, size := range []int{400, 30} {
		var views []memo.GroupID
		for v := range size / 2 {
			views = append(views, b.Group(memo.Group{Key: fmt.Sprint("view ", part, v)}))
			b.Add(memo.Candidate{Group: views[v], Op: "keep", Cost: 1 + r.Float64()/10, Placement: memo.Placement{Materialization: memo.Kept}})
		}
		for q := range size {
			result := b.Group(memo.Group{Key: fmt.Sprint("result ", part, q)})
			for _, v := range r.Perm(len(views))[:5] {
				b.Add(memo.Candidate{Group: result, Op: "read", Inputs: []memo.Input{{Group: views[v]}}})
			}
			b.AddQuery(memo.Query{Root: result})
		}
	}
	m, err := b.Freeze()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	outcome, err := Solve(ctx, build(t, m, err), Options{Workers: 1, Progress: func(now progress.State) {
		if now.PartsDone > 0 {
			cancel()
		}
	}})
	require.NoError(t, err)
	require.Less(t, outcome.Bound, 0.99*outcome.Cost, "the small part waited until the large one was proved")
}

func TestACutoffEndsTheSearchWithABoundThere(t *testing.T) {
	g := cover(t, 1)
	best, _ := solveLogged(t, g, Options{})
	under, _ := solveLogged(t, g, Options{Cutoff: 0.95 * best.Cost})
	require.InDelta(t, 0.975*best.Cost, under.Bound, 0.0251*best.Cost)
	over, _ := solveLogged(t, g, Options{Cutoff: 1.001 * best.Cost})
	require.InEpsilon(t, best.Cost, over.Cost, 1e-9)
}

func TestAStartIsTheFirstPlan(t *testing.T) {
	g := cover(t, 2)
	best, _ := solveLogged(t, g, Options{})
	cold, _ := solveLogged(t, g, Options{Effort: Greedy})
	warm, _ := solveLogged(t, g, Options{Effort: Greedy, Start: best.Edges})
	require.Greater(t, cold.Cost, best.Cost)
	require.InEpsilon(t, best.Cost, warm.Cost, 1e-12)
}

// relaxedPart returns the search of a graph at the point where its tree would start.
func relaxedPart(t *testing.T, g *rungraph.Graph, o Options) *relaxed {
	t.Helper()
	o.Logger = silent
	p := (&solver{Options: o}).newPart(t.Context(), g, brief{cutoff: infinity}, func(_, _ float64) {})
	r := p.relax(t.Context())
	r.runStage(t.Context(), 50, stage{})
	return r
}

func TestASubMIPImprovesThePlanAndKeepsTheBoundTrue(t *testing.T) {
	highsenv.Library(t)
	improved, proved := 0, 0
	for seed := range uint64(4) {
		g := cover(t, seed)
		best, _ := solveLogged(t, g, Options{})
		for _, edges := range []int{len(g.Edges), len(g.Edges) * 7 / 8} {
			r := relaxedPart(t, g, Options{UseHiGHS: true})
			before := r.best.Cost
			require.NoError(t, r.besideHiGHS(t.Context(), edges*workPerEdge, func() {}))
			require.LessOrEqual(t, r.best.Bound, best.Cost*(1+1e-9), "seed %d", seed)
			if r.best.Cost < before {
				improved++
			}
			if r.done(t.Context()) {
				proved++
			}
		}
	}
	require.Positive(t, improved)
	require.Positive(t, proved)
}

func TestEachMoveOfThePlanSearchFindsBetterPlans(t *testing.T) {
	finders := map[string]int{}
	for seed := range uint64(20) {
		g := cover(t, seed)
		r := relaxedPart(t, g, Options{})
		for range 2 {
			if r.improve(t.Context(), r.relaxation) {
				finders[r.plans.Finder]++
				require.InEpsilon(t, r.solution.Cost, r.best.Cost, 1e-12, "seed %d", seed)
			}
		}
	}
	require.Positive(t, finders["swaps"])
	require.Positive(t, finders["dive"])
}

func TestTheFirstSharesMendAGreedyPlanThatIsFarOff(t *testing.T) {
	// The view costs three scans, so no query opens it for itself.
	const queries = 30
	var b memo.Builder
	view := b.Group(memo.Group{Key: "view"})
	b.Add(memo.Candidate{Group: view, Op: "view", Cost: 3, Placement: memo.Placement{Materialization: memo.Shared}})
	for q := range queries {
		answer := b.Group(memo.Group{Key: fmt.Sprint(q)})
		b.Add(memo.Candidate{Group: answer, Op: "scan", Cost: 1})
		b.Add(memo.Candidate{Group: answer, Op: "read", Inputs: []memo.Input{{Group: view}}})
		b.AddQuery(memo.Query{Root: answer})
	}
	m, err := b.Freeze()
	_, trace := solveLogged(t, build(t, m, err), Options{})
	require.Regexp(t, `msg="first plan" .* cost=30 `, trace)
	require.Regexp(t, `msg="first shares" .* cost=3 `, trace)
}
