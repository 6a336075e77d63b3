package extract

import "math"

// dual is a bound with its reduced costs: every plan costs at least the bound
// plus the reduced costs of its nodes, none of which is negative.
type dual struct {
	bound   float64
	reduced []float64
}

// hopelessNodes lists the nodes that are in no better plan. A plan with a node
// also holds a path to it from a root and a path on to a leaf, and having no
// cycle, pays for both.
func (p *part) hopelessNodes() []int32 {
	if !p.passes.has(FixByReducedCost) {
		return nil
	}
	g, reduced := p.g, p.dual.reduced
	above, below := g.distances(reduced), newDerivation(g).cheapestPaths(reduced).below
	var nodes []int32
	for i := range g.nodes {
		if p.meets(p.roundUp(p.dual.bound + above[g.nodes[i].class] + reduced[i] + below[i])) {
			nodes = append(nodes, int32(i))
		}
	}
	return nodes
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
