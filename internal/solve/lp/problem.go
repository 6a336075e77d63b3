// Package lp holds a linear or mixed-integer program in sparse form. It solves
// nothing, and has never heard of a plan.
package lp

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Problem is: minimize Cost·x, subject to Lower ≤ x ≤ Upper and
// RowLower ≤ Ax ≤ RowUpper. Bounds may be infinite. The zero value is empty and
// ready for use.
type Problem struct {
	Cost, Lower, Upper []float64
	// Integer marks the integer columns. If it is nil, there are none.
	Integer []bool

	RowLower, RowUpper []float64
	// Row r has the entries RowStart[r] to RowStart[r+1] of Index and Value, and
	// names no column twice.
	RowStart, Index []int32
	Value           []float64
}

// AddColumn appends a continuous column and returns its index.
func (p *Problem) AddColumn(cost, lower, upper float64) int32 {
	p.Cost = append(p.Cost, cost)
	p.Lower = append(p.Lower, lower)
	p.Upper = append(p.Upper, upper)
	if p.Integer != nil {
		p.Integer = append(p.Integer, false)
	}
	return int32(len(p.Cost) - 1)
}

// AddBinary appends a column that is 0 or 1, and returns its index.
func (p *Problem) AddBinary(cost float64) int32 {
	if p.Integer == nil {
		p.Integer = make([]bool, len(p.Cost))
	}
	column := p.AddColumn(cost, 0, 1)
	p.Integer[column] = true
	return column
}

// Relaxed returns p with no integer column. The two share their arrays.
func (p *Problem) Relaxed() *Problem {
	relaxed := *p
	relaxed.Integer = nil
	return &relaxed
}

// AddTerm adds an entry to the row that the next [Problem.EndRow] closes.
func (p *Problem) AddTerm(column int32, value float64) {
	p.Index = append(p.Index, column)
	p.Value = append(p.Value, value)
}

// EndRow makes a row of the terms added since the last one.
func (p *Problem) EndRow(lower, upper float64) {
	if len(p.RowStart) == 0 {
		p.RowStart = append(p.RowStart, 0)
	}
	p.RowStart = append(p.RowStart, int32(len(p.Index)))
	p.RowLower = append(p.RowLower, lower)
	p.RowUpper = append(p.RowUpper, upper)
}

// NumRows counts the rows that have been ended.
func (p *Problem) NumRows() int { return len(p.RowLower) }

// Row returns the entries of a row, which the caller must not change.
func (p *Problem) Row(row int) (columns []int32, values []float64) {
	first, end := p.RowStart[row], p.RowStart[row+1]
	return p.Index[first:end], p.Value[first:end]
}

// infiniteCost is the size from which solvers read a cost as infinite.
const infiniteCost = 1e20

// Check refuses what would make a solver read out of bounds or misread a number.
func (p *Problem) Check() error {
	n := len(p.Cost)
	if len(p.Lower) != n || len(p.Upper) != n || p.Integer != nil && len(p.Integer) != n {
		return errors.New("the column arrays differ in length")
	}
	for j, cost := range p.Cost {
		if !(math.Abs(cost) < infiniteCost) || math.IsNaN(p.Lower[j]) || math.IsNaN(p.Upper[j]) {
			return fmt.Errorf("column %d has cost %v and bounds %v to %v", j, cost, p.Lower[j], p.Upper[j])
		}
	}
	return p.CheckRows(n)
}

// CheckRows is [Problem.Check] for the rows alone, over the given number of columns.
func (p *Problem) CheckRows(columns int) error {
	rows, starts := p.NumRows(), p.RowStart
	if len(starts) == 0 {
		starts = []int32{0}
	}
	switch {
	case len(p.RowUpper) != rows || len(starts) != rows+1 || len(p.Value) != len(p.Index):
		return errors.New("the row arrays differ in length")
	case starts[0] != 0 || int(starts[rows]) != len(p.Index) || !slices.IsSorted(starts):
		return errors.New("the row starts do not partition the entries")
	case slices.ContainsFunc(p.Index, func(j int32) bool { return j < 0 || int(j) >= columns }):
		return errors.New("a row names a column that does not exist")
	case slices.ContainsFunc(p.Value, math.IsNaN) || slices.ContainsFunc(p.RowLower, math.IsNaN) || slices.ContainsFunc(p.RowUpper, math.IsNaN):
		return errors.New("a row holds a NaN")
	}
	return nil
}

// BoundedBelow reports whether the column bounds alone bound the objective.
func (p *Problem) BoundedBelow() bool {
	for j, cost := range p.Cost {
		if cost > 0 && math.IsInf(p.Lower[j], -1) || cost < 0 && math.IsInf(p.Upper[j], 1) {
			return false
		}
	}
	return true
}
