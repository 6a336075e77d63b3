package fanout_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planselect/planselect/fanout"
)

type tree = fanout.Node[int]

var strategies = []fanout.Strategy{fanout.Greedy, fanout.Balanced, fanout.Weighted}

func limits(reads, merges int) fanout.Limits {
	return fanout.Limits{MaxReads: reads, MaxMerges: merges}
}

func sizeFrom(sizes []int64) func(int) int64 {
	if sizes == nil {
		return nil
	}
	return func(block int) int64 { return sizes[block-1] }
}

func build(t require.TestingT, n int, s fanout.Strategy, l fanout.Limits, sizes []int64) *tree {
	blocks, err := fanout.Numbered(n)
	require.NoError(t, err)
	root, err := fanout.Build(blocks, fanout.Options[int]{Strategy: s, Limits: l, Size: sizeFrom(sizes)})
	require.NoError(t, err)
	return root
}

func leafSizes(root *tree) (sizes []int) {
	for n := range root.All() {
		if n.IsRead() {
			sizes = append(sizes, len(n.Blocks))
		}
	}
	return sizes
}

func logNormal(n int, seed uint64) []int64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	sizes := make([]int64, n)
	for i := range sizes {
		sizes[i] = int64(1e6 * math.Exp(0.5*rng.NormFloat64()))
	}
	return sizes
}

func TestNoBlocksGiveAnEmptyTreeAndOneLeafIsTheRoot(t *testing.T) {
	for _, s := range strategies {
		empty := build(t, 0, s, fanout.Limits{}, nil)
		require.Nil(t, empty)
		require.Zero(t, empty.Depth()+len(empty.String())+len(leafSizes(empty)))
		require.Zero(t, empty.Imbalance(nil)+empty.HeaviestRead(nil))
		require.Equal(t, &tree{Blocks: []int{1, 2, 3, 4}}, build(t, 4, s, fanout.Limits{}, []int64{1, 5, 2, 9}))
	}
}

func TestBalancedInterleavesTheShortLeaves(t *testing.T) {
	root := build(t, 37, fanout.Balanced, limits(4, 2), nil)
	require.Equal(t, []int{3, 4, 4, 3, 4, 4, 3, 4, 4, 4}, leafSizes(root))
	require.EqualValues(t, 18, root.Children[0].Weight(nil))
	require.EqualValues(t, 19, root.Children[1].Weight(nil))
}

func TestBalancedSplitsLeavesEvenly(t *testing.T) {
	root := build(t, 21, fanout.Balanced, limits(1, 20), nil)
	require.Len(t, root.Children, 2)
	require.Len(t, root.Children[0].Children, 11)
	require.Len(t, root.Children[1].Children, 10)

	root = build(t, 8000, fanout.Balanced, limits(1, 20), nil)
	require.Equal(t, 4, root.Depth())
	for n := range root.All() {
		require.True(t, n.IsRead() || len(n.Children) == 20)
	}
	require.Equal(t, "[[1] [2]] [3]", build(t, 3, fanout.Balanced, limits(1, 2), nil).String())
}

// The command that redraws the documentation tries every count to 64,000.
func TestTheWorstImbalancesAreReached(t *testing.T) {
	for _, c := range []struct {
		limits                     fanout.Limits
		greedyAt, greedy, balanced int64
	}{
		{limits(4, 20), 32001, 31999, 5},
		{limits(2, 3), 39367, 39365, 2},
		{limits(8, 4), 32769, 32767, 9},
	} {
		require.Equal(t, c.greedy, build(t, int(c.greedyAt), fanout.Greedy, c.limits, nil).Imbalance(nil))
		var worst, at int64
		for n := range 3000 {
			if imbalance := build(t, n, fanout.Balanced, c.limits, nil).Imbalance(nil); imbalance > worst {
				worst, at = imbalance, int64(n)
			}
		}
		require.Equal(t, c.balanced, worst)
		require.True(t, c.limits != fanout.DefaultLimits() || at == 326, "first at %d", at)
	}
}

func TestEveryTreeKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := limits(rapid.IntRange(1, 9).Draw(t, "reads"), rapid.IntRange(2, 21).Draw(t, "merges"))
		n := rapid.IntRange(1, 1500).Draw(t, "blocks")
		sizes := logNormal(n, rapid.Uint64().Draw(t, "seed"))
		// A coarse unit makes ties and empty blocks.
		unit := rapid.SampledFrom([]int64{1, 5e5, 2e6, 1e9}).Draw(t, "unit")
		for i := range sizes {
			sizes[i] /= unit
		}
		heaviest := map[fanout.Strategy]int64{}
		for _, s := range strategies {
			root := build(t, n, s, l, sizes)
			checkTree(t, root, n, s, l)
			heaviest[s] = root.HeaviestRead(sizeFrom(sizes))
		}
		require.LessOrEqual(t, heaviest[fanout.Weighted], heaviest[fanout.Balanced])
	})
}

func checkTree(t require.TestingT, root *tree, n int, s fanout.Strategy, l fanout.Limits) {
	var read []int
	for node := range root.All() {
		read = append(read, node.Blocks...)
		require.NotEqual(t, len(node.Blocks) > 0, len(node.Children) > 0, "a node has blocks or children")
		require.LessOrEqual(t, len(node.Blocks), l.MaxReads)
		require.LessOrEqual(t, len(node.Children), l.MaxMerges)
		require.True(t, s == fanout.Greedy || len(node.Children) != 1, "a MERGE of one child")
		for i := range node.Children {
			require.True(t, l.MaxMerges == 2 || node.Children[i].Depth() == node.Depth()-1, "leaves at two depths")
		}
	}
	if s == fanout.Weighted {
		slices.Sort(read)
	}
	blocks, _ := fanout.Numbered(n)
	require.Equal(t, blocks, read)
	require.Len(t, leafSizes(root), (n+l.MaxReads-1)/l.MaxReads)
	least := 1
	for reach := l.MaxReads; reach < n; reach *= l.MaxMerges {
		least++
	}
	require.Equal(t, least, root.Depth())
}

func TestWeightedKeepsBalancedLeavesWhereTheyAreLighter(t *testing.T) {
	sizes := []int64{3, 3, 2, 2, 2}
	require.Equal(t, "[1,2] [3,4,5]", build(t, 5, fanout.Weighted, fanout.Limits{}, sizes).String())
}

func TestWeightedLightensTheHeaviestLeafByThirtyPercent(t *testing.T) {
	var saved float64
	for seed := range uint64(100) {
		sizes := logNormal(401, seed)
		heaviest := func(s fanout.Strategy) float64 {
			return float64(build(t, 401, s, fanout.Limits{}, sizes).HeaviestRead(sizeFrom(sizes)))
		}
		saved += (1 - heaviest(fanout.Weighted)/heaviest(fanout.Balanced)) / 100
	}
	t.Logf("%.1f%% lighter", 100*saved)
	require.GreaterOrEqual(t, saved, 0.30)
}

func TestHugeLimitsGiveOneLevel(t *testing.T) {
	for _, s := range strategies {
		sizes := []int64{1, 1, 1}
		require.Equal(t, "[1,2,3]", build(t, 3, s, limits(math.MaxInt, math.MaxInt), sizes).String())
		require.Equal(t, "[1] [2] [3]", build(t, 3, s, limits(1, math.MaxInt), sizes).String())
	}
}

func TestATreeSharesNothingWithItsInputOrBetweenLeaves(t *testing.T) {
	for _, s := range strategies {
		blocks := []int{1, 2, 3, 4}
		root, err := fanout.Build(blocks, fanout.Options[int]{Strategy: s, Limits: limits(2, 2)})
		require.NoError(t, err)
		clear(blocks)
		_ = append(root.Children[0].Blocks, 9)
		require.Equal(t, "[1,2] [3,4]", root.String())
	}
}

func TestBadInputIsAnError(t *testing.T) {
	for want, opts := range map[string]fanout.Options[int]{
		"max reads is 0":                   {Limits: limits(0, 20)},
		"max reads is -1":                  {Limits: limits(-1, 20)},
		"max merges is 1":                  {Limits: limits(4, 1)},
		"unknown strategy 3":               {Strategy: 3},
		"block 2 has the negative size -7": {Size: sizeFrom([]int64{1, -7})},
		"add up to more than":              {Size: sizeFrom([]int64{1, math.MaxInt64})},
	} {
		_, err := fanout.Build([]int{1, 2}, opts)
		require.ErrorContains(t, err, want)
	}
	for _, n := range []int{-1, fanout.MaxNumbered + 1} {
		_, err := fanout.Numbered(n)
		require.ErrorContains(t, err, "count of blocks")
	}
}

func TestStrategiesRoundTripAsText(t *testing.T) {
	var got fanout.Strategy
	for _, s := range strategies {
		name, err := s.MarshalText()
		require.NoError(t, err)
		require.NoError(t, got.UnmarshalText(name))
		require.Equal(t, s, got)
	}
	require.NoError(t, got.UnmarshalText([]byte("classic")))
	require.Equal(t, fanout.Greedy, got)
	require.ErrorContains(t, got.UnmarshalText([]byte("even")), `unknown strategy "even"`)
}

func BenchmarkBuild(b *testing.B) {
	for _, s := range strategies {
		for _, n := range []int{64_000, 1_000_000} {
			blocks, opts := logNormal(n, 1), fanout.Options[int64]{Strategy: s}
			if s == fanout.Weighted {
				opts.Size = func(bytes int64) int64 { return bytes }
			}
			b.Run(fmt.Sprintf("%v/%d", s, n), func(b *testing.B) {
				for b.Loop() {
					if _, err := fanout.Build(blocks, opts); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(n), "ns/block")
			})
		}
	}
}
