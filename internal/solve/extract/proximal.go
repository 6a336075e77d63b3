package extract

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// proximal solves a relaxation by the proximal point method (Rockafellar, SIAM
// J. Control 14, 1976). Each iteration moves the centre x̄ to
//
//	argmin  cost·x + |x − x̄|² / 2τ   over the rows and 0 ≤ x ≤ 1,
//
// which it finds roughly, by coordinate ascent on the prices y of the rows
// (Hildreth, Naval Res. Logistics Quarterly 4, 1957). For given prices,
//
//	x = clamp(z, 0, 1)   where   z = x̄ − τ·(cost − Aᵀy).
//
// An iteration takes time linear in the rows that bind, and a change of rows or
// bounds costs nothing. That suits a program that changes every round, and of
// which only the last solution need be exact.
type proximal struct {
	*relaxation
	// z is −Inf for a banned node and +Inf for a required class, which fixes x.
	z, centre []float64
	random    *rand.Rand
	// work counts the entries of the rows visited.
	work int

	// The working set: the rows that bind, over the columns that are near to being used.
	working []workingRow
	near    []int32
	space   []int32
}

type workingRow struct {
	row
	index int
}

const (
	// refreshEvery is the number of iterations for which a working set serves.
	refreshEvery = 10
	// nearness is how far below 0 the z of a column in the working set may be.
	nearness = 0.15
)

// iterate brings the solution and the prices nearer to the optimum, and returns
// a count of its work.
func (r *relaxation) iterate(ctx context.Context, iterations int) (work int) {
	p := &proximal{relaxation: r, z: make([]float64, len(r.x)), centre: slices.Clone(r.x), random: rand.New(rand.NewPCG(1, uint64(len(r.rows))))}
	start := slices.Clone(r.x)
	prices := make([]float64, len(r.rows))
	for i := range prices {
		prices[i] = r.rows[i].price
	}
	for i := 0; i < iterations && ctx.Err() == nil; i += refreshEvery {
		p.sweepAll()
		p.chooseWorkingSet()
		for range refreshEvery {
			p.sweepWorkingSet()
			p.recentre()
		}
		for _, w := range p.working {
			r.rows[w.index].price = w.price
		}
	}
	copy(r.x, p.centre)
	r.balanceStepSize(start, prices)
	return p.work
}

// sweepAll computes z and x afresh from the prices, and visits every row.
func (p *proximal) sweepAll() {
	p.reducedCosts(p.z, p.rows)
	for j, reduced := range p.z {
		p.z[j] = p.centre[j] - p.stepSize*reduced
	}
	for n, banned := range p.banned {
		if banned {
			p.z[n] = math.Inf(-1)
		}
	}
	for c, required := range p.required {
		if required {
			p.z[p.classColumn(int32(c))] = math.Inf(1)
		}
	}
	for j, z := range p.z {
		p.x[j] = clamp(z)
	}
	for i := range p.rows {
		p.project(&p.rows[i], p.isClassRow(i))
	}
}

// chooseWorkingSet puts the rows in random order, in which the ascent converges fastest.
func (p *proximal) chooseWorkingSet() {
	p.near = p.near[:0]
	for j, z := range p.z {
		if z > -nearness || p.centre[j] > 0 {
			p.near = append(p.near, int32(j))
		}
	}
	p.working, p.space = p.working[:0], p.space[:0]
	for i := range p.rows {
		r := &p.rows[i]
		if r.price == 0 && !p.isClassRow(i) {
			continue
		}
		positive, negative := r.sides()
		first := len(p.space)
		p.keepNear(positive)
		middle := len(p.space)
		p.keepNear(negative)
		if len(p.space) > first {
			p.working = append(p.working, workingRow{row{columns: p.space[first:], positive: int32(middle - first), price: r.price, repeats: r.repeats}, i})
		}
	}
	p.random.Shuffle(len(p.working), func(i, j int) { p.working[i], p.working[j] = p.working[j], p.working[i] })
}

func (p *proximal) keepNear(columns []int32) {
	for _, j := range columns {
		if p.z[j] > -nearness {
			p.space = append(p.space, j)
		}
	}
}

// sweepWorkingSet goes through the rows forwards and then backwards.
func (p *proximal) sweepWorkingSet() {
	for i := range p.working {
		p.project(&p.working[i].row, p.isClassRow(p.working[i].index))
	}
	for i := len(p.working) - 1; i >= 0; i-- {
		p.project(&p.working[i].row, p.isClassRow(p.working[i].index))
	}
}

// project changes the price of one row by as much as would make the row hold
// with equality, if every column that can move did so all the way.
func (p *proximal) project(row *row, equation bool) {
	positive, negative := row.sides()
	p.work += len(row.columns)
	violation := sumAt(p.x, negative) - sumAt(p.x, positive)
	if violation == 0 || violation < 0 && !equation && row.price == 0 {
		return
	}
	moving := p.moving(positive, violation) + p.moving(negative, -violation)
	if row.repeats {
		moving *= maxCoefficient
	}
	shift := violation / float64(max(moving, 1))
	price := row.price + shift/p.stepSize
	if !equation && price < 0 {
		price, shift = 0, -row.price*p.stepSize
	}
	row.price = price
	p.shift(positive, shift)
	p.shift(negative, -shift)
}

// moving counts the columns whose x would change if their z changed by shift.
func (p *proximal) moving(columns []int32, shift float64) (count int) {
	middle, radius := (1-shift)/2, (1+math.Abs(shift))/2
	for _, j := range columns {
		if math.Abs(p.z[j]-middle) < radius {
			count++
		}
	}
	return count
}

func (p *proximal) shift(columns []int32, by float64) {
	x, z := p.x, p.z
	for _, j := range columns {
		moved := z[j] + by
		z[j], x[j] = moved, clamp(moved)
	}
}

func (p *proximal) recentre() {
	p.work += len(p.near)
	for _, j := range p.near {
		moved := p.x[j] - p.centre[j]
		p.centre[j] += moved
		p.z[j] += moved
		p.x[j] = clamp(p.z[j])
	}
}

// balanceStepSize moves τ towards |Δx| / |Δy|, at which the solution and the
// prices have equally far to go, as PDLP does (Applegate and others, NeurIPS 2021).
func (r *relaxation) balanceStepSize(xBefore, pricesBefore []float64) {
	var primal, dual float64
	for j, x := range r.x {
		primal += (x - xBefore[j]) * (x - xBefore[j])
	}
	for i := range r.rows {
		moved := (r.rows[i].price - pricesBefore[i]) * r.stepSize
		dual += moved * moved
	}
	if primal+dual < 1e-24 {
		return
	}
	ratio := math.Sqrt(primal / dual)
	// It goes a quarter of the way, on a logarithmic scale.
	r.stepSize *= math.Pow(min(max(ratio, 1e-3), 1e3), 0.25)
	r.stepSize = min(max(r.stepSize, 1/maxCost), 1/minPrice)
}

// clamp brings z into the range from 0 to 1. Floats that are not negative are in
// the order of their bits, and the others have negative bits. Comparing those
// takes no branch, which the processor would get wrong half the time.
func clamp(z float64) float64 {
	const one = 0x3ff << 52
	return math.Float64frombits(uint64(min(max(int64(math.Float64bits(z)), 0), one)))
}
