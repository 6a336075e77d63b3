package rungraph

// Weights holds a figure for each node and each edge of a graph.
type Weights struct{ Node, Edge []float64 }

// NewWeights returns weights of 0.
func (g *Graph) NewWeights() Weights {
	return Weights{Node: make([]float64, len(g.Nodes)), Edge: make([]float64, len(g.Edges))}
}

// Costs returns the costs as weights.
func (g *Graph) Costs() Weights {
	w := g.NewWeights()
	for v := range g.Nodes {
		w.Node[v] = g.Nodes[v].Cost
	}
	for e := range g.Edges {
		w.Edge[e] = g.Edges[e].Cost
	}
	return w
}
