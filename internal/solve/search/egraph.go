package search

import (
	"context"
	"slices"

	"github.com/planselect/planselect/internal/solve/extract"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// isEGraph reports whether package extract should solve the part alone.
func (p *part) isEGraph() bool { return !p.isConstrained() && p.suitsExtraction() }

// isConstrained reports whether the part has a budget or a requirement. Package
// extract cannot state those.
func (p *part) isConstrained() bool {
	traits := p.planner.Checker().Traits()
	return p.g.Budgeted() || slices.ContainsFunc(p.g.Roots, func(r rungraph.Root) bool { return traits[r.Node] != 0 || len(r.Required) > 0 })
}

// suitsExtraction reports whether the part has a long cycle or deeply nested forks,
// which cost shares would have to copy many times over.
func (p *part) suitsExtraction() bool {
	const longCycle, deepForks = 16, 6
	g := p.g
	if !p.Off.Runs(reduce.Extraction) {
		return false
	}
	// The nodes of a cycle are neighbours in the graph's order.
	for v := longCycle; v < len(g.Nodes); v++ {
		if cycle := g.Nodes[v].Cycle; cycle != 0 && g.Nodes[v-longCycle].Cycle == cycle {
			return true
		}
	}
	return slices.Max(g.ForkHeights()) > deepForks
}

// forksOnShortCycle reports whether package extract, which has not had the part,
// would see much that the shares miss. They count all under a fork on a cycle as
// free, and branching on edges would have to try each way around it.
func (p *part) forksOnShortCycle() bool {
	forksOnCycle := func(n rungraph.Node) bool { return n.Fork && n.Cycle != 0 }
	return p.Off.Runs(reduce.Extraction) && slices.ContainsFunc(p.g.Nodes, forksOnCycle) && !p.suitsExtraction()
}

// eGraph is a part as an e-graph. Each node is a class. If it has one slot, it
// has an e-node for each edge. If it has several, it has one e-node, which reads
// a class for each slot.
type eGraph struct {
	extract.Graph
	// edgeOf holds the edge that each e-node stands for, or None.
	edgeOf []rungraph.EdgeID
}

func newEGraph(g *rungraph.Graph) *eGraph {
	eg := &eGraph{Graph: extract.Graph{Classes: len(g.Nodes)}}
	addEdges := func(class int32, s rungraph.Slot, cost float64) {
		for e := s.First; e < s.End; e++ {
			eg.AddNode(class, cost+g.Edges[e].Cost, int32(g.Edges[e].To))
			eg.edgeOf = append(eg.edgeOf, e)
		}
	}
	for v := range rungraph.NodeID(len(g.Nodes)) {
		slots := g.SlotsOf(v)
		if len(slots) == 1 {
			addEdges(int32(v), slots[0], g.Nodes[v].Cost)
			continue
		}
		children := make([]int32, len(slots))
		for i, s := range slots {
			children[i] = eg.AddClass()
			addEdges(children[i], s, 0)
		}
		eg.AddNode(int32(v), g.Nodes[v].Cost, children...)
		eg.edgeOf = append(eg.edgeOf, rungraph.None)
	}
	for _, r := range g.Roots {
		eg.Roots = append(eg.Roots, int32(r.Node))
	}
	return eg
}

// extract hands the part to the solver for e-graphs. If the part is constrained,
// that gives a bound, and a plan only if it happens to meet the constraints.
func (p *part) extract(ctx context.Context) error {
	o := extract.Options{Gap: p.Gap, Logger: p.log, Progress: p.post}
	if p.isConstrained() {
		o.Progress = func(_, bound float64) { p.post(infinity, min(bound, p.best.Cost)) }
	}
	plan, bound, err := p.runExtractor(ctx, o)
	if err != nil {
		return err
	}
	p.offer(plan)
	p.raise(bound)
	p.trace("extraction")
	return nil
}

// runExtractor starts from the best plan. It returns no plan that is not valid.
func (p *part) runExtractor(ctx context.Context, o extract.Options) (rungraph.Choice, float64, error) {
	eg := newEGraph(p.g)
	o.Pool, o.Workers = p.pool, 1
	taken := make([]bool, len(p.g.Edges))
	if p.plan != nil {
		for _, e := range p.g.EdgesTaken(p.plan) {
			taken[e] = true
		}
	}
	for n, e := range eg.edgeOf {
		if p.plan != nil && (e == rungraph.None || taken[e]) {
			o.Start = append(o.Start, int32(n))
		}
	}
	result, err := extract.Solve(ctx, &eg.Graph, o)
	if err != nil {
		return nil, 0, err
	}
	clear(taken)
	for _, n := range result.Choice {
		if n >= 0 && eg.edgeOf[n] != rungraph.None {
			taken[eg.edgeOf[n]] = true
		}
	}
	c := p.g.NewChoice()
	for s, slot := range p.g.Slots {
		if i := slices.Index(taken[slot.First:slot.End], true); i >= 0 {
			c[s] = slot.First + rungraph.EdgeID(i)
		}
	}
	if !p.planner.Checker().Valid(c) {
		c = nil
	}
	return c, result.Bound, nil
}
