// Package gap says when a lower bound is close enough to a cost, for every
// solver alike. Costs and bounds are never negative.
package gap

import "math"

// Tolerance is the relative gap at which a bound proves a cost. It leaves room
// under the 1e-9 that callers are promised.
const Tolerance = 1e-10

// Closed reports whether bound leaves no room for a plan cheaper than cost. An
// infinite cost, which stands for no plan, is closed by an infinite bound only.
func Closed(cost, bound float64) bool { return Within(cost, bound, 0) }

// Within reports whether (cost − bound) / cost is at most relative.
func Within(cost, bound, relative float64) bool {
	if math.IsInf(cost, 1) {
		return math.IsInf(bound, 1)
	}
	return bound >= cost*(1-max(relative, Tolerance))
}
