package extract

import (
	"math"
	"slices"
)

// relaxation is the linear program of a graph over the cuts found so far, with
// the state of the method that solves it. Column n says how much node n is
// chosen, and a column per class follows that says how much it is used:
//
//	minimize    Σ cost[n]·x[n]                       with 0 ≤ x ≤ 1
//	class rows  Σ x[n] over the nodes of c = x[c]    which is 1 if c is required
//	edge rows   Σ x[n] over the nodes of c that read k ≤ x[k]
//	reader rows Σ x[n] over the nodes that read k ≥ x[k]   unless k is a root
//	cut rows    Σ x[n] over the entries ≥ x[head]
type relaxation struct {
	g *graph
	restriction
	// rows holds the class rows, the edge and reader rows and, from firstCut, the cuts.
	rows     []row
	firstCut int
	// x is the latest solution, which may break the rows a little.
	x []float64
	// stepSize is the τ of proximal.go.
	stepSize float64
}

// row says that its first columns, the positive ones, sum to at least as much
// as the others. For a class row the sums are equal. The columns never change.
type row struct {
	columns  []int32
	positive int32
	// idle counts the rounds for which a cut has had no price.
	idle int16
	// repeats is set if a column may stand twice, for a coefficient of 2.
	repeats bool
	price   float64
}

func (r *row) sides() (positive, negative []int32) {
	return r.columns[:r.positive], r.columns[r.positive:]
}

func newRow(positive, negative []int32) row {
	return row{columns: slices.Concat(positive, negative), positive: int32(len(positive))}
}

// minPrice keeps the step size finite.
const minPrice = 1e-100

// newRelaxation starts with a step size at which a typical price moves x by a half.
func newRelaxation(g *graph, typicalPrice float64) *relaxation {
	r := &relaxation{g: g, restriction: unrestricted(g), x: make([]float64, len(g.nodes)+g.classes()), stepSize: 0.5 / max(typicalPrice, minPrice)}
	for c := range int32(g.classes()) {
		r.rows = append(r.rows, newRow(g.members[c], []int32{r.classColumn(c)}))
	}
	for k := range int32(g.classes()) {
		for readers := range g.byClass(g.parents[k]) {
			r.rows = append(r.rows, newRow([]int32{r.classColumn(k)}, readers))
		}
	}
	for k := range int32(g.classes()) {
		if !g.root[k] {
			r.rows = append(r.rows, newRow(g.parents[k], []int32{r.classColumn(k)}))
		}
	}
	r.firstCut = len(r.rows)
	return r
}

func (r *relaxation) classColumn(c int32) int32 { return int32(len(r.g.nodes)) + c }

func (r *relaxation) isClassRow(row int) bool { return row < r.g.classes() }

// values returns the latest solution, by node.
func (r *relaxation) values() []float64 { return r.x[:len(r.g.nodes)] }

// bytes estimates the memory of a clone.
func (r *relaxation) bytes() int { return 40*len(r.rows) + 9*len(r.x) }

func (r *relaxation) clone() *relaxation {
	c := *r
	c.restriction = r.restriction.clone()
	c.rows = slices.Clone(r.rows)
	c.x = slices.Clone(r.x)
	return &c
}

// rowOf writes the entries of each class as they are, or as the class less its
// other nodes, whichever is shorter.
func (r *relaxation) rowOf(c cut) row {
	var positive, negative []int32
	headWritten := false
	for entries := range r.g.byClass(c.entries) {
		class := r.g.nodes[entries[0]].class
		members := r.g.members[class]
		if class != c.head && 2*len(entries) <= len(members) {
			positive = append(positive, entries...)
			continue
		}
		if class == c.head {
			headWritten = true
		} else {
			positive = append(positive, r.classColumn(class))
		}
		for _, n := range members {
			if _, isEntry := slices.BinarySearch(entries, n); !isEntry {
				negative = append(negative, n)
			}
		}
	}
	if !headWritten {
		negative = append(negative, r.classColumn(c.head))
	}
	return newRow(positive, negative)
}

// fingerprint tells rows apart. A clash costs no more than a cut left out.
func (r *row) fingerprint() uint64 {
	sum := uint64(r.positive)
	for _, column := range r.columns {
		sum = (sum ^ uint64(column)) * 0x9e3779b97f4a7c15
		sum ^= sum >> 32
	}
	return sum
}

func (r *relaxation) addCuts(cuts []cut) {
	rows := make([]row, len(cuts))
	for i, c := range cuts {
		rows[i] = r.rowOf(c)
	}
	r.addRows(rows)
}

// addRows adds the rows that are new.
func (r *relaxation) addRows(rows []row) {
	known := make(map[uint64]bool, len(r.rows)-r.firstCut+len(rows))
	for i := r.firstCut; i < len(r.rows); i++ {
		known[r.rows[i].fingerprint()] = true
	}
	for _, row := range rows {
		if key := row.fingerprint(); !known[key] {
			known[key] = true
			r.rows = append(r.rows, row)
		}
	}
}

// startFrom adds the landmarks of an ascent at their prices. A landmark that is
// written with a class's column needs its price on the class row too.
func (r *relaxation) startFrom(a *ascent) {
	for i, landmark := range a.landmarks {
		row := r.rowOf(landmark)
		row.price = a.prices[i]
		r.rows = append(r.rows, row)
		positive, negative := row.sides()
		for _, column := range positive {
			if class := int(column) - len(r.g.nodes); class >= 0 {
				r.rows[class].price += row.price
			}
		}
		if !slices.Contains(negative, r.classColumn(landmark.head)) {
			r.rows[landmark.head].price += row.price
		}
	}
}

// maxIdle is the number of rounds with no price after which a cut is deleted.
const maxIdle = 5

func (r *relaxation) deleteIdleCuts() {
	kept := r.rows[:r.firstCut]
	for _, row := range r.rows[r.firstCut:] {
		row.idle++
		if row.price > 0 {
			row.idle = 0
		}
		if row.idle < maxIdle {
			kept = append(kept, row)
		}
	}
	r.rows = kept
}

// reducedCosts sets to, by column, to cost − Aᵀ·price over the given rows.
func (r *relaxation) reducedCosts(to []float64, rows []row) {
	clear(to)
	for n := range r.g.nodes {
		to[n] = r.g.nodes[n].cost
	}
	for i := range rows {
		if row := &rows[i]; row.price != 0 {
			positive, negative := row.sides()
			for _, column := range positive {
				to[column] -= row.price
			}
			for _, column := range negative {
				to[column] += row.price
			}
		}
	}
}

// roundingError allows for prices that cancel in the reduced costs. It matters
// only where they are far larger than the bound.
func (r *relaxation) roundingError() (sum float64) {
	const perEntry = 0x1p-50
	for _, row := range r.rows[r.g.classes():] {
		sum += perEntry * row.price * float64(len(row.columns))
	}
	return sum
}

// dual returns the Lagrangian bound of the prices of all but the class rows.
// Each class takes its node of least reduced cost, or none if it may:
//
//	bound = Σ over the classes of min(reduced[n] + reduced[c] over c's nodes, 0 unless c is required)
//
// That holds for any prices, so no proof rests on the method having converged.
func (r *relaxation) dual() dual {
	reduced := make([]float64, len(r.x))
	r.reducedCosts(reduced, r.rows[r.g.classes():])
	d := dual{bound: -r.roundingError(), reduced: reduced[:len(r.g.nodes)]}
	for c, members := range r.g.members {
		least := 0.0
		if r.required[c] {
			least = math.Inf(1)
		}
		for _, n := range members {
			reduced[n] += reduced[r.classColumn(int32(c))]
			if r.banned[n] {
				reduced[n] = math.Inf(1)
			}
			least = min(least, reduced[n])
		}
		d.bound += least
		for _, n := range members {
			reduced[n] -= least
		}
	}
	return d
}
