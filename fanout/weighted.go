package fanout

import (
	"cmp"
	"container/heap"
	"slices"
)

// weighted has the shape of balanced, and fills it by bytes.
func weighted[B any](blocks []B, sizes []int64, limits Limits) Node[B] {
	count := ceilDiv(len(blocks), limits.MaxReads)
	items := make([]weighed[B], len(blocks))
	for i, block := range blocks {
		items[i] = weighed[B]{block, sizes[i]}
	}
	packed := pack(items, slices.Repeat([]int{min(limits.MaxReads, len(blocks))}, count))
	inOrder := make([][]weighed[B], count)
	for i := range inOrder {
		inOrder[i] = evenRun(items, i, count)
	}
	// Packing is a heuristic, and loses on sizes such as 3 3 2 2 2.
	if heaviest(inOrder) < heaviest(packed) {
		packed = inOrder
	}
	leaves := make([]weighed[Node[B]], count)
	for i, bin := range packed {
		read := make([]B, len(bin))
		for j := range bin {
			read[j] = bin[j].item
		}
		leaves[i] = weighed[Node[B]]{Node[B]{Blocks: read}, total(bin)}
	}
	return mergeByBytes(leaves, limits.MaxMerges)
}

func mergeByBytes[B any](leaves []weighed[Node[B]], maxMerges int) Node[B] {
	if len(leaves) == 1 {
		return leaves[0].item
	}
	var children []Node[B]
	for _, subtree := range pack(leaves, subtreeSizes(len(leaves), maxMerges)) {
		children = append(children, mergeByBytes(subtree, maxMerges))
	}
	return Node[B]{Children: children}
}

type weighed[T any] struct {
	item  T
	bytes int64
}

func total[T any](items []weighed[T]) (bytes int64) {
	for i := range items {
		bytes += items[i].bytes
	}
	return bytes
}

func heaviest[T any](bins [][]weighed[T]) (bytes int64) {
	for _, bin := range bins {
		bytes = max(bytes, total(bin))
	}
	return bytes
}

// pack gives each item, largest first, to the lightest bin with room: Graham's
// longest-processing-time rule, with a cap on the items in each bin. Within a
// bin the items keep their order.
func pack[T any](items []weighed[T], room []int) [][]weighed[T] {
	order := make([]weighed[int], len(items))
	for i := range items {
		order[i] = weighed[int]{i, items[i].bytes}
	}
	slices.SortFunc(order, func(a, b weighed[int]) int {
		return cmp.Or(cmp.Compare(b.bytes, a.bytes), cmp.Compare(a.item, b.item))
	})
	open := make(openBins, len(room))
	for i := range open {
		open[i].index = i
	}
	binOf := make([]int, len(items))
	for _, next := range order {
		lightest := &open[0]
		binOf[next.item] = lightest.index
		lightest.bytes += next.bytes
		if lightest.items++; lightest.items == room[lightest.index] {
			heap.Pop(&open)
		} else {
			heap.Fix(&open, 0)
		}
	}
	bins := make([][]weighed[T], len(room))
	for i := range bins {
		bins[i] = make([]weighed[T], 0, room[i])
	}
	for i, bin := range binOf {
		bins[bin] = append(bins[bin], items[i])
	}
	return bins
}

type openBin struct {
	index, items int
	bytes        int64
}

// openBins is a heap of the bins with room, lightest first.
type openBins []openBin

func (h openBins) Len() int      { return len(h) }
func (h openBins) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h openBins) Less(i, j int) bool {
	a, b := &h[i], &h[j]
	return cmp.Or(cmp.Compare(a.bytes, b.bytes), cmp.Compare(a.items, b.items), cmp.Compare(a.index, b.index)) < 0
}
func (h *openBins) Push(bin any) { *h = append(*h, bin.(openBin)) }
func (h *openBins) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
