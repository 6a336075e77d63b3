package scc_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/planselect/planselect/internal/solve/scc"
)

// twoOut gives vertex v the edges 2v and 2v+1.
type twoOut []int32

func (twoOut) Out(v int32) (int32, int32) { return 2 * v, 2*v + 2 }
func (g twoOut) Head(e int32) int32       { return g[e] }

func TestComponentsMatchGonumsAndComeProducersFirst(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		n := 1 + r.IntN(12)
		g, reference := make(twoOut, 2*n), simple.NewDirectedGraph()
		for v := range n {
			reference.AddNode(simple.Node(v))
		}
		for e := range g {
			if g[e] = max(r.Int32N(int32(n)+3)-3, -1); g[e] >= 0 && int(g[e]) != e/2 {
				reference.SetEdge(simple.Edge{F: simple.Node(e / 2), T: simple.Node(g[e])})
			}
		}
		number, count := make([]int, n), 0
		scc.Each(g, n, func(component []int32) {
			count++
			for _, v := range component {
				number[v] = count
			}
		})
		want := topo.TarjanSCC(reference)
		require.Len(t, want, count, "seed %d", seed)
		require.NotContains(t, number, 0, "seed %d", seed)
		for _, component := range want {
			for _, v := range component {
				require.Equal(t, number[component[0].ID()], number[v.ID()], "seed %d", seed)
			}
		}
		for e, head := range g {
			require.True(t, head < 0 || number[head] <= number[e/2], "seed %d", seed)
		}
	}
}

func TestALongCycleIsOneComponent(t *testing.T) {
	const n = 1_000_000
	g := slices.Repeat(twoOut{-1}, 2*n)
	for v := range int32(n) {
		g[2*v] = (v + 1) % n
	}
	var sizes []int
	scc.Each(g, n, func(component []int32) { sizes = append(sizes, len(component)) })
	require.Equal(t, []int{n}, sizes)
}
