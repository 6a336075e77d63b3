package promql

import (
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

var ddSketch = traits{merges: true, metric: memo.RelativeError, size: sizeDDSketch, cost: costDDSketch}

// sizeDDSketch needs no δ, since the sketch never fails.
func sizeDDSketch(epsilon, _ float64) (Size, bool) {
	const minAlpha = 1e-6
	return Size{Alpha: epsilon}, epsilon >= minAlpha
}

func costDDSketch(size Size, n float64) stateCost {
	buckets := min(n, opcost.DDSketchBuckets(size.Alpha))
	return stateCost{
		build: n * opcost.UpdateDDSketch, mergeByte: opcost.MergeDDSketchByte,
		close: opcost.CloseSketch, finalize: opcost.FinalizeSketch + buckets*opcost.FinalizeBucket,
		bytes: opcost.DDSketchBaseBytes + opcost.ValueBytes*buckets,
	}
}
