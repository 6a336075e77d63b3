package extract

import (
	"math"

	"github.com/planselect/planselect/internal/highs"
)

// model is the integer program of a graph, with the rows of the zones added so
// far. Column n says that node n is chosen, and a column per class follows.
type model struct {
	g *graph
	highs.Problem
	// scale turns costs into the objective. It is a power of two, so it is exact.
	scale float64
	// zones has the zone of each row after the class rows.
	zones  []zone
	inside *set
}

// newModel scales limit, a cost that no plan of interest exceeds, to about 1e6.
func newModel(g *graph, limit float64) *model {
	_, exponent := math.Frexp(limit)
	m := &model{g: g, scale: math.Ldexp(1, min(20-exponent, 1023)), inside: newSet(g.classes())}
	for i := range g.nodes {
		if cost := g.nodes[i].cost; cost <= limit {
			m.AddColumn(cost*m.scale, 0, 1)
		} else {
			m.AddColumn(0, 0, 0)
		}
	}
	// Σ x[n] over the nodes of c = x[c], which is 1 for a root.
	for c, members := range g.members {
		column := m.AddColumn(0, 0, 1)
		if g.root[c] {
			m.Lower[column] = 1
		}
		for _, n := range members {
			m.AddTerm(n, 1)
		}
		m.AddTerm(column, -1)
		m.EndRow(0, 0)
	}
	return m
}

func (m *model) classColumn(c int32) int32 { return int32(len(m.g.nodes)) + c }

// addZone adds Σ x[n] over the entries ≥ x[head]. A class's entries are written
// as they are or as the class less its other nodes, whichever is shorter.
func (m *model) addZone(z zone) {
	m.inside.clear()
	m.inside.addAll(z)
	for _, c := range z {
		members, entries := m.g.members[c], 0
		isEntry := func(n int32) bool { return !m.inside.hasAny(m.g.nodes[n].children) }
		for _, n := range members {
			if isEntry(n) {
				entries++
			}
		}
		direct, whole := 2*entries <= len(members), 0.0
		if !direct {
			whole++
		}
		if c == z.head() {
			whole--
		}
		if whole != 0 {
			m.AddTerm(m.classColumn(c), whole)
		}
		for _, n := range members {
			if entry := isEntry(n); entry && direct {
				m.AddTerm(n, 1)
			} else if !entry && !direct {
				m.AddTerm(n, -1)
			}
		}
	}
	m.EndRow(0, math.Inf(1))
	m.zones = append(m.zones, z)
}

// edgeZones returns the zone {c, k} for each class k that c reads. Its row says
// that the nodes of c that read k are, together, at most x[k].
func (g *graph) edgeZones(c int32, seen *set) []zone {
	var zones []zone
	seen.clear()
	for _, n := range g.members[c] {
		for _, k := range g.nodes[n].children {
			if seen.add(k) {
				zones = append(zones, zone{c, k})
			}
		}
	}
	return zones
}

// rowsFrom returns the rows from first on.
func (m *model) rowsFrom(first int) *highs.Problem {
	offset := m.RowStart[first]
	rows := &highs.Problem{RowLower: m.RowLower[first:], RowUpper: m.RowUpper[first:], Index: m.Index[offset:], Value: m.Value[offset:]}
	for _, start := range m.RowStart[first:] {
		rows.RowStart = append(rows.RowStart, start-offset)
	}
	return rows
}

// dualOf computes the Lagrangian bound of some row prices. It holds for any
// prices, so it does not rest on the solver's tolerances.
func (m *model) dualOf(prices []float64) dual {
	reduced := append([]float64(nil), m.Cost...)
	for row, price := range prices {
		if price > 0 || price < 0 && row < m.g.classes() {
			for i := m.RowStart[row]; i < m.RowStart[row+1]; i++ {
				reduced[m.Index[i]] -= price * m.Value[i]
			}
		}
	}
	var d dual
	for j, r := range reduced {
		d.bound += min(r*m.Lower[j], r*m.Upper[j]) / m.scale
		reduced[j] = max(r, 0) * (m.Upper[j] - m.Lower[j]) / m.scale
	}
	d.reduced = reduced[:len(m.g.nodes)]
	for n := range d.reduced {
		if d.reduced[n] += reduced[m.classColumn(m.g.nodes[n].class)]; m.Upper[n] == 0 {
			d.reduced[n] = maxCost
		}
	}
	return d
}
