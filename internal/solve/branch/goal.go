package branch

import (
	"math"

	"github.com/planselect/planselect/internal/solve/gap"
)

// Goal says which solutions are worth looking for.
type Goal struct {
	// Cost is the one to beat. It is +Inf if no solution is known.
	Cost float64
	// Ceiling is a cost that no solution exceeds.
	Ceiling float64
	// Gap is the least relative saving that counts.
	Gap   float64
	Grain gap.Grain
}

// Most returns the highest cost that is still of interest.
func (g Goal) Most() float64 {
	if math.IsInf(g.Cost, 1) {
		return g.Ceiling * (1 + gap.Tolerance)
	}
	if g.Cost == 0 {
		return -1
	}
	most := g.Cost * (1 - max(g.Gap, gap.Tolerance/2))
	if g.Grain > 0 {
		// No solution lies between two multiples of the grain.
		most = min(most, g.Grain.RoundUp(most, g.Cost)-float64(g.Grain)+2*gap.Tolerance*g.Cost)
	}
	return most
}

// Bound returns what is proved of all solutions, if those of interest cost at least a bound.
func (g Goal) Bound(bound float64) float64 {
	switch {
	case math.IsInf(g.Cost, 1) && bound > g.Most():
		return g.Cost
	case math.IsInf(g.Cost, 1):
		return bound
	}
	bound = min(bound, g.Cost*(1-max(g.Gap, gap.Tolerance/2)))
	return min(g.Grain.RoundUp(bound, g.Cost), g.Cost)
}
