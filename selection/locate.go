package selection

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
)

// choiceOf finds a plan, which may be partial, on the graph that [rungraph.Build]
// returned. A slot stays empty if the build has left its producer out, and
// faithful is then false.
func choiceOf(g *rungraph.Graph, plan memo.Plan) (c rungraph.Choice, faithful bool) {
	// A node stands for a run, or leads to it.
	type match struct {
		node rungraph.NodeID
		run  memo.RunID
	}
	var pending []match
	for _, r := range g.Roots {
		if run := runOf(g, r, plan); run != memo.NoRun {
			pending = append(pending, match{r.Node, run})
		}
	}
	c, faithful = g.NewChoice(), true
	seen := make([]bool, len(g.Nodes))
	for ; len(pending) > 0; pending = pending[1:] {
		at := pending[0]
		if seen[at.node] {
			continue
		}
		seen[at.node] = true
		n, inputs := &g.Nodes[at.node], plan.Runs[at.run].Inputs
		for s := n.First; s < n.End; s++ {
			producer := at.run
			// The slot after a run's inputs leads to the set-up of its own candidate.
			if i := int(s - n.First); n.Kind == rungraph.Run && i < len(inputs) {
				producer = inputs[i]
			}
			if c[s] = edgeTo(g, s, plan.Runs[producer].Candidate); c[s] == rungraph.None {
				faithful = false
				continue
			}
			pending = append(pending, match{g.Edges[c[s]].To, producer})
		}
	}
	return c, faithful
}

// runOf returns the run of a plan that answers a query or a pin, or NoRun.
func runOf(g *rungraph.Graph, r rungraph.Root, plan memo.Plan) memo.RunID {
	if r.Query != rungraph.None {
		return plan.Roots[r.Query]
	}
	pinned := g.Nodes[r.Node].Candidate
	return memo.RunID(slices.IndexFunc(plan.Runs, func(run memo.Run) bool { return run.Candidate == pinned }))
}

// edgeTo returns the edge of a slot that leads to a candidate, or None. Where
// sharing is free or of no use, the graph has only one of an operator's shared and
// unshared candidates, and that stands for both.
func edgeTo(g *rungraph.Graph, s rungraph.SlotID, id memo.CandidateID) rungraph.EdgeID {
	slot := &g.Slots[s]
	edges := g.Edges[slot.First:slot.End]
	i := slices.IndexFunc(edges, func(e rungraph.Edge) bool {
		to := &g.Nodes[e.To]
		return to.Candidate == id || to.Kind == rungraph.Or
	})
	if i < 0 {
		i = slices.IndexFunc(edges, func(e rungraph.Edge) bool {
			return areTwins(g.Memo.Candidate(g.Nodes[e.To].Candidate), g.Memo.Candidate(id))
		})
	}
	if i < 0 {
		return rungraph.None
	}
	return slot.First + rungraph.EdgeID(i)
}

func areTwins(a, b *memo.Candidate) bool {
	sameGroup := func(p, q memo.Input) bool { return p.Group == q.Group }
	return a.Op == b.Op && a.Placement != b.Placement && withinEvaluation(a) && withinEvaluation(b) &&
		slices.EqualFunc(a.Inputs, b.Inputs, sameGroup) &&
		slices.Equal(a.Properties.Tags, b.Properties.Tags) && slices.Equal(a.Properties.Numbers, b.Properties.Numbers)
}

func withinEvaluation(c *memo.Candidate) bool {
	return c.Placement.Timing == memo.QueryTime && c.Placement.Materialization != memo.Kept
}

// edgesOf lists, in order, the edges of a choice on the graph that was built.
func edgesOf(c rungraph.Choice) []rungraph.EdgeID {
	return slices.DeleteFunc(slices.Clone(c), func(e rungraph.EdgeID) bool { return e == rungraph.None })
}
