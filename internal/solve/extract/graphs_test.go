package extract

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/testutil/testenv/highsenv"
)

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
	best := math.Inf(1)
	eachPlan(g, func(_ []int32, cost float64) { best = min(best, cost) })
	return best
}

func eachPlan(g *Graph, visit func(choice []int32, cost float64)) {
	choice := filled(g.Classes, none)
	var extend func(todo []int32)
	extend = func(todo []int32) {
		switch {
		case len(todo) == 0:
			if cost := price(g, choice); !math.IsInf(cost, 1) {
				visit(choice, cost)
			}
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
}

// textbook returns the optimum of a graph with whole costs. It reaches larger
// graphs than enumerate does.
func textbook(t *testing.T, g *Graph) float64 {
	s, err := highsenv.Library(t).Solve(t.Context(), Textbook(g), highs.Options{})
	require.NoError(t, err)
	return math.Round(s.Objective)
}

// tangle is hard for its size: every root has a few ways into one pool of
// shared classes, which read each other in cycles. Costs are whole numbers.
func tangle(seed uint64, roots, pool int) *Graph {
	r := rand.New(rand.NewPCG(seed, 1))
	g := &Graph{Classes: roots + pool}
	shared := func() int32 { return int32(roots + r.IntN(pool)) }
	for c := range int32(g.Classes) {
		if int(c) < roots {
			g.Roots = append(g.Roots, c)
		} else {
			g.AddNode(c, float64(20+r.IntN(20)))
		}
		for range 3 {
			g.AddNode(c, float64(r.IntN(6)), []int32{shared(), shared()}[:1+r.IntN(2)]...)
		}
	}
	return g
}

// beside adds a copy of other that shares nothing with g.
func (g *Graph) beside(other *Graph) {
	shifted := func(classes ...int32) (moved []int32) {
		for _, c := range classes {
			moved = append(moved, c+int32(g.Classes))
		}
		return moved
	}
	for _, n := range other.Nodes {
		g.AddNode(shifted(n.Class)[0], n.Cost, shifted(n.Children...)...)
	}
	g.Roots = append(g.Roots, shifted(other.Roots...)...)
	g.Classes += other.Classes
}

func (g *Graph) withCosts(cost func(Node) float64) *Graph {
	for i, n := range g.Nodes {
		g.Nodes[i].Cost = cost(n)
	}
	return g
}

// viewSelection has queries that each read one of three views. It finds the
// optimum by trying every set of views. Its costs lie between 1e-9 and 1e12.
func viewSelection(seed uint64, queries, views int) (g *Graph, optimum float64) {
	r := rand.New(rand.NewPCG(seed, 2))
	unit := math.Pow(10, float64(r.IntN(20)-9))
	draw := []func() float64{func() float64 { return float64(r.IntN(3)) }, func() float64 { return 2 * r.Float64() }}[r.IntN(2)]
	g = &Graph{Classes: views + queries}
	for v := range int32(views) {
		g.AddNode(v, unit*(20+draw()))
	}
	for q := int32(views); int(q) < g.Classes; q++ {
		g.Roots = append(g.Roots, q)
		for _, v := range r.Perm(views)[:3] {
			g.AddNode(q, unit*draw(), int32(v))
		}
		if r.IntN(10) == 0 {
			g.AddNode(q, 1e12)
		}
	}
	optimum = math.Inf(1)
	for set := range 1 << views {
		least := filled(g.Classes, math.Inf(1))
		for _, n := range g.Nodes {
			switch {
			case int(n.Class) < views:
				least[n.Class] = n.Cost * float64(set>>n.Class&1)
			case len(n.Children) == 0 || set>>n.Children[0]&1 == 1:
				least[n.Class] = min(least[n.Class], n.Cost)
			}
		}
		optimum = min(optimum, sumAt(least, upTo(g.Classes)))
	}
	return g, optimum
}

// steinerGraph joins the first vertices of a hypercube. It finds the optimum as
// the least spanning tree over those and any set of the others.
func steinerGraph(seed uint64) (g *Graph, optimum float64) {
	const dimensions, vertices, terminals = 4, 16, 7
	r := rand.New(rand.NewPCG(seed, 3))
	unit, spread, name := math.Pow(10, float64(r.IntN(20)-9)), float64(r.IntN(3)), r.Perm(vertices)
	g = &Graph{Classes: vertices, Roots: upTo(terminals)}
	for v := range vertices {
		for d := range dimensions {
			if w := v ^ 1<<d; v < w {
				cost := unit * (1 + spread*r.Float64())
				g.AddNode(int32(name[v]), cost, int32(name[w]))
				g.AddNode(int32(name[w]), cost, int32(name[v]))
			}
		}
	}
	edges := slices.SortedFunc(slices.Values(g.Nodes), func(a, b Node) int { return cmp.Compare(a.Cost, b.Cost) })
	g.AddNode(0, 0)

	optimum = math.Inf(1)
	for others := range 1 << (vertices - terminals) {
		set, tree, cost := others<<terminals|(1<<terminals-1), 1, 0.0
		leavesTree := func(e Node) bool { return tree>>e.Class&1 == 1 && (set&^tree)>>e.Children[0]&1 == 1 }
		for i := slices.IndexFunc(edges, leavesTree); i >= 0; i = slices.IndexFunc(edges, leavesTree) {
			tree |= 1 << edges[i].Children[0]
			cost += edges[i].Cost
		}
		if tree == set {
			optimum = min(optimum, cost)
		}
	}
	return g, optimum
}
