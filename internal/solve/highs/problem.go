package highs

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Problem is: minimize Cost·x, subject to Lower ≤ x ≤ Upper and
// RowLower ≤ Ax ≤ RowUpper. Bounds may be infinite. The tolerances of HiGHS are
// absolute, so the caller should scale the objective to about 1e6.
type Problem struct {
	Cost, Lower, Upper []float64
	// Integer marks the integer columns. With none, the problem is an LP.
	Integer            []bool
	RowLower, RowUpper []float64
	// Row r of A has the entries RowStart[r] to RowStart[r+1] of Index and
	// Value, and names no column twice.
	RowStart, Index []int32
	Value           []float64
}

// AddColumn appends a continuous column and returns its index.
func (p *Problem) AddColumn(cost, lower, upper float64) int32 {
	p.Cost, p.Lower, p.Upper = append(p.Cost, cost), append(p.Lower, lower), append(p.Upper, upper)
	if p.Integer != nil {
		p.Integer = append(p.Integer, false)
	}
	return int32(len(p.Cost) - 1)
}

// AddTerm adds an entry to the row that the next [Problem.EndRow] closes.
func (p *Problem) AddTerm(column int32, value float64) {
	p.Index, p.Value = append(p.Index, column), append(p.Value, value)
}

// EndRow makes a row of the terms added since the last one.
func (p *Problem) EndRow(lower, upper float64) {
	if len(p.RowStart) == 0 {
		p.RowStart = append(p.RowStart, 0)
	}
	p.RowStart = append(p.RowStart, int32(len(p.Index)))
	p.RowLower, p.RowUpper = append(p.RowLower, lower), append(p.RowUpper, upper)
}

// check refuses what would make the C side read out of bounds or misread a number.
func (p *Problem) check() error {
	n := len(p.Cost)
	if len(p.Lower) != n || len(p.Upper) != n || p.Integer != nil && len(p.Integer) != n {
		return errors.New("highs: the column arrays differ in length")
	}
	const infiniteCost = 1e20
	for j, cost := range p.Cost {
		if !(math.Abs(cost) < infiniteCost) || math.IsNaN(p.Lower[j]) || math.IsNaN(p.Upper[j]) {
			return fmt.Errorf("highs: column %d has cost %v and bounds %v to %v", j, cost, p.Lower[j], p.Upper[j])
		}
	}
	return p.checkRows(n)
}

func (p *Problem) checkRows(columns int) error {
	rows, starts := len(p.RowLower), p.RowStart
	if len(starts) == 0 {
		starts = []int32{0}
	}
	switch {
	case len(p.RowUpper) != rows || len(starts) != rows+1 || len(p.Value) != len(p.Index):
		return errors.New("highs: the row arrays differ in length")
	case starts[0] != 0 || int(starts[rows]) != len(p.Index) || !slices.IsSorted(starts):
		return errors.New("highs: the row starts do not partition the entries")
	case slices.ContainsFunc(p.Index, func(j int32) bool { return j < 0 || int(j) >= columns }):
		return errors.New("highs: a row names a column that does not exist")
	case slices.ContainsFunc(p.Value, math.IsNaN) || slices.ContainsFunc(p.RowLower, math.IsNaN) || slices.ContainsFunc(p.RowUpper, math.IsNaN):
		return errors.New("highs: a row holds a NaN")
	}
	return nil
}

// boundedBelow reports whether the column bounds alone bound the objective.
func (p *Problem) boundedBelow() bool {
	for j, cost := range p.Cost {
		if cost > 0 && math.IsInf(p.Lower[j], -1) || cost < 0 && math.IsInf(p.Upper[j], 1) {
			return false
		}
	}
	return true
}

// Options tunes one solve. The callbacks run one at a time, on another
// goroutine, and never after the solve has returned.
type Options struct {
	// Start is a feasible value for each column of a MIP.
	Start      []float64
	NoPresolve bool
	// OnIncumbent receives each better solution of a MIP, and may keep it.
	OnIncumbent func(values []float64)
	// OnBound receives each better bound of a MIP.
	OnBound func(bound float64)
}

// Status says how a solve ended.
type Status uint8

// The statuses.
const (
	// Stopped means that the context ended first.
	Stopped Status = iota
	Optimal
	Infeasible
)

// String returns "stopped", "optimal" or "infeasible".
func (s Status) String() string { return [...]string{"stopped", "optimal", "infeasible"}[s] }

// Solution is what a solve found.
type Solution struct {
	Status Status
	// Values is nil if no feasible point is known.
	Values []float64
	// ReducedCosts, per column, and Duals, per row, are set for an optimal LP:
	// ReducedCosts = Cost − Aᵀ·Duals.
	ReducedCosts, Duals []float64
	// Objective is +Inf without Values.
	Objective float64
	// Bound is −Inf if none is known, and +Inf if the problem is infeasible.
	Bound float64
}
