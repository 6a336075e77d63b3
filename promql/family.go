package promql

import "slices"

// Family is a kind of state.
type Family string

// The exact families.
const (
	// Sum holds a sum and a count.
	Sum Family = "sum"
	// Min and Max hold the extreme value, which is NaN only if every value is.
	Min Family = "min"
	Max Family = "max"
	// Counter holds the first and last sample, the count of samples, and the
	// sum of the values that precede a reset. A merge of two also looks for a
	// reset between them.
	Counter Family = "counter"
	// Sort holds every value, in order.
	Sort Family = "sort"
	// HashSet holds every distinct item.
	HashSet Family = "hash-set"
)

// The sketch families.
const (
	KLL         Family = "kll"
	DDSketch    Family = "ddsketch"
	HyperLogLog Family = "hyperloglog"
	// CountMin comes with a heap of the heaviest items.
	CountMin Family = "count-min"
)

// Sketches returns the sketch families.
func Sketches() []Family { return []Family{KLL, DDSketch, HyperLogLog, CountMin} }

func (f Family) isSketch() bool { return slices.Contains(Sketches(), f) }

// Size configures a sketch. The fields of other families are zero.
type Size struct {
	// K is the k of a [KLL] sketch.
	K int
	// Alpha is the relative accuracy of a [DDSketch].
	Alpha float64
	// Registers is the m of a [HyperLogLog], a power of two.
	Registers int
	// Width and Depth are the counters of a [CountMin], and Heap the items it tracks.
	Width, Depth, Heap int
}
