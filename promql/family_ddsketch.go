package promql

import (
	"math"

	"github.com/planselect/planselect/internal/opcost"
	"github.com/planselect/planselect/memo"
)

var ddSketch = traits{merges: true, metric: memo.RelativeError, size: sizeDDSketch, cost: costDDSketch}

// sizeDDSketch needs no δ, since the sketch never fails.
func sizeDDSketch(epsilon, _ float64) (Size, bool) {
	const minAlpha = 1e-6
	return Size{Alpha: epsilon}, epsilon >= minAlpha
}

func costDDSketch(size Size, n float64) stateCost {
	return stateCost{
		build: n * opcost.UpdateDDSketch, merge: opcost.MergeDDSketch,
		close: opcost.CloseSketch, finalize: opcost.FinalizeSketch,
		// A series is taken to span four orders of magnitude.
		bytes: opcost.DDSketchBaseBytes + opcost.ValueBytes*min(n, math.Log(1e4)/(2*size.Alpha)),
	}
}
