package promql

import (
	"math"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

var hyperLogLog = traits{metric: memo.RelativeError, size: sizeHyperLogLog, cost: costHyperLogLog}

// sizeHyperLogLog inverts the standard error 1.04 / √m.
func sizeHyperLogLog(epsilon, delta float64) (Size, bool) {
	const minBits, maxBits = 4, 18
	bits := max(math.Ceil(2*math.Log2(twoSided(delta)*1.04/epsilon)), minBits)
	return Size{Registers: 1 << int(min(bits, maxBits))}, bits <= maxBits
}

func costHyperLogLog(size Size, n float64) stateCost {
	bytes := float64(size.Registers)
	return stateCost{build: n*opcost.UpdateHyperLogLog + bytes*opcost.SketchByte, finalize: opcost.FinalizeSketch, bytes: bytes}
}
