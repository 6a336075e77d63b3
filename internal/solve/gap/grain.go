package gap

import (
	"iter"
	"math"
)

// Grain is a step that divides the cost of every plan, or 0 if none is known.
// With costs of 0.5, 2 and 3.5 it is 0.5, and a bound of 7.1 proves 7.5.
type Grain float64

// GrainOf returns the greatest common divisor of the costs, if they are decimal
// numbers of a few places. Costs over limit, the best plan's, do not count.
func GrainOf(costs iter.Seq[float64], limit float64) Grain {
	for scale := 1.0; scale <= 1e6 && limit*scale < 1e9; scale *= 10 {
		if divisor, whole := divisorOf(costs, limit, scale); whole {
			return Grain(float64(divisor) / scale)
		}
	}
	return 0
}

// divisorOf returns the greatest common divisor of the scaled costs, if all are whole.
func divisorOf(costs iter.Seq[float64], limit, scale float64) (divisor int64, whole bool) {
	for cost := range costs {
		if cost > limit {
			continue
		}
		scaled := cost * scale
		if math.Abs(scaled-math.Round(scaled)) > 1e-14*scaled {
			return 0, false
		}
		divisor = gcd(divisor, int64(math.Round(scaled)))
	}
	return divisor, true
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// RoundUp raises a bound to the next multiple of the grain. It allows the bound
// a rounding error of [Tolerance] times cost, the best plan's.
func (g Grain) RoundUp(bound, cost float64) float64 {
	if g == 0 {
		return bound
	}
	step := float64(g)
	return max(bound, step*math.Ceil((bound-Tolerance*cost)/step))
}
