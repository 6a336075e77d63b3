package extract

import (
	"context"
	"maps"
	"math"
	"slices"
)

// Some fractional solutions break no zone's cut. Three queries that each need one
// of two views, out of three, are served by half of each view, though every plan
// has two. Half the sum of the three rows, rounded, says so:
//
//	a + b ≥ 1,  b + c ≥ 1,  a + c ≥ 1   give   a + b + c ≥ ⌈3/2⌉.
//
// In general, a sum of rows that hold with equality gives such a cut if a prime k
// divides the coefficient of every fractional column, but not the sum over the
// columns at 1. Gaussian elimination modulo k finds those sums. These are the
// mod-k cuts of Caprara, Fischetti and Letchford (Math. Programming 87, 2000).

const (
	// nearWhole is how far from 0 a value or a slack may be, to count as 0.
	nearWhole = 0.02
	// maxSummands bounds the rows in a sum, and maxTerms its fractional columns, so
	// that the elimination stays sparse.
	maxSummands = 60
	maxTerms    = 60
	// minModKViolation is less than 1/2 and 2/3, by which an exact solution breaks a cut.
	minModKViolation = 0.25
	// maxCoefficient bounds the coefficients of a cut.
	maxCoefficient = 2
)

// term is an entry of a sparse vector, which is sorted by index.
type term struct{ index, value int32 }

// rowSum is a sum of rows, modulo k.
type rowSum struct {
	// multipliers is indexed by row, and fractional by column.
	multipliers, fractional []term
	// atOne is the sum of the coefficients of the columns at 1.
	atOne int32
}

// plus returns s + factor·other.
func (s rowSum) plus(factor int32, other rowSum, k int32) rowSum {
	return rowSum{
		multipliers: addTerms(s.multipliers, factor, other.multipliers, k),
		fractional:  addTerms(s.fractional, factor, other.fractional, k),
		atOne:       (s.atOne + factor*other.atOne) % k,
	}
}

// addTerms returns a + factor·b, modulo k.
func addTerms(a []term, factor int32, b []term, k int32) []term {
	sum := make([]term, 0, len(a)+len(b))
	for _, t := range b {
		t.value *= factor
		for ; len(a) > 0 && a[0].index <= t.index; a = a[1:] {
			if a[0].index == t.index {
				t.value += a[0].value
			} else {
				sum = append(sum, a[0])
			}
		}
		if t.value %= k; t.value != 0 {
			sum = append(sum, t)
		}
	}
	return append(sum, a...)
}

// modKCuts returns cuts that the solution breaks, for k = 2 or 3.
func (r *relaxation) modKCuts(ctx context.Context, k int32) []row {
	var cuts []row
	e := elimination{k: k, pivots: make([]*rowSum, len(r.x))}
	for _, tight := range r.tightRows(k) {
		if ctx.Err() != nil {
			break
		}
		sum, vanished := e.reduce(tight)
		if !vanished || sum.atOne == 0 {
			continue
		}
		if cut, ok := r.roundedCut(r.coefficientsOf(sum, k), k); ok {
			cuts = append(cuts, cut)
		}
	}
	return cuts
}

// elimination is Gaussian elimination modulo k, one row at a time.
type elimination struct {
	k int32
	// pivots holds, by column, a sum whose last fractional column that is.
	pivots []*rowSum
}

// reduce adds pivots to a sum until its fractional columns have vanished. If it
// meets a column with no pivot, the sum becomes that column's.
func (e *elimination) reduce(sum rowSum) (_ rowSum, vanished bool) {
	for len(sum.multipliers) <= maxSummands && len(sum.fractional) <= maxTerms {
		if len(sum.fractional) == 0 {
			return sum, true
		}
		last := sum.fractional[len(sum.fractional)-1]
		pivot := e.pivots[last.index]
		if pivot == nil {
			e.pivots[last.index] = &sum
			break
		}
		// Modulo 2 and 3, every number but 0 is its own inverse.
		inverse := pivot.fractional[len(pivot.fractional)-1].value
		sum = sum.plus((e.k-last.value)*inverse%e.k, *pivot, e.k)
	}
	return sum, false
}

// tightRows returns the rows with a fractional column that hold with equality, shortest first.
func (r *relaxation) tightRows(k int32) []rowSum {
	var sums []rowSum
	for i := range r.rows {
		positive, negative := r.rows[i].sides()
		if math.Abs(sumAt(r.x, positive)-sumAt(r.x, negative)) > nearWhole {
			continue
		}
		sum := rowSum{multipliers: []term{{int32(i), 1}}}
		for at, column := range r.rows[i].columns {
			coefficient := int32(1)
			if at >= len(positive) {
				coefficient = k - 1
			}
			switch x := r.x[column]; {
			case x > 1-nearWhole:
				sum.atOne = (sum.atOne + coefficient) % k
			case x > nearWhole && len(sum.fractional) <= maxTerms:
				sum.fractional = addTerms(sum.fractional, coefficient, []term{{column, 1}}, k)
			}
		}
		if len(sum.fractional) > 0 && len(sum.fractional) <= maxTerms {
			sums = append(sums, sum)
		}
	}
	slices.SortStableFunc(sums, func(a, b rowSum) int { return len(a.fractional) - len(b.fractional) })
	return sums
}

// coefficientsOf returns, by column, the multiple of a sum that leaves k − 1 over
// the columns at 1, which gives the cut that is broken most.
func (r *relaxation) coefficientsOf(sum rowSum, k int32) map[int32]int32 {
	coefficients := map[int32]int32{}
	for _, m := range addTerms(nil, (k-1)*sum.atOne%k, sum.multipliers, k) {
		if r.isClassRow(int(m.index)) && m.value == 2 {
			m.value -= k // an equation may be subtracted, which keeps the cut sparse
		}
		positive, negative := r.rows[m.index].sides()
		for _, column := range positive {
			coefficients[column] += m.value
		}
		for _, column := range negative {
			coefficients[column] -= m.value
		}
	}
	return coefficients
}

// roundedCut divides Σ c·x ≥ 0 by k. It rounds a coefficient up, which x ≥ 0 allows.
// If the column is at 1 it rounds down, which x ≤ 1 allows if the remainder joins
// the constant. All else being whole, the constant can then be rounded down:
//
//	Σ ⌈c/k⌉·x over the others + Σ ⌊c/k⌋·x over the columns at 1 + ⌊Σ remainders / k⌋ ≥ 0
//
// It reports false if the cut is not worth having.
func (r *relaxation) roundedCut(coefficients map[int32]int32, k int32) (_ row, ok bool) {
	var positive, negative []int32
	write := func(column, coefficient int32) {
		positive = append(positive, slices.Repeat([]int32{column}, int(max(coefficient, 0)))...)
		negative = append(negative, slices.Repeat([]int32{column}, int(max(-coefficient, 0)))...)
	}
	var constant int32
	for _, column := range slices.Sorted(maps.Keys(coefficients)) {
		c, class := coefficients[column], int(column)-len(r.g.nodes)
		var rounded int32
		switch {
		case class < 0 && r.banned[column]:
		case class >= 0 && r.required[class]:
			constant += c
		case r.x[column] > 1-nearWhole:
			rounded = floorDiv(c, k)
			constant += c - k*rounded
		default:
			rounded = -floorDiv(-c, k)
		}
		if max(rounded, -rounded) > maxCoefficient {
			return row{}, false
		}
		write(column, rounded)
	}
	// A root's column is always 1.
	write(r.classColumn(int32(slices.Index(r.g.root, true))), floorDiv(constant, k))
	cut := newRow(positive, negative)
	cut.repeats = true
	return cut, sumAt(r.x, negative)-sumAt(r.x, positive) >= minModKViolation
}

func floorDiv(a, b int32) int32 { return int32(math.Floor(float64(a) / float64(b))) }
