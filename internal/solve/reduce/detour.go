package reduce

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// dropDetours drops an edge in a cycle if its slot can read, at no more cost,
// whatever the edge's producer reads. A sort by one key then no longer reads a
// sort by another, and a memo with several enforcers in a group has no cycle.
func dropDetours(g *rungraph.Graph) *rungraph.Graph {
	if !g.Cyclic {
		return g
	}
	dropped := make([]bool, len(g.Edges))
	direct := make([]*rungraph.Edge, len(g.Nodes)) // the slot's edges, by producer
	// With n enforcers in a group the work is n³, so it is rationed.
	const stepsPerEdge, freeSteps = 50, 1_000_000
	steps := freeSteps + stepsPerEdge*len(g.Edges)
	for _, s := range g.Slots {
		cycle, edges := g.Nodes[s.Owner].Cycle, g.Edges[s.First:s.End]
		if cycle == 0 || steps < 0 {
			continue
		}
		for i := range edges {
			direct[edges[i].To] = &edges[i]
		}
		for i, e := range edges {
			needed := func(next rungraph.Edge) bool {
				steps--
				shortcut := direct[next.To]
				return next.To != s.Owner && (shortcut == nil || shortcut.Cost > e.Cost || shortcut.Latency > e.Latency)
			}
			via := &g.Nodes[e.To]
			dropped[int(s.First)+i] = via.Cycle == cycle && via.End-via.First == 1 && !via.Guarded &&
				!slices.ContainsFunc(g.EdgesOf(e.To), needed)
		}
		for _, e := range edges {
			direct[e.To] = nil
		}
	}
	return without(g, dropped)
}
