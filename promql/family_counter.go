package promql

import "github.com/planselect/planselect/internal/prom/opcost"

// counter merges in time only. Across series, one's reset would look like a
// reset of the total.
var counter = traits{merges: true, cost: func(_ Size, n float64) stateCost {
	return stateCost{
		build: n * opcost.UpdateCounter, merge: opcost.MergeCounter,
		close: opcost.CloseExact, finalize: opcost.FinalizeExact, bytes: opcost.AccumulatorBytes,
	}
}}
