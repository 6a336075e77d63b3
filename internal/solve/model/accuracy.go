package model

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// split holds s[q,n] for the counts n that a query can choose, in rising order.
type split struct {
	root    *rungraph.Root
	counts  []int
	columns []Column
}

// counts holds n[s]: at least the approximate runs under a slot, once per path.
// They are the same for every query, and are made when one first needs them.
type counts struct {
	m      *Model
	most   []int
	column map[rungraph.SlotID]Column
}

func newCounts(m *Model, traits []rungraph.Trait) *counts {
	// No valid plan counts past the largest capacity.
	limit, walker := 0, rungraph.NewWalker(m.g)
	for i := range m.g.Roots {
		r := &m.g.Roots[i]
		for _, v := range walker.Reach(r.Node, func(v rungraph.NodeID) bool { return traits[v]&rungraph.Inexact != 0 }) {
			if m.g.Nodes[v].Approximate {
				limit = max(limit, m.g.Capacity(r, v))
			}
		}
	}
	most := m.g.MostApproximations(traits)
	for v := range most {
		most[v] = min(most[v], limit)
	}
	return &counts{m: m, most: most, column: map[rungraph.SlotID]Column{}}
}

// addAccuracyRows adds the rows that keep one query within its target.
func (c *counts) addAccuracyRows(d *dependence) {
	m, g := c.m, c.m.g
	most := c.most[d.root.Node]
	var usable []rungraph.NodeID
	var choices []int
	for _, v := range d.nodes {
		if g.Nodes[v].Approximate && g.Capacity(d.root, v) > 0 {
			usable = append(usable, v)
			choices = append(choices, min(g.Capacity(d.root, v), most))
		}
	}
	if len(usable) == 0 {
		return // the rows that forbid runs are enough
	}
	c.count(d.nodes)
	c.addBlockingRows(d)

	slices.Sort(choices)
	s := split{root: d.root, counts: slices.Compact(choices), columns: []Column{One}}
	if len(s.counts) > 1 {
		// Σ_n s[q,n] = 1
		s.columns = nil
		for range s.counts {
			s.columns = append(s.columns, m.addBinary(familySplit))
		}
		m.add(1, s.columns...)
		m.equals("accuracy", 1)
		m.splits = append(m.splits, s)
	}
	atMostApproximations := func() {
		for i, n := range s.counts {
			m.add(-float64(n), s.columns[i])
		}
		m.atMost("accuracy", 0)
	}
	// N_q ≤ Σ_n n·s[q,n]. Counting each run once is weaker, but has no big M.
	c.addTotal(d.root.Node)
	atMostApproximations()
	for _, v := range usable {
		m.add(1, d.node[v])
	}
	atMostApproximations()
	// d[q,c] ≤ Σ_{n ≤ capacity(q,c)} s[q,n]
	for _, v := range usable {
		if fits, _ := slices.BinarySearch(s.counts, g.Capacity(d.root, v)+1); fits < len(s.counts) {
			m.add(1, d.node[v])
			m.add(-1, s.columns[:fits]...)
			m.atMost("accuracy", 0)
		}
	}
}

// (count) n[s] ≥ N[u] − M(1 − y[u,s]), where N[u] is 1 if u is selected and
// approximate, plus the n of its slots.
func (c *counts) count(nodes []rungraph.NodeID) {
	m, g := c.m, c.m.g
	var added []rungraph.SlotID
	for _, v := range nodes {
		for s := g.Nodes[v].First; s < g.Nodes[v].End; s++ {
			most := 0
			for _, e := range g.Edges[g.Slots[s].First:g.Slots[s].End] {
				most = max(most, c.most[e.To])
			}
			if _, ok := c.column[s]; !ok && most > 0 {
				c.column[s] = m.addColumn(familyCount, float64(most))
				added = append(added, s)
			}
		}
	}
	for _, s := range added {
		for e := g.Slots[s].First; e < g.Slots[s].End; e++ {
			to := g.Edges[e].To
			if bigM := float64(c.most[to]); bigM > 0 {
				c.addTotal(to)
				m.add(-1, c.column[s])
				m.add(bigM, m.Y[e])
				m.atMost("count", bigM)
			}
		}
	}
}

// addTotal adds N[v] to the row being written.
func (c *counts) addTotal(v rungraph.NodeID) {
	n := &c.m.g.Nodes[v]
	if n.Approximate {
		c.m.add(1, c.m.X[v])
	}
	for s := n.First; s < n.End; s++ {
		if column, ok := c.column[s]; ok {
			c.m.add(1, column)
		}
	}
}

// n[s] ≤ M(1 − d[q,c]) where slot s of c stops q's error.
func (c *counts) addBlockingRows(d *dependence) {
	m, g := c.m, c.m.g
	for _, v := range d.nodes {
		for s := g.Nodes[v].First; s < g.Nodes[v].End; s++ {
			if column, ok := c.column[s]; ok && !g.Slots[s].Passes(d.root.Accuracy.Metric) {
				m.add(1, column)
				m.add(m.Upper[column], d.node[v])
				m.atMost("accuracy", m.Upper[column])
			}
		}
	}
}
