package reduce

import "github.com/planselect/planselect/internal/solve/rungraph"

// dropOutpriced drops an edge that, even with all it could share for free,
// costs as much as its slot's best edge with nothing shared. On a subtree with
// one reader the two bounds meet, and this is dynamic programming.
func dropOutpriced(g *rungraph.Graph) *rungraph.Graph {
	x := newExchange(g)
	dropped := make([]bool, len(g.Edges))
	for s, slot := range g.Slots {
		best := x.best[s]
		if best == rungraph.None {
			continue
		}
		paid := x.paid(best)
		for e := slot.First; e < slot.End; e++ {
			saved := x.saved(e)
			dropped[e] = e != best && paid.cost <= saved.cost && !x.guarded(g.Edges[e].To) &&
				x.keepsConstraints(slot.Owner, paid, saved)
		}
	}
	return withoutIfWorthIt(g, dropped)
}
