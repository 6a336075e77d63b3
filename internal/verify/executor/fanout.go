package executor

import (
	"slices"

	"github.com/planselect/planselect/fanout"
)

// throughTree returns the series that reach the root of a fan-out tree, in
// their order, if they are dealt to its blocks in turn. Hops take no time here.
func throughTree(root *fanout.Node[int], series []rawSeries) []rawSeries {
	var read []int
	for node := range root.All() {
		read = append(read, node.Blocks...)
	}
	if len(read) == 0 {
		return []rawSeries{}
	}
	var positions []int
	blocks := slices.Max(read)
	for _, block := range read {
		for i := block - 1; i < len(series); i += blocks {
			positions = append(positions, i)
		}
	}
	slices.Sort(positions)
	merged := make([]rawSeries, len(positions))
	for i, position := range positions {
		merged[i] = series[position]
	}
	return merged
}
