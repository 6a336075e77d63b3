package promql

import "github.com/planselect/planselect/internal/prom/opcost"

var hashSet = traits{cost: func(_ Size, n float64) stateCost {
	return stateCost{build: n * opcost.UpdateHashSet, finalize: opcost.FinalizeExact, bytes: n * opcost.LabelBytes}
}}

// isDistinctCount matches count by (g) (count by (g, keys) (x)).
func isDistinctCount(n *node) bool { return n.aggregates("count") && overFiner(n, "count") }
