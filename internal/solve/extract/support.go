package extract

// negligible is the value below which a node counts as unused.
const negligible = 1e-3

// support is the subgraph of the nodes that a solution uses, in which to look
// for the cuts that it breaks. The solution may be fractional or have cycles.
type support struct {
	graph
	// wholeClass gives each class's number in the graph that was solved.
	wholeClass []int32
	// value is the solution per node, and use its sum per class.
	value, use []float64
	// component labels the strongly connected components.
	component []int32
}

func newSupport(g *graph, values []float64, required []bool) *support {
	used := &graph{root: required}
	for i, n := range g.nodes {
		if values[i] > negligible {
			n.origin = int32(i)
			used.nodes = append(used.nodes, n)
		}
	}
	used.index()
	s := &support{wholeClass: used.postorder()}
	s.nodes, s.root = used.copyClasses(s.wholeClass, make([]int32, g.classes()))
	s.index()
	s.component = s.components()
	s.value, s.use = make([]float64, len(s.nodes)), make([]float64, s.classes())
	for i, n := range s.nodes {
		s.value[i] = values[n.origin]
		s.use[n.class] += s.value[i]
	}
	return s
}

// inWhole renumbers a zone of the support for the graph that was solved.
func (s *support) inWhole(z zone) zone {
	whole := make(zone, len(z))
	for i, c := range z {
		whole[i] = s.wholeClass[c]
	}
	return whole
}
