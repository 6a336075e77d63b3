package fanout

import "slices"

// balanced cuts the blocks into even leaves, and the leaves into even subtrees.
func balanced[B any](blocks []B, limits Limits) Node[B] {
	leaves := make([]Node[B], ceilDiv(len(blocks), limits.MaxReads))
	for i := range leaves {
		leaves[i].Blocks = evenRun(blocks, i, len(leaves))
	}
	return mergeInOrder(leaves, limits.MaxMerges)
}

// evenRun returns the i-th of count runs: from ⌊i·n/count⌋ to ⌊(i+1)·n/count⌋.
// That interleaves the short runs, so no subtree collects them all.
func evenRun[T any](items []T, i, count int) []T {
	n := int64(len(items))
	return slices.Clip(items[int64(i)*n/int64(count) : int64(i+1)*n/int64(count)])
}

func mergeInOrder[B any](leaves []Node[B], maxMerges int) Node[B] {
	if len(leaves) == 1 {
		return leaves[0]
	}
	if len(leaves) <= maxMerges {
		return Node[B]{Children: slices.Clip(leaves)}
	}
	var children []Node[B]
	for _, size := range subtreeSizes(len(leaves), maxMerges) {
		children = append(children, mergeInOrder(leaves[:size], maxMerges))
		leaves = leaves[size:]
	}
	return Node[B]{Children: children}
}

// subtreeSizes splits leaves evenly over the fewest subtrees that keep the
// height least. The first ones take the remainder.
func subtreeSizes(leaves, maxMerges int) []int {
	capacity := 1
	for ceilDiv(leaves, capacity) > maxMerges {
		capacity *= maxMerges
	}
	sizes := make([]int, ceilDiv(leaves, capacity))
	for i := range sizes {
		sizes[i] = leaves / len(sizes)
		if i < leaves%len(sizes) {
			sizes[i]++
		}
	}
	return sizes
}
