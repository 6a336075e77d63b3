package extract

import (
	"context"
	"slices"
)

const (
	// negligible is the value below which a node counts as unused.
	negligible = 1e-7
	// minViolation is the least by which a row must be broken to be worth adding.
	minViolation = 1e-4
	// maxBrokenZones bounds the minimum cuts added for one solution.
	maxBrokenZones = 100
)

// support is the subgraph of the nodes that a solution uses, in which to look
// for the rows that it breaks. The solution may be fractional or have cycles.
type support struct {
	graph
	// whole is the graph that was solved, and solution has a value for each of
	// its nodes. A node's origin and wholeClass lead back to it.
	whole      *graph
	solution   []float64
	wholeClass []int32
	// value is the solution per node, and use its sum per class.
	value, use []float64
}

func newSupport(g *graph, solution []float64) *support {
	used := &graph{root: g.root}
	for i, n := range g.nodes {
		if solution[i] > negligible {
			n.origin = int32(i)
			used.nodes = append(used.nodes, n)
		}
	}
	used.index()
	s := &support{whole: g, solution: solution, wholeClass: used.postorder()}
	s.nodes, s.root = used.copyClasses(s.wholeClass, make([]int32, g.classes()))
	s.index()
	s.value, s.use = make([]float64, len(s.nodes)), make([]float64, s.classes())
	for i, n := range s.nodes {
		s.value[i] = solution[n.origin]
		s.use[n.class] += s.value[i]
	}
	return s
}

// brokenEdges returns all the edge zones of each class that breaks one, since
// the next solution would break the others.
func (s *support) brokenEdges() []zone {
	var zones []zone
	load := make([]float64, s.classes())
	for c, members := range s.members {
		broken := false
		for _, n := range members {
			for _, k := range s.nodes[n].children {
				load[k] += s.value[n]
				broken = broken || load[k] > s.use[k]+minViolation
			}
		}
		for _, n := range members {
			for _, k := range s.nodes[n].children {
				load[k] = 0
			}
		}
		if broken {
			zones = append(zones, s.whole.edgeZones(s.wholeClass[c])...)
		}
	}
	return zones
}

// brokenZones looks for larger zones whose rows the solution breaks, and finds
// one if a whole solution has a cycle. Rows break where routes return to a class
// or meet at it, so each such class in turn is the target of a minimum cut.
func (s *support) brokenZones(ctx context.Context, reduced []float64) []zone {
	var cuts []zone
	network, component := newNetwork(s), s.components()
	try := func(head int32) {
		cut := network.minCut(head)
		if cut != nil && !slices.ContainsFunc(cuts, func(other zone) bool { return slices.Equal(cut, other) }) {
			cuts = append(cuts, cut)
		}
	}
	for target := int32(0); int(target) < s.classes() && len(cuts) < maxBrokenZones && ctx.Err() == nil; target++ {
		returns := slices.ContainsFunc(s.parents[target], func(p int32) bool { return component[s.nodes[p].class] == component[target] })
		meets := len(s.parents[target]) > 1 && s.use[target] < 1-minViolation
		if !returns && !meets {
			continue
		}
		sender := network.aim(ctx, target)
		if returns {
			try(target)
		}
		if sender != none {
			try(sender)
		}
	}
	return s.tightened(ctx, cuts, reduced)
}

// tightened turns zones of the support into zones of the whole graph.
func (s *support) tightened(ctx context.Context, cuts []zone, reduced []float64) []zone {
	if len(cuts) == 0 {
		return nil
	}
	var zones []zone
	t := newTightener(s.whole, s.solution, reduced)
	for _, cut := range cuts {
		if ctx.Err() != nil {
			break
		}
		for i, c := range cut {
			cut[i] = s.wholeClass[c]
		}
		zones = append(zones, t.tighten(cut))
	}
	return zones
}
