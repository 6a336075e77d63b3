package extract

import "context"

const (
	// negligible is the value below which a node counts as unused.
	negligible = 1e-7
	// minViolation is the least by which a row must be broken to be worth adding.
	minViolation = 1e-4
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
// one if a whole solution has a cycle.
func (s *support) brokenZones(ctx context.Context, reduced []float64) []zone {
	w := newNetwork(s)
	w.cutByTargets(ctx)
	if len(w.cuts) < fewCuts {
		w.cutByChance(ctx)
	}
	return s.tightened(ctx, w.cuts, reduced)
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
