package model

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// addChoices makes x, y, z and k, with one binary per choice: the y of a slot
// with one edge is its owner's x, and the x of a node with one reader is that
// reader's y.
func (m *Model) addChoices() {
	g := m.g
	const unset = Column(-1)
	m.X, m.Y = slices.Repeat([]Column{unset}, len(g.Nodes)), make([]Column, len(g.Edges))
	for _, r := range g.Roots {
		m.X[r.Node] = One
	}
	readers := make([]int32, len(g.Nodes))
	for _, e := range g.Edges {
		readers[e.To]++
	}
	for v := range rungraph.NodeID(len(g.Nodes)) {
		n := &g.Nodes[v]
		switch {
		case m.X[v] != unset:
		case n.Kind == rungraph.Settled:
			m.X[v] = One
		case n.Kind == rungraph.Level:
			m.X[v] = m.addColumn(familyKeep, 1)
		default:
			m.X[v] = m.addColumn(familyRun, 1)
		}
		m.Cost[m.X[v]] += n.Cost
		for _, s := range g.SlotsOf(v) {
			for e := s.First; e < s.End; e++ {
				switch {
				case s.End-s.First == 1:
					m.Y[e] = m.X[v]
				case n.Kind == rungraph.Query:
					m.Y[e] = m.addBinary(familyRoot)
				default:
					m.Y[e] = m.addBinary(familyEdge)
				}
				m.Cost[m.Y[e]] += g.Edges[e].Cost
				if to := g.Edges[e].To; readers[to] == 1 && to > v && g.Nodes[to].Kind != rungraph.Settled {
					m.X[to] = m.Y[e]
				}
			}
		}
	}
}

// makeRunsBinary has a solver branch on the few runs that are shared or hold
// bytes, and not on the many edges. Once those runs are whole, the cheapest edge
// of each slot is too. So an edge stays binary only where a requirement or a cycle
// can make a mix of edges cheaper than any one.
func (m *Model) makeRunsBinary(solitary []bool, traits []rungraph.Trait) {
	g := m.g
	clear(m.Integer)
	for v := range rungraph.NodeID(len(g.Nodes)) {
		n := &g.Nodes[v]
		if !solitary[v] || n.Held > 0 && g.Budgeted() {
			m.Integer[m.X[v]] = true
		}
		for _, s := range g.SlotsOf(v) {
			for e := s.First; e < s.End && s.End-s.First > 1; e++ {
				m.Integer[m.Y[e]] = traits[v] != 0 || n.Cycle != 0
			}
		}
	}
	m.Integer[One] = false
}

// (A) Σ_u y[u,c,i] = x[c], and for a query (C) Σ_v z[q,v] = 1.
func (m *Model) addProducerRows() {
	for _, s := range m.g.Slots {
		m.add(1, m.Y[s.First:s.End]...)
		m.add(-1, m.X[s.Owner])
		if m.g.Nodes[s.Owner].Kind == rungraph.Query {
			m.equals("C", 0)
		} else {
			m.equals("A", 0)
		}
	}
}

// (B) y[u,c,i] ≤ x[u], (D) z[q,v] ≤ x[v] and (F) x[v] ≤ Σ y[v,·,·] + Σ_q z[q,v].
//
// For a node with at most one reader at a time, F as an equation replaces B.
func (m *Model) addReaderRows(into [][]rungraph.EdgeID, solitary, implied []bool) {
	g := m.g
	for _, s := range g.Slots {
		for e := s.First; e < s.End; e++ {
			to := g.Edges[e].To
			if solitary[to] || implied[e] {
				continue
			}
			m.add(1, m.Y[e])
			m.add(-1, m.X[to])
			switch {
			case g.Nodes[to].Kind == rungraph.Level || g.Nodes[s.Owner].Kind == rungraph.Level:
				m.atMost("keep", 0)
			case g.Nodes[s.Owner].Kind == rungraph.Query:
				m.atMost("D", 0)
			default:
				m.atMost("B", 0)
			}
		}
	}
	for v, edges := range into {
		if len(edges) == 0 || g.Nodes[v].Kind == rungraph.Settled {
			continue
		}
		m.add(1, m.X[v])
		for _, e := range edges {
			m.add(-1, m.Y[e])
		}
		if solitary[v] {
			m.equals("F", 0)
		} else {
			m.atMost("F", 0)
		}
	}
}

// (E) t[u] + 1 ≤ t[c] + M(1 − y[u,c,i]) inside a cycle of M nodes.
func (m *Model) addRankRows() {
	g := m.g
	if !g.Cyclic {
		return
	}
	size := map[int32]float64{}
	for _, n := range g.Nodes {
		size[n.Cycle]++
	}
	rank := make([]Column, len(g.Nodes))
	for v, n := range g.Nodes {
		if n.Cycle != 0 {
			rank[v] = m.addColumn(familyRank, size[n.Cycle]-1)
		}
	}
	for _, s := range g.Slots {
		cycle := g.Nodes[s.Owner].Cycle
		for e := s.First; e < s.End; e++ {
			if to := g.Edges[e].To; cycle != 0 && g.Nodes[to].Cycle == cycle {
				m.add(1, rank[to])
				m.add(-1, rank[s.Owner])
				m.add(size[cycle], m.Y[e])
				m.atMost("E", size[cycle]-1)
			}
		}
	}
}

// (budget) Σ held[k]·k ≤ the cap.
func (m *Model) addBudgetRow() {
	if !m.g.Budgeted() {
		return
	}
	for v, n := range m.g.Nodes {
		if n.Held > 0 {
			m.add(fraction(n.Held, m.g.MaxHeld), m.X[v])
		}
	}
	m.atMost("budget", 1)
}

// fraction scales a term of a row whose limit becomes 1. A term over the limit
// is capped, since any size of it rules its column out.
func fraction(amount, limit float64) float64 {
	if amount > 2*limit {
		return 2
	}
	return amount / limit
}
