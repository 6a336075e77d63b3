package extract

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/highs"
	"github.com/planselect/planselect/internal/testenv"
)

func library(tb testing.TB) *highs.Library {
	l, err := highs.Load()
	if err != nil {
		testenv.Missing(tb, err)
	}
	return l
}

var costKinds = []func(*rand.Rand) float64{
	func(*rand.Rand) float64 { return 1 },
	func(r *rand.Rand) float64 { return float64(r.IntN(3)) },
	func(r *rand.Rand) float64 { return float64(r.IntN(20)) / 10 },
	func(r *rand.Rand) float64 { return 1e-12 * (1 + r.Float64()) },
	func(r *rand.Rand) float64 { return 1e12 + float64(r.IntN(5))*1e5 },
	func(r *rand.Rand) float64 { return math.Pow(10, 24*r.Float64()-12) * float64(min(r.IntN(5), 1)) },
	func(r *rand.Rand) float64 { return []float64{0, 1e-12, 1, 3, 1e12}[r.IntN(5)] },
}

// randomGraph has self-loops, repeats, cycles and now and then an empty class.
// Leaves lie mostly in the last classes, so that plans are deep and share.
func randomGraph(seed uint64, classes, width int) *Graph {
	r := rand.New(rand.NewPCG(seed, 0))
	g := &Graph{Classes: classes, Roots: []int32{0}}
	cost, backward := costKinds[r.IntN(len(costKinds))], r.Float64()*float64(r.IntN(3))/2
	for range r.IntN(2 + classes/3) {
		g.Roots = append(g.Roots, int32(r.IntN(classes/2+1)))
	}
	for c := range classes {
		for range min(r.IntN(40), 1+r.IntN(width)) {
			n := Node{Class: int32(c), Cost: cost(r)}
			for range 1 + r.IntN(3) {
				switch {
				case c > 2*classes/3 && r.IntN(4) > 0:
				case r.Float64() < backward:
					n.Children = append(n.Children, int32(r.IntN(classes)))
				case c+1 < classes:
					n.Children = append(n.Children, int32(c+1+r.IntN(classes-c-1)))
				}
			}
			g.Nodes = append(g.Nodes, n)
		}
	}
	r.Shuffle(len(g.Nodes), func(i, j int) { g.Nodes[i], g.Nodes[j] = g.Nodes[j], g.Nodes[i] })
	return g
}

// price returns the cost of a choice, or +Inf if it is incomplete, has a cycle
// or names a node that nothing reads.
func price(g *Graph, choice []int32) float64 {
	const onPath, done = 1, 2
	state, cost := make([]int, g.Classes), 0.0
	var broken func(c int32) bool
	broken = func(c int32) bool {
		if state[c] == done {
			return false
		}
		if state[c] == onPath || choice[c] == none || g.Nodes[choice[c]].Class != c {
			return true
		}
		state[c], cost = onPath, cost+g.Nodes[choice[c]].Cost
		defer func() { state[c] = done }()
		return slices.ContainsFunc(g.Nodes[choice[c]].Children, broken)
	}
	if slices.ContainsFunc(g.Roots, broken) {
		return math.Inf(1)
	}
	for c, n := range choice {
		if n != none && state[c] != done {
			return math.Inf(1)
		}
	}
	return cost
}

// enumerate tries every choice, and returns the least price.
func enumerate(g *Graph) float64 {
	choice, best := filled(g.Classes, none), math.Inf(1)
	var extend func(todo []int32)
	extend = func(todo []int32) {
		switch {
		case len(todo) == 0:
			best = min(best, price(g, choice))
		case choice[todo[0]] != none:
			extend(todo[1:])
		default:
			for i, n := range g.Nodes {
				if n.Class == todo[0] {
					choice[n.Class] = int32(i)
					extend(slices.Concat(todo[1:], n.Children))
				}
			}
			choice[todo[0]] = none
		}
	}
	extend(g.Roots)
	return best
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
	require.LessOrEqual(t, r.Bound, optimum*(1+2*tolerance), where...)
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
	const graphs = 3000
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
	for seed := range uint64(2000) {
		g := randomGraph(seed, 6+int(seed%7), 4)
		optimum := enumerate(g)
		for _, without := range []Pass{0, all[int(seed)%len(all)], AllPasses &^ Relaxation} {
			solveAndCheck(t.Context(), t, g, Options{HiGHS: l, Without: without}, optimum, seed)
		}
	}
}
