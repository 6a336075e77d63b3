package promql

import (
	"math"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

var countMin = traits{metric: memo.AbsoluteError, size: sizeCountMin, cost: costCountMin}

// sizeCountMin follows Cormode and Muthukrishnan: ⌈e/ε⌉ by ⌈ln(1/δ)⌉ counters.
func sizeCountMin(epsilon, delta float64) (Size, bool) {
	const maxCounters = 1 << 28
	width, depth := math.Ceil(math.E/epsilon), max(math.Ceil(-math.Log(delta)), 1)
	if width*depth > maxCounters {
		return Size{}, false
	}
	return Size{Width: int(width), Depth: int(depth)}, true
}

func costCountMin(size Size, n float64) stateCost {
	bytes := opcost.ValueBytes*float64(size.Width*size.Depth) + (opcost.LabelBytes+opcost.ValueBytes)*float64(size.Heap)
	return stateCost{
		build:    n*(opcost.CountMinItem+opcost.UpdateCountMin*float64(size.Depth)) + bytes*opcost.ScanByte,
		finalize: opcost.FinalizeSketch, bytes: bytes,
	}
}

// isHeavyHitters matches topk by (g) (k, sum or count by (g, keys) (x)), where
// no value is negative.
func isHeavyHitters(n *node) bool {
	if !n.aggregates("topk") || n.expr.K() == 0 || !overFiner(n, "sum", "count") {
		return false
	}
	in := n.inputs[0].shape
	return !in.Signed && !in.Histograms()
}
