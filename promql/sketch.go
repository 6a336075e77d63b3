package promql

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/planselect/planselect/memo"
)

// sketch is what sets the sketch families apart.
type sketch struct {
	metric memo.ErrorMetric
	// size returns the least size at which one value errs by at most epsilon,
	// except with probability delta. It reports whether there is one.
	size func(epsilon, delta float64) (Size, bool)
}

func (f Family) sketch() sketch {
	switch f {
	case KLL:
		return sketch{memo.RankError, sizeKLL}
	case DDSketch:
		return sketch{memo.RelativeError, sizeDDSketch}
	case HyperLogLog:
		return sketch{memo.RelativeError, sizeHyperLogLog}
	case CountMin:
		return sketch{memo.AbsoluteError, sizeCountMin}
	default:
		return sketch{}
	}
}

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

// sizeDDSketch needs no δ, since the sketch never fails.
func sizeDDSketch(epsilon, _ float64) (Size, bool) {
	const minAlpha = 1e-6
	return Size{Alpha: epsilon}, epsilon >= minAlpha
}

// sizeHyperLogLog inverts the standard error 1.04 / √m.
func sizeHyperLogLog(epsilon, delta float64) (Size, bool) {
	const minBits, maxBits = 4, 18
	bits := max(math.Ceil(2*math.Log2(twoSided(delta)*1.04/epsilon)), minBits)
	return Size{Registers: 1 << int(min(bits, maxBits))}, bits <= maxBits
}

// sizeCountMin follows Cormode and Muthukrishnan: ⌈e/ε⌉ by ⌈ln(1/δ)⌉ counters.
func sizeCountMin(epsilon, delta float64) (Size, bool) {
	const maxCounters = 1 << 28
	width, depth := math.Ceil(math.E/epsilon), max(math.Ceil(-math.Log(delta)), 1)
	if width*depth > maxCounters {
		return Size{}, false
	}
	return Size{Width: int(width), Depth: int(depth)}, true
}

// twoSided returns z(1 − δ/2), the normal quantile.
func twoSided(delta float64) float64 { return -distuv.UnitNormal.Quantile(delta / 2) }

// numbers returns the size as properties, of which more serves less.
func (s Size) numbers() []memo.Number {
	var numbers []memo.Number
	add := func(name string, value int) {
		if value > 0 {
			numbers = append(numbers, memo.Number{Name: name, Value: float64(value)})
		}
	}
	add("k", s.K)
	add("registers", s.Registers)
	add("width", s.Width)
	add("depth", s.Depth)
	add("heap", s.Heap)
	if s.Alpha > 0 {
		numbers = append(numbers, memo.Number{Name: "1/alpha", Value: 1 / s.Alpha})
	}
	return numbers
}

// sizing is a size that some reader needs.
type sizing struct {
	Size
	// owner, when the sizes rule is off, names the only estimate that may read it.
	owner string
}

func (s sizing) properties(tags ...string) memo.Properties {
	if s.owner != "" {
		tags = append(tags, s.owner)
	}
	return memo.Properties{Numbers: s.numbers(), Tags: tags}
}

func (s sizing) requirement() memo.Requirement {
	offer := s.properties()
	return memo.Requirement{AtLeast: offer.Numbers, Tags: offer.Tags}
}

func (s sizing) serves(need sizing) bool { return s.properties().Satisfies(need.requirement()) }

func ownerOf(estimate Finalize) string {
	return fmt.Sprintf("only for %s at %v", estimate.subject(), memo.Properties{Numbers: estimate.Size.numbers()})
}

// restrict keeps a materialized sketch to the queries that asked for it.
func (p *planner) restrict(c *memo.Candidate) {
	for _, tag := range c.Properties.Tags {
		if owners, ok := p.owners[tag]; ok {
			c.Readers.Only = owners
		}
	}
}
