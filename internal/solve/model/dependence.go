package model

import "github.com/planselect/planselect/internal/solve/rungraph"

// dependence holds d[q,·] for one query: 1 exactly for the nodes and edges that
// it depends on. It covers the nodes that some requirement can touch.
type dependence struct {
	root  *rungraph.Root
	nodes []rungraph.NodeID
	node  map[rungraph.NodeID]Column
	edge  map[rungraph.EdgeID]Column
}

// addRequirements adds the rows of every query whose requirements can bind.
func (m *Model) addRequirements(traits []rungraph.Trait) {
	g := m.g
	walker := rungraph.NewWalker(g)
	var all []dependence
	for i := range g.Roots {
		r, touching := &g.Roots[i], rungraph.Inexact|rungraph.Guarded
		if r.MaxLatency > 0 {
			touching |= rungraph.Timed
		}
		if touched := func(v rungraph.NodeID) bool { return traits[v]&touching != 0 }; touched(r.Node) || len(r.Required) > 0 {
			all = append(all, dependence{root: r, nodes: walker.Reach(r.Node, touched)})
		}
	}
	if len(all) == 0 {
		return
	}
	owned := ownedNodes(g)
	counts := newCounts(m, traits)
	for i := range all {
		d := &all[i]
		m.addDependence(d, owned)
		counts.addAccuracyRows(d)
		m.addLatencyRow(d)
		m.addRequiredRows(d)
	}
	m.addReaderConstraints(all)
}

// ownedNodes marks the nodes that only one root can reach.
func ownedNodes(g *rungraph.Graph) []bool {
	const several = -1
	owner := make([]int32, len(g.Nodes))
	for i, r := range g.Roots {
		owner[r.Node] = int32(i + 1)
	}
	g.TopDown(g.AllNodes(), func(v rungraph.NodeID) (changed bool) {
		for _, e := range g.EdgesOf(v) {
			switch was := owner[e.To]; {
			case owner[v] == 0 || was == owner[v] || was == several:
			case was == 0:
				owner[e.To], changed = owner[v], true
			default:
				owner[e.To], changed = several, true
			}
		}
		return changed
	})
	owned := make([]bool, len(g.Nodes))
	for v, o := range owner {
		owned[v] = o != several
	}
	return owned
}

// (depend) Rows A, B and F again on d[q,·], and d[q,e] ≤ y[e]. Where only q
// reaches a node, d is x and y themselves.
func (m *Model) addDependence(d *dependence, owned []bool) {
	g := m.g
	d.node, d.edge = map[rungraph.NodeID]Column{}, map[rungraph.EdgeID]Column{}
	for _, v := range d.nodes {
		d.node[v] = m.X[v]
		if !owned[v] {
			d.node[v] = m.addColumn(familyDep, 1)
		}
	}
	entering := map[rungraph.NodeID][]Column{}
	for _, v := range d.nodes {
		for _, s := range g.SlotsOf(v) {
			for i, c := range m.divide(familyDep, "depend", s, []Column{d.node[v]}, owned[v]) {
				e := s.First + rungraph.EdgeID(i)
				d.edge[e] = c
				entering[g.Edges[e].To] = append(entering[g.Edges[e].To], c)
			}
		}
	}
	for _, v := range d.nodes {
		if !owned[v] {
			for _, c := range entering[v] {
				m.add(1, c)
				m.add(-1, d.node[v])
				m.atMost("depend", 0)
			}
			m.add(1, d.node[v])
			m.add(-1, entering[v]...)
			m.atMost("depend", 0)
		}
		if g.Forbids(d.root, v) {
			m.add(1, d.node[v])
			m.atMost("forbid", 0)
		}
	}
}

// divide spreads an amount over the edges of a slot, never more than an edge's
// y, and returns each edge's portion. If the amount is the whole of the owner's
// x, the portions are the y themselves.
func (m *Model) divide(columns, rows Family, s rungraph.Slot, amount []Column, whole bool) []Column {
	if whole {
		return m.Y[s.First:s.End]
	}
	if s.End-s.First == 1 && len(amount) == 1 {
		return amount
	}
	portions := make([]Column, s.End-s.First)
	for i := range portions {
		portions[i] = m.addColumn(columns, 1)
		m.add(1, portions[i])
		m.add(-1, m.Y[s.First+rungraph.EdgeID(i)])
		m.atMost(rows, 0)
	}
	m.add(1, portions...)
	m.add(-1, amount...)
	m.equals(rows, 0)
	return portions
}
