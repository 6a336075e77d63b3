// Package scc finds strongly connected components in graphs of millions of
// edges, where gonum's maps and recursion are too slow and too deep.
package scc

// Graph is a directed graph on the vertices from 0.
type Graph interface {
	// Out returns the range of edge numbers that leave v.
	Out(v int32) (first, end int32)
	// Head returns the vertex that an edge enters, or -1 to ignore the edge.
	Head(edge int32) int32
}

// Each calls visit with every component, each after all those that it reaches.
// The slice is valid during the call only. This is Tarjan's algorithm.
func Each(g Graph, vertices int, visit func(component []int32)) {
	const finished = int32(1<<31 - 1)
	type frame struct{ v, index, next, end int32 }
	var (
		low   = make([]int32, vertices) // 0 until visited
		open  []int32
		calls []frame
	)
	enter := func(v int32) {
		open = append(open, v)
		low[v] = int32(len(open))
		first, end := g.Out(v)
		calls = append(calls, frame{v, low[v], first, end})
	}
	for start := range int32(vertices) {
		if low[start] == 0 {
			enter(start)
		}
		for len(calls) > 0 {
			f := &calls[len(calls)-1]
			if f.next < f.end {
				head := g.Head(f.next)
				if head >= 0 && low[head] == 0 {
					enter(head) // the edge is looked at again on return
					continue
				}
				if head >= 0 {
					low[f.v] = min(low[f.v], low[head])
				}
				f.next++
				continue
			}
			if low[f.v] == f.index {
				component := open[f.index-1:]
				visit(component)
				for _, v := range component {
					low[v] = finished
				}
				open = open[:f.index-1]
			}
			calls = calls[:len(calls)-1]
		}
	}
}
