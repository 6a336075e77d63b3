package gap

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABoundClosesACostWithinTheTolerance(t *testing.T) {
	inf := math.Inf(1)
	assert.True(t, Closed(0, 0))
	assert.True(t, Closed(1e-9, 1e-9*(1-1e-11)))
	assert.False(t, Closed(1e12, 1e12*(1-1e-9)))
	assert.True(t, Closed(inf, inf))
	assert.False(t, Within(inf, 5, 1))
	assert.True(t, Within(100, 99, 0.01))
	assert.False(t, Within(100, 98.9, 0.01))
}

func TestBoundsRoundUpToTheGrain(t *testing.T) {
	grain := GrainOf(slices.Values([]float64{0.5, 2, 3.5, 1e6 / 3}), 8)
	assert.Equal(t, Grain(0.5), grain)
	assert.Equal(t, 7.5, grain.RoundUp(7.1, 8))
	assert.InDelta(t, 7, grain.RoundUp(7+1e-12, 8), 1e-11)
	assert.Equal(t, 7.1, GrainOf(slices.Values([]float64{1, 1.0 / 3}), 8).RoundUp(7.1, 8))
}
