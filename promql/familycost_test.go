package promql

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// These properties of the cost formulas are what make the optimum monotone.

var valueCounts = []float64{0.5, 1, 10, 100, 1000, 1e5}

func TestALargerSketchNeverCostsLess(t *testing.T) {
	for _, family := range Sketches() {
		for epsilon := 0.5; epsilon > 0.01; epsilon /= 2 {
			small, _ := families[family].size(epsilon, 0.1)
			large, _ := families[family].size(epsilon/2, 0.01)
			for _, n := range valueCounts {
				a, b := family.cost(small, n), family.cost(large, n)
				assert.True(t, a.build <= b.build && a.merge <= b.merge && a.mergeByte <= b.mergeByte &&
					a.close <= b.close && a.finalize <= b.finalize && a.bytes <= b.bytes, "%s of %v values: %+v, then %+v", family, n, a, b)
			}
		}
	}
}

func TestWiderWindowsNeverCostMore(t *testing.T) {
	for family := range families {
		for _, n := range valueCounts {
			half, whole := family.cost(Size{K: 50, Alpha: 0.05}, n), family.cost(Size{K: 50, Alpha: 0.05}, 2*n)
			assert.True(t, !family.merges() || whole.build <= 2*half.build && whole.close <= 2*half.close && whole.bytes <= 2*half.bytes,
				"%s of %v values: %+v, then %+v", family, n, half, whole)
		}
	}
}
