package extract

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// shapes are deep or wide in one way each. build fills the classes 0 to n, of
// which 0 is a root, and returns the optimum.
var shapes = []struct {
	name  string
	build func(g *Graph, n int32) float64
}{
	{"chain", func(g *Graph, n int32) float64 {
		for c := range n {
			g.AddNode(c, 1, c+1)
			g.AddNode(c, 2, c+1, c)
		}
		g.AddNode(n, 1)
		return float64(n + 1)
	}},
	{"ring with one exit", func(g *Graph, n int32) float64 {
		for c := range n + 1 {
			g.AddNode(c, 1, (c+1)%(n+1))
			g.AddNode(c, 0, (c+n)%(n+1))
		}
		g.AddNode(n/2, 5)
		return 5
	}},
	{"ring with many exits", func(g *Graph, n int32) float64 {
		for c := range n + 1 {
			g.AddNode(c, 0, (c+1)%(n+1))
			g.AddNode(c, float64(2*n-c))
			g.Roots = append(g.Roots, c-c%2)
		}
		return float64(n)
	}},
	{"ladder whose tree cost overflows", func(g *Graph, n int32) float64 {
		for c := range n - 1 {
			g.AddNode(c, 1, c+1, c+2)
			g.AddNode(c, float64(2*n))
		}
		g.AddNode(n-1, 1, n)
		g.AddNode(n, 1)
		return float64(n + 1)
	}},
	{"ladder with no way off", func(g *Graph, n int32) float64 {
		for c := range n - 1 {
			g.AddNode(c, 1, c+1, c+2)
			g.AddNode(c, 3, c+2)
		}
		g.AddNode(n-1, 1, n)
		g.AddNode(n, 1)
		return float64(n + 1)
	}},
	{"wide node", func(g *Graph, n int32) float64 {
		var all []int32
		for c := int32(1); c < n; c++ {
			all = append(all, c)
			g.AddNode(c, 1, n)
			g.AddNode(c, 2)
		}
		g.AddNode(n, 3)
		g.AddNode(0, 0, all...)
		g.AddNode(0, float64(3*n))
		return float64(n + 2)
	}},
	{"wide node over leaves", func(g *Graph, n int32) float64 {
		var all []int32
		for c := range n {
			all = append(all, c+1)
			g.AddNode(c+1, 1)
		}
		g.AddNode(0, 0, all...)
		return float64(n)
	}},
	{"wide class", func(g *Graph, n int32) float64 {
		for c := range n {
			g.AddNode(0, float64(c), c+1, (c+1)%n+1)
			g.AddNode(c+1, float64(n-c))
		}
		return float64(n + 1)
	}},
	{"many roots", func(g *Graph, n int32) float64 {
		for c := range n {
			g.Roots = append(g.Roots, c)
			g.AddNode(c, 1, n)
			g.AddNode(c, 2)
		}
		g.AddNode(n, float64(n/2))
		return float64(n + n/2)
	}},
}

func solveShape(tb testing.TB, build func(*Graph, int32) float64, n int32) {
	g := &Graph{Classes: int(n) + 1, Roots: []int32{0}}
	optimum := build(g, n)
	r, err := Solve(tb.Context(), g, Options{})
	require.NoError(tb, err)
	require.Equal(tb, []float64{optimum, optimum, optimum}, []float64{price(g, r.Choice), r.Objective, r.Bound})
}

func TestDeepAndWideGraphsAreProved(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) { solveShape(t, shape.build, 5000) })
	}
}

// BenchmarkShapes shows how time grows with ten times the classes.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int32{10_000, 100_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					solveShape(b, shape.build, n)
				}
			})
		}
	}
}
