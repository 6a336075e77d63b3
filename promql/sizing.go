package promql

import (
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/planselect/planselect/memo"
)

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

// serves reports whether s satisfies the requirement of another size of its family.
func (s sizing) serves(need sizing) bool {
	return s.K >= need.K && s.Alpha <= need.Alpha && s.Registers >= need.Registers &&
		s.Width >= need.Width && s.Depth >= need.Depth && s.Heap >= need.Heap && s.owner == need.owner
}
