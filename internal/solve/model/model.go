// Package model writes a run graph as the columns and rows of a MILP. It solves
// nothing. docs/formulation.md explains every family.
package model

import (
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/lp"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Column indexes the columns of a model.
type Column int32

// One is the column that is fixed at 1. It carries the cost that every plan
// pays, and appears in no row.
const One Column = 0

// Family names a kind of column or row. Column families are in lower case.
type Family string

// The column families.
const (
	familyOne   Family = "one"
	familyRun   Family = "x"
	familyEdge  Family = "y"
	familyRoot  Family = "z"
	familyRank  Family = "t"
	familyKeep  Family = "k"
	familyDep   Family = "d"
	familyCount Family = "n"
	familySplit Family = "s"
	familyFlow  Family = "f"
)

// Model is a program whose integer columns are binary, and whose rows are
// equations or have an upper bound only.
type Model struct {
	lp.Problem
	ColumnFamily, RowFamily []Family

	// X and Y give the column of each node and edge. Variables that must be
	// equal have one column.
	X, Y []Column

	g      *rungraph.Graph
	splits []split
	// entry is, by column, its last position in Index.
	entry    []int32
	constant float64
}

// Plain returns rows A to H, the per-query rows and the budget.
func Plain(g *rungraph.Graph) *Model { return build(g, false) }

// Tuned returns the plain model, tightened by a flow for each root, and with
// the shared runs as its binaries.
func Tuned(g *rungraph.Graph) *Model { return build(g, true) }

func build(g *rungraph.Graph, tuned bool) *Model {
	m := &Model{g: g, Problem: lp.Problem{Integer: []bool{}, RowStart: []int32{0}}}
	m.addColumn(familyOne, 1)
	m.Lower[One] = 1
	m.addChoices()
	into, traits := edgesInto(g), g.Traits()
	implied, solitary := make([]bool, len(g.Edges)), make([]bool, len(g.Nodes))
	if tuned {
		solitary = g.Solitary()
		implied = m.addFlows(into, solitary)
		m.makeRunsBinary(solitary, traits)
	}
	m.addProducerRows()
	m.addReaderRows(into, solitary, implied)
	m.addRankRows()
	m.addRequirements(traits)
	m.addBudgetRow()
	return m
}

// edgesInto lists the edges that enter each node.
func edgesInto(g *rungraph.Graph) [][]rungraph.EdgeID {
	degree := make([]int32, len(g.Nodes))
	for _, e := range g.Edges {
		degree[e.To]++
	}
	into, all := make([][]rungraph.EdgeID, len(g.Nodes)), make([]rungraph.EdgeID, len(g.Edges))
	for v, n := range degree {
		into[v], all = all[:0:n], all[n:]
	}
	for e := range g.Edges {
		into[g.Edges[e].To] = append(into[g.Edges[e].To], rungraph.EdgeID(e))
	}
	return into
}

func (m *Model) addColumn(family Family, upper float64) Column {
	m.ColumnFamily = append(m.ColumnFamily, family)
	m.entry = append(m.entry, -1)
	return Column(m.AddColumn(0, 0, upper))
}

func (m *Model) addBinary(family Family) Column {
	c := m.addColumn(family, 1)
	m.Integer[c] = true
	return c
}

// add adds terms to the row being written.
func (m *Model) add(coefficient float64, columns ...Column) {
	for _, c := range columns {
		switch at := m.entry[c]; {
		case c == One:
			m.constant += coefficient
		case at >= m.RowStart[len(m.RowLower)]:
			m.Value[at] += coefficient
		default:
			m.entry[c] = int32(len(m.Index))
			m.AddTerm(int32(c), coefficient)
		}
	}
}

func (m *Model) atMost(family Family, limit float64) { m.endRow(family, math.Inf(-1), limit) }

func (m *Model) equals(family Family, value float64) { m.endRow(family, value, value) }

// endRow leaves the row out if the columns' bounds already imply it.
func (m *Model) endRow(family Family, lower, upper float64) {
	lower, upper, m.constant = lower-m.constant, upper-m.constant, 0
	start := int(m.RowStart[len(m.RowLower)])
	end, least, most := start, 0.0, 0.0
	for i := start; i < len(m.Index); i++ {
		c, a := m.Index[i], m.Value[i]
		m.entry[c] = -1
		if a != 0 {
			m.Index[end], m.Value[end] = c, a
			end++
			least, most = least+min(a, 0)*m.Upper[c], most+max(a, 0)*m.Upper[c]
		}
	}
	m.Index, m.Value = m.Index[:end], m.Value[:end]
	if lower <= least && most <= upper {
		m.Index, m.Value = m.Index[:start], m.Value[:start]
		return
	}
	if end == start { // no plan exists; file formats need a term to say so
		m.AddTerm(int32(One), 1)
		lower, upper = 0, 0
	}
	m.EndRow(lower, upper)
	m.RowFamily = append(m.RowFamily, family)
}

// Decode rounds a solution: each slot takes its edge of the largest value.
func (m *Model) Decode(values []float64) rungraph.Choice {
	c := m.g.NewChoice()
	for s, slot := range m.g.Slots {
		c[s] = slot.First
		for e := slot.First; e < slot.End; e++ {
			if values[m.Y[e]] > values[m.Y[c[s]]] {
				c[s] = e
			}
		}
	}
	return c
}

// Encode returns the values that a valid plan gives x, y, z, k and s. They
// include every binary and every column with a cost; the rest are left at 0.
func (m *Model) Encode(c rungraph.Choice) []float64 {
	values := make([]float64, len(m.Cost))
	values[One] = 1
	nodes, _ := m.g.Selected(c)
	for _, v := range nodes {
		values[m.X[v]] = 1
		for _, e := range c[m.g.Nodes[v].First:m.g.Nodes[v].End] {
			values[m.Y[e]] = 1
		}
	}
	checker := rungraph.NewChecker(m.g)
	for _, s := range m.splits {
		i, _ := slices.BinarySearch(s.counts, checker.Root(s.root, c).Approximations)
		values[s.columns[min(i, len(s.columns)-1)]] = 1
	}
	return values
}

// Exclude adds a row that rules out one choice of edges and no other plan.
func (m *Model) Exclude(c rungraph.Choice) {
	seen, taken := map[rungraph.NodeID]bool{}, 0.0
	var stack []rungraph.NodeID
	for _, r := range m.g.Roots {
		stack = append(stack, r.Node)
	}
	for len(stack) > 0 {
		n := &m.g.Nodes[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		for _, e := range c[n.First:n.End] {
			m.add(1, m.Y[e])
			taken++
			if to := m.g.Edges[e].To; !seen[to] {
				seen[to] = true
				stack = append(stack, to)
			}
		}
	}
	m.atMost("exclude", taken-1)
}
