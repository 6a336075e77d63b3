package rungraph

import "github.com/planselect/planselect/memo"

// Plan turns a complete, acyclic choice on the graph that [Build] returned into
// a plan of its memo.
func (g *Graph) Plan(c Choice) memo.Plan {
	nodes, _ := g.Selected(c)
	plan := memo.Plan{Roots: make([]memo.RunID, g.Memo.NumQueries())}
	runOf := make(map[NodeID]memo.RunID, len(nodes))
	for _, v := range nodes {
		n := &g.Nodes[v]
		var inputs []memo.RunID
		for _, e := range c[n.First:n.End] {
			if to := g.Edges[e].To; g.Nodes[to].Kind != Setup {
				inputs = append(inputs, runOf[to])
			}
		}
		switch n.Kind {
		case Setup:
		case Run:
			runOf[v] = memo.RunID(len(plan.Runs))
			plan.Runs = append(plan.Runs, memo.Run{Context: g.Contexts[n.Context], Candidate: n.Candidate, Inputs: inputs})
		default: // a query, a pin, a level or a choice stands for the run that it leads to
			runOf[v] = inputs[0]
		}
	}
	for _, r := range g.Roots {
		if r.Query != None {
			plan.Roots[r.Query] = runOf[r.Node]
		}
	}
	return plan
}
