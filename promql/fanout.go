package promql

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/planselect/planselect/fanout"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/memo"
)

// FanOut is the tree through which a scan reads its metric's blocks.
type FanOut struct {
	Strategy fanout.Strategy
	// Limits are those that the tree was built with.
	Limits fanout.Limits
	// Root numbers the blocks from 1. Candidates share it, so it must not be changed.
	Root *fanout.Node[int]
}

// String returns text such as "a balanced tree, 4 blocks to a read".
func (f *FanOut) String() string {
	if f.Limits.MaxReads == 1 {
		return fmt.Sprintf("a %v tree, 1 block to a read", f.Strategy)
	}
	return fmt.Sprintf("a %v tree, %d blocks to a read", f.Strategy, f.Limits.MaxReads)
}

const (
	defaultHopOperations = 50_000
	defaultHopLatency    = 500 * time.Microsecond
)

// tree is a fan-out with the figures that price it.
type tree struct {
	*FanOut
	nodes, depth float64
	// heaviest is the largest part of the work that falls to one read.
	heaviest float64
}

func (b Blocks) count() int { return cmp.Or(b.Count, len(b.Sizes)) }

// treesOf returns the trees over a metric's blocks, one per strategy and leaf
// size. The first is the default: greedy, with the largest leaves.
func (st *storage) treesOf(selector normal.Selector) []tree {
	name := selector.Subject()
	blocks := st.metrics[name].Blocks
	if blocks.count() == 0 || st.deployment.NoRaw {
		return nil
	}
	key := layout{count: blocks.count()}
	if len(blocks.Sizes) > 0 {
		key.metric = name
	}
	if st.trees[key] == nil && st.draft.err() == nil {
		st.blocks += key.count
		trees, err := st.buildTrees(blocks)
		if err != nil {
			st.draft.failure = fmt.Errorf("metric %q: %w", name, err)
		}
		st.trees[key] = trees
	}
	return st.trees[key]
}

// layout is the same for metrics that can use the same trees: those with as many
// blocks, all of one size.
type layout struct {
	count int
	// metric is set if the blocks have sizes.
	metric string
}

func (st *storage) buildTrees(b Blocks) ([]tree, error) {
	if st.blocks > maxTotalBlocks {
		return nil, fmt.Errorf("too many blocks: the limit for all metrics together is %d", maxTotalBlocks)
	}
	blocks, err := fanout.Numbered(b.count())
	if err != nil {
		return nil, err
	}
	strategies := []fanout.Strategy{fanout.Greedy, fanout.Balanced}
	var size func(int) int64
	if slices.ContainsFunc(b.Sizes, func(bytes int64) bool { return bytes > 0 }) {
		strategies, size = append(strategies, fanout.Weighted), func(block int) int64 { return b.Sizes[block-1] }
	}
	given, limits := st.deployment.FanOut, fanout.DefaultLimits()
	limits.MaxReads = min(cmp.Or(given.MaxReads, limits.MaxReads), len(blocks))
	limits.MaxMerges = cmp.Or(given.MaxMerges, limits.MaxMerges)
	var trees []tree
	for ; limits.MaxReads > 0; limits.MaxReads /= 2 {
		for _, strategy := range strategies {
			root, err := fanout.Build(blocks, fanout.Options[int]{Strategy: strategy, Limits: limits, Size: size})
			if err != nil {
				return nil, err
			}
			t := tree{
				FanOut: &FanOut{Strategy: strategy, Limits: limits, Root: root},
				depth:  float64(root.Depth()), heaviest: float64(root.HeaviestRead(size)) / float64(root.Weight(size)),
			}
			for range root.All() {
				t.nodes++
			}
			trees = append(trees, t)
		}
	}
	return trees, nil
}

// addFanOut adds a scan that pays for all its work and hops, and takes as long
// as the hops down to its heaviest read and that read.
func addFanOut(sp *space, n *node, t tree, w work, in memo.Input) {
	hopCost := cmp.Or(sp.deployment.FanOut.HopCost, sp.prices.Work(defaultHopOperations, 0))
	hopLatency := cmp.Or(sp.deployment.FanOut.HopLatency, defaultHopLatency)
	scan := n.scan()
	scan.FanOut = t.FanOut
	c := sp.candidate(n.group, Payload{Operator: scan}, w, in)
	// A request goes through the tree once, for all of its steps.
	c.Cost += n.frame.executions() * t.nodes * hopCost / n.frame.steps
	c.Latency = latency(t.depth*float64(hopLatency)/n.frame.steps + t.heaviest*n.frame.perStep(w).nanoseconds())
	sp.add(c)
}
