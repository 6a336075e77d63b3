package reduce

import (
	"math"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// load is what a piece of a plan adds to the objective and to the constraints.
type load struct{ cost, held, latency float64 }

var unavailable = load{cost: math.Inf(1)}

func (a load) plus(b load) load { return load{a.cost + b.cost, a.held + b.held, a.latency + b.latency} }

// exchange bounds what a plan saves by dropping a node and what it pays to add
// one. If the saving is at least the price, the swap harms no plan.
type exchange struct {
	g        *rungraph.Graph
	traits   []rungraph.Trait
	solitary []bool
	// saving is the least that a plan frees when a node loses its last reader.
	saving []load
	// price is the most that a node takes to add, by the best edge of each
	// slot: exactly, and with nothing shared.
	price []load
	best  []rungraph.EdgeID
}

func newExchange(g *rungraph.Graph) *exchange {
	x := &exchange{
		g: g, traits: g.Traits(), solitary: g.Solitary(),
		saving: make([]load, len(g.Nodes)), price: make([]load, len(g.Nodes)), best: g.NewChoice(),
	}
	slowest := make([]float64, len(g.Nodes))
	for v := rungraph.NodeID(len(g.Nodes)) - 1; v >= 0; v-- {
		n := &g.Nodes[v]
		own := load{n.Cost, n.Held, float64(n.Latency)}
		x.saving[v], x.price[v], slowest[v] = own, own, own.latency
		if n.Cycle != 0 {
			x.price[v], slowest[v] = unavailable, math.Inf(1)
			continue
		}
		for s := n.First; s < n.End; s++ {
			least, cheapest, slow := load{math.Inf(1), math.Inf(1), math.Inf(1)}, unavailable, 0.0
			for e := g.Slots[s].First; e < g.Slots[s].End; e++ {
				saved := x.saved(e)
				least = load{min(least.cost, saved.cost), min(least.held, saved.held), min(least.latency, saved.latency)}
				if paid := x.paid(e); paid.cost < cheapest.cost {
					cheapest, x.best[s] = paid, e
				}
				slow = max(slow, float64(g.Edges[e].Latency)+slowest[g.Edges[e].To])
			}
			x.saving[v], x.price[v], slowest[v] = x.saving[v].plus(least), x.price[v].plus(cheapest), slowest[v]+slow
		}
		// Another reader may have selected the node already. It is then taken
		// as it is, or rebuilt exactly if no latency bound can mind.
		if !x.solitary[v] {
			x.price[v].latency = slowest[v]
		}
		const both = rungraph.Inexact | rungraph.Timed
		if n.Approximate || x.guarded(v) || !x.solitary[v] && x.traits[v]&both == both {
			x.price[v] = unavailable
		}
	}
	return x
}

// guarded reports whether a plan may need the node for a reader constraint or a
// required candidate, whatever it costs.
func (x *exchange) guarded(v rungraph.NodeID) bool { return x.traits[v]&rungraph.Guarded != 0 }

func (x *exchange) edge(e rungraph.EdgeID) load {
	return load{cost: x.g.Edges[e].Cost, latency: float64(x.g.Edges[e].Latency)}
}

// saved returns the least that a plan frees by giving up an edge.
func (x *exchange) saved(e rungraph.EdgeID) load {
	if to := x.g.Edges[e].To; x.solitary[to] {
		return x.edge(e).plus(x.saving[to])
	}
	return x.edge(e)
}

// paid returns the most that a plan pays to take an edge.
func (x *exchange) paid(e rungraph.EdgeID) load { return x.edge(e).plus(x.price[x.g.Edges[e].To]) }

// keepsConstraints reports whether a swap under a node keeps the budget and the
// latency bounds.
func (x *exchange) keepsConstraints(owner rungraph.NodeID, paid, saved load) bool {
	return (!x.g.Budgeted() || paid.held <= saved.held) && (x.traits[owner]&rungraph.Timed == 0 || paid.latency <= saved.latency)
}

// PrivateCost returns what the roots cost if every node that several slots can
// read is free. It is a lower bound, found in one pass.
func PrivateCost(g *rungraph.Graph) float64 {
	x, total := newExchange(g), 0.0
	for _, r := range g.Roots {
		total += x.saving[r.Node].cost
	}
	return total
}
