package promql

import (
	"math"

	"github.com/planselect/planselect/internal/prom/opcost"
)

// sorted makes no chain, which would only be a second copy of the raw data.
var sorted = traits{cost: func(_ Size, n float64) stateCost {
	return stateCost{build: n * sortRow(n), finalize: opcost.FinalizeExact, bytes: n * opcost.ValueBytes}
}}

// sortRow returns the time to place one row among n.
func sortRow(n float64) float64 { return opcost.SortRow * math.Log2(max(n, 2)) }

// isQuantile reports whether n is a quantile, over time or across series, that
// can read a state.
func isQuantile(n *node) bool {
	return seriesFamily(n) == Sort ||
		n.aggregates("quantile") && n.expr.HasRank() && !n.inputs[0].shape.Histograms()
}
