package promql

import (
	"math"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

var kll = traits{merges: true, metric: memo.RankError, size: sizeKLL, cost: costKLL}

// sizeKLL inverts the rank error 2.296 / k^0.9723, which Apache DataSketches
// fitted at δ = 0.01. A smaller δ scales the error as a normal tail does.
func sizeKLL(epsilon, delta float64) (Size, bool) {
	const scale, power, fittedDelta, minK, maxK = 2.296, 0.9723, 0.01, 8, 65535
	k := max(math.Ceil(math.Pow(scale/epsilon, 1/power)), minK)
	if delta < fittedDelta {
		k = math.Ceil(k * math.Pow(twoSided(delta)/twoSided(fittedDelta), 1/power))
	}
	return Size{K: int(min(k, maxK))}, k <= maxK
}

func costKLL(size Size, n float64) stateCost {
	return stateCost{
		build: n * opcost.UpdateKLL, mergeByte: opcost.MergeKLLByte,
		close: opcost.CloseSketch, finalize: opcost.FinalizeSketch,
		// The levels shrink by 2/3 each, so together they hold at most 3k items.
		bytes: opcost.KLLBaseBytes + opcost.ValueBytes*min(n, 3*float64(size.K)),
	}
}
