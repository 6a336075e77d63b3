package extract

import "math"

// dual is a bound with its reduced costs: every plan costs at least the bound
// plus the reduced costs of its nodes, none of which is negative.
type dual struct {
	bound   float64
	reduced []float64
}

// fixByReducedCost bans the nodes that are in no plan of interest. A plan with
// the node n also holds a path to it from a root and a path on to a leaf, and
// having no cycle, pays for both. So it costs at least
//
//	bound + above[class of n] + reduced[n] + below[n]
//
// with the lightest such paths by reduced cost (Duin, Steiner's Problem in Graphs, 1993).
func (p *part) fixByReducedCost(d dual, banned []bool) {
	if !p.passes.has(FixByReducedCost) {
		return
	}
	g := p.g
	above := g.distances(d.reduced)
	below := newDerivation(g).cheapestPaths(d.reduced).below
	for n := range g.nodes {
		if p.rulesOut(d.bound + above[g.nodes[n].class] + d.reduced[n] + below[n]) {
			banned[n] = true
		}
	}
}

// distances returns the weight of the lightest path from a root to each class.
func (g *graph) distances(weights []float64) []float64 {
	distances := filled(g.classes(), math.Inf(1))
	var q queue
	for _, c := range g.roots() {
		distances[c] = 0
		q.push(0, c)
	}
	for len(q) > 0 {
		distance, c := q.pop()
		if distance > distances[c] {
			continue
		}
		for _, n := range g.members[c] {
			for _, k := range g.nodes[n].children {
				if through := distance + weights[n]; through < distances[k] {
					distances[k] = through
					q.push(through, k)
				}
			}
		}
	}
	return distances
}
