package extract

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/lp"
)

// Textbook returns the usual ILP for g, with a rank per class against cycles.
// It is the baseline for tests and benchmarks, and [Solve] makes no use of it.
func Textbook(g *Graph) *lp.Problem {
	reachable := newGraph(g)
	reachable.keepReachable()
	p, top := &lp.Problem{}, float64(reachable.classes())
	for _, n := range reachable.nodes {
		p.AddColumn(n.cost, 0, 1)
	}
	used, rank := make([]int32, reachable.classes()), make([]int32, reachable.classes())
	for c := range used {
		used[c] = p.AddColumn(0, 0, 1)
	}
	p.Integer = filled(len(p.Cost), true)
	for c := range rank {
		rank[c] = p.AddColumn(0, 0, top-1)
	}
	for _, c := range reachable.roots() {
		p.Lower[used[c]] = 1
	}
	for c, members := range reachable.members {
		for _, n := range members {
			p.AddTerm(n, 1)
		}
		p.AddTerm(used[c], -1)
		p.EndRow(0, 0)
	}
	for i, n := range reachable.nodes {
		if slices.Contains(n.children, n.class) {
			p.Upper[i] = 0
			continue
		}
		// A chosen node's child is used, and ranks below the node's class.
		for _, k := range n.children {
			p.AddTerm(used[k], 1)
			p.AddTerm(int32(i), -1)
			p.EndRow(0, math.Inf(1))
			p.AddTerm(rank[n.class], 1)
			p.AddTerm(rank[k], -1)
			p.AddTerm(int32(i), -top)
			p.EndRow(1-top, math.Inf(1))
		}
	}
	return p
}
