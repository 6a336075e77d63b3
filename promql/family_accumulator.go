package promql

import "github.com/planselect/planselect/internal/prom/opcost"

// accumulator returns a family whose states merge in the given time.
func accumulator(merge float64) traits {
	return traits{merges: true, cost: func(_ Size, n float64) stateCost {
		return stateCost{
			build: n * opcost.UpdateAccumulator, merge: merge,
			close: opcost.CloseExact, finalize: opcost.FinalizeExact, bytes: opcost.AccumulatorBytes,
		}
	}}
}
