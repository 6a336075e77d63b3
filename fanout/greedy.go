package fanout

import "slices"

// greedy fills the leaves in order, then wraps runs of nodes level by level.
func greedy[B any](blocks []B, limits Limits) Node[B] {
	level := make([]Node[B], 0, ceilDiv(len(blocks), limits.MaxReads))
	for run := range slices.Chunk(blocks, min(limits.MaxReads, len(blocks))) {
		level = append(level, Node[B]{Blocks: run})
	}
	for len(level) > 1 {
		above := make([]Node[B], 0, ceilDiv(len(level), limits.MaxMerges))
		for run := range slices.Chunk(level, min(limits.MaxMerges, len(level))) {
			above = append(above, Node[B]{Children: run})
		}
		level = above
	}
	return level[0]
}
