package extract

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/scc"
)

// classEdges is the graph of which class reads which.
type classEdges struct{ start, heads []int32 }

func (e classEdges) Out(c int32) (first, end int32) { return e.start[c], e.start[c+1] }
func (e classEdges) Head(edge int32) int32          { return e.heads[edge] }

// eachComponent visits the strongly connected components, children first,
// over the edges to the classes that follow accepts.
func (g *graph) eachComponent(follow func(child int32) bool, visit func(component []int32)) {
	edges := classEdges{start: make([]int32, 1, g.classes()+1)}
	for _, members := range g.members {
		for _, n := range members {
			for _, k := range g.nodes[n].children {
				if follow(k) {
					edges.heads = append(edges.heads, k)
				}
			}
		}
		edges.start = append(edges.start, int32(len(edges.heads)))
	}
	scc.Each(edges, g.classes(), visit)
}

// components gives equal labels to the classes of a strongly connected component.
func (g *graph) components() []int32 {
	label := make([]int32, g.classes())
	g.eachComponent(func(int32) bool { return true }, func(component []int32) {
		for _, c := range component {
			label[c] = component[0]
		}
	})
	return label
}

// split returns the connected pieces of a pruned graph.
func (g *graph) split() []*graph {
	var pieces []*graph
	seen, renamed := newSet(g.classes()), make([]int32, g.classes())
	for first := range int32(g.classes()) {
		if seen.has(first) {
			continue
		}
		var classes []int32
		visit := func(c int32) {
			if !seen.has(c) {
				seen.add(c)
				classes = append(classes, c)
			}
		}
		visit(first)
		for i := 0; i < len(classes); i++ {
			for _, n := range g.members[classes[i]] {
				for _, k := range g.nodes[n].children {
					visit(k)
				}
			}
			for _, p := range g.parents[classes[i]] {
				visit(g.nodes[p].class)
			}
		}
		slices.Sort(classes)
		piece := &graph{}
		piece.nodes, piece.root = g.copyClasses(classes, renamed)
		piece.index()
		pieces = append(pieces, piece)
	}
	return pieces
}
