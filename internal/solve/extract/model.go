package extract

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/lp"
)

// solverError is how far a bound of HiGHS is trusted, in the scaled objective.
const solverError = 1e-5

// model is the integer program of a graph, with the rows of the zones added so
// far. Column n says that node n is chosen, and a column per class follows.
type model struct {
	lp.Problem
	g      *graph
	scale  lp.Scale
	inside *set
}

// newModel caps each cost at twice the cost to beat, which changes no plan of
// interest and keeps the objective's range narrow.
func newModel(g *graph, toBeat float64) *model {
	m := &model{g: g, scale: lp.ScaleFor(toBeat), inside: newSet(g.classes())}
	for i := range g.nodes {
		m.AddColumn(m.scale.Objective(min(g.nodes[i].cost, 2*toBeat)), 0, 1)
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

// addZones adds a row per zone, and returns the new rows alone.
func (m *model) addZones(zones []zone) *lp.Problem {
	first, offset := len(m.RowLower), int32(len(m.Index))
	for _, z := range zones {
		m.addZone(z)
	}
	added := &lp.Problem{RowLower: m.RowLower[first:], RowUpper: m.RowUpper[first:], Index: m.Index[offset:], Value: m.Value[offset:]}
	for _, start := range m.RowStart[first:] {
		added.RowStart = append(added.RowStart, start-offset)
	}
	return added
}

// addZone adds Σ x[n] over the entries − x[head] ≥ 0. The entries of a class are
// written as they are or as the class less its other nodes, whichever is shorter.
func (m *model) addZone(z zone) {
	m.inside.clear()
	m.inside.addAll(z)
	var entries, others []int32
	for _, c := range z {
		entries, others = entries[:0], others[:0]
		for _, n := range m.g.members[c] {
			if m.inside.hasAny(m.g.nodes[n].children) {
				others = append(others, n)
			} else {
				entries = append(entries, n)
			}
		}
		nodes, perNode, perClass := entries, 1.0, 0.0
		if len(others) < len(entries) {
			nodes, perNode, perClass = others, -1, 1
		}
		if c == z.head() {
			perClass--
		}
		for _, n := range nodes {
			m.AddTerm(n, perNode)
		}
		if perClass != 0 {
			m.AddTerm(m.classColumn(c), perClass)
		}
	}
	m.EndRow(0, math.Inf(1))
}

func (m *model) valuesOf(p plan) []float64 {
	values := make([]float64, len(m.Cost))
	for _, n := range p.nodes {
		values[n], values[m.classColumn(m.g.nodes[n].class)] = 1, 1
	}
	return values
}

// dualOf computes the Lagrangian bound of some row prices. It holds for any
// prices, so it does not rest on the solver's tolerances.
func (m *model) dualOf(prices []float64) dual {
	reduced := slices.Clone(m.Cost)
	for row, price := range prices {
		if row >= m.g.classes() {
			price = max(price, 0) // the row is an inequality
		}
		for term := m.RowStart[row]; term < m.RowStart[row+1]; term++ {
			reduced[m.Index[term]] -= price * m.Value[term]
		}
	}
	// Each column sits at its cheaper bound, and keeps what it costs to rise from there.
	var bound float64
	for j, r := range reduced {
		bound += m.scale.Cost(min(r*m.Lower[j], r*m.Upper[j]))
		reduced[j] = m.scale.Cost(max(r, 0) * (m.Upper[j] - m.Lower[j]))
	}
	for n := range m.g.nodes {
		reduced[n] += reduced[m.classColumn(m.g.nodes[n].class)]
	}
	return dual{bound, reduced[:len(m.g.nodes)]}
}
