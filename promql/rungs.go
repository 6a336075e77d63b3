package promql

import (
	"math/bits"
	"slices"
	"time"
)

// ladder holds the wide widths. It is fixed, so that the readers of different
// ranges share chains, and each rung divides the next.
var ladder = []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 12 * time.Hour, 72 * time.Hour}

// rungs is a subset of the ladder, with bit i for rung i.
type rungs uint8

// fittingRungs returns the rungs of which a state's range has several, and that
// each hold several samples.
func fittingRungs(s *state) rungs {
	const minWindows, minSamples = 3, 4
	var fitting rungs
	for i, w := range ladder {
		if w*minWindows <= rangeOf(s.input) && w > minSamples*s.input.shape.Interval {
			fitting |= 1 << i
		}
	}
	return fitting
}

// widths returns the rungs, widest first.
func (r rungs) widths() []time.Duration {
	var widths []time.Duration
	for i, w := range slices.Backward(ladder) {
		if r&(1<<i) != 0 {
			widths = append(widths, w)
		}
	}
	return widths
}

func (r rungs) withoutWidest() rungs { return r &^ (1 << (bits.Len8(uint8(r)) - 1)) }

// subsets yields each subset that is not empty.
func (r rungs) subsets(yield func(rungs) bool) {
	for subset := r; subset != 0; subset = (subset - 1) & r {
		if !yield(subset) {
			return
		}
	}
}
