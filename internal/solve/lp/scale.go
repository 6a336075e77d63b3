package lp

import "math"

const (
	// objectiveBits puts the reference cost just under 2^20, about a million.
	objectiveBits = 20
	// maxShrink is how far under the reference a cost may fall before the scale
	// is too coarse to prove it.
	maxShrink = 100
)

// Scale turns costs into a solver's objective and back. A solver's tolerances
// are absolute: on small costs it calls wrong solutions optimal, and on huge
// ones it fails. The factor is a power of two, so scaling changes no digit.
type Scale struct {
	reference, factor float64
}

// ScaleFor returns the scale for solutions that cost about as much as
// reference, which is usually the best cost known.
func ScaleFor(reference float64) Scale {
	_, exponent := math.Frexp(reference)
	return Scale{reference: reference, factor: math.Ldexp(1, min(objectiveBits-exponent, 1022))}
}

// Objective converts a cost to the solver's units.
func (s Scale) Objective(cost float64) float64 { return cost * s.factor }

// Cost converts a value in the solver's units to a cost.
func (s Scale) Cost(objective float64) float64 { return objective / s.factor }

// Resolves reports whether the scale is fine enough for a solver's proof of this
// cost to be believed. If not, scale for that cost and solve again.
func (s Scale) Resolves(cost float64) bool { return cost*maxShrink >= s.reference }
