package promql

import (
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// Family is a kind of state.
type Family string

// The exact families.
const (
	// Sum holds a sum and a count.
	Sum Family = "sum"
	// Min and Max hold the extreme value, which is NaN only if every value is.
	Min Family = "min"
	Max Family = "max"
	// Last holds the latest value.
	Last Family = "last"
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

// traits is what sets a family apart. Each family has a file of its own.
type traits struct {
	// merges is set if states over time can make a chain.
	merges bool
	cost   func(size Size, values float64) stateCost
	// metric and size are set for a sketch. size returns the least size at which
	// one value errs by at most epsilon, except with probability delta, and
	// reports whether there is one.
	metric memo.ErrorMetric
	size   func(epsilon, delta float64) (Size, bool)
}

var families = map[Family]traits{
	Sum:         accumulator(opcost.MergeSum),
	Min:         accumulator(opcost.MergeMinMax),
	Max:         accumulator(opcost.MergeMinMax),
	Last:        accumulator(opcost.MergeMinMax),
	Counter:     counter,
	Sort:        sorted,
	HashSet:     hashSet,
	KLL:         kll,
	DDSketch:    ddSketch,
	HyperLogLog: hyperLogLog,
	CountMin:    countMin,
}

// stateCost prices one state of a family. Times are in nanoseconds.
type stateCost struct {
	// build makes the state from its values.
	build float64
	// merging the state into another takes merge, and mergeByte for each byte.
	merge, mergeByte float64
	close, finalize  float64
	bytes            float64
}

// cost prices a state of the given size that summarizes n values.
func (f Family) cost(size Size, n float64) stateCost { return families[f].cost(size, n) }

// costOn is [Family.cost] on an engine that may have range functions of its own.
// Building and reading an exact state then take what such a function does.
func (f Family) costOn(times opcost.Engine, size Size, n float64) stateCost {
	c := f.cost(size, n)
	if times.WindowSample > 0 && f.merges() && !f.isSketch() {
		c.build, c.finalize = n*times.WindowSample, times.WindowRow
	}
	return c
}

func (f Family) isSketch() bool { return families[f].metric != memo.Exact }

func (f Family) merges() bool { return families[f].merges }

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
