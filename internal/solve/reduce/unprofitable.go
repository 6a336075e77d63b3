package reduce

import (
	"math"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// dropUnprofitable drops a run that several slots can read, if moving all of
// them to their best edges costs less than the run alone.
func dropUnprofitable(g *rungraph.Graph) *rungraph.Graph {
	x := newExchange(g)
	moving := make([]load, len(g.Nodes))
	// Slots that move to one producer pay for it once.
	type move struct{ from, to rungraph.NodeID }
	charged := map[move]bool{}
	for s, slot := range g.Slots {
		best := x.best[s]
		for e := slot.First; e < slot.End; e++ {
			v := g.Edges[e].To
			if x.solitary[v] || moving[v].cost >= x.saving[v].cost {
				continue
			}
			if best == rungraph.None || x.guarded(v) ||
				x.traits[slot.Owner]&rungraph.Timed != 0 && x.paid(best).latency > x.edge(e).latency {
				moving[v].cost = math.Inf(1)
				continue
			}
			moving[v].cost += max(0, g.Edges[best].Cost-g.Edges[e].Cost)
			if m := (move{v, g.Edges[best].To}); !charged[m] {
				charged[m], moving[v] = true, moving[v].plus(x.price[m.to])
			}
		}
	}
	// The gain must be strict: then no run is dropped for the sake of another
	// that is dropped too, or that reads it.
	const margin = 1 + 1e-12
	dropped := make([]bool, len(g.Edges))
	for e := range g.Edges {
		v := g.Edges[e].To
		dropped[e] = !x.solitary[v] && moving[v].cost*margin < x.saving[v].cost &&
			(!g.Budgeted() || moving[v].held <= x.saving[v].held)
	}
	return withoutIfWorthIt(g, dropped)
}
