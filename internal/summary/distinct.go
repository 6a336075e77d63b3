package summary

import (
	"fmt"
	"math/bits"

	"github.com/axiomhq/hyperloglog"

	"github.com/planselect/planselect/promql"
)

// Distinct counts distinct items.
type Distinct interface {
	Insert(item []byte)
	Estimate() uint64
}

// NewDistinct returns an empty hash set or HyperLogLog.
func NewDistinct(family promql.Family, size promql.Size) (Distinct, error) {
	if family == promql.HashSet {
		return hashSet{}, nil
	}
	sketch, err := hyperloglog.NewSketch(uint8(bits.Len(uint(size.Registers))-1), false)
	if err != nil {
		return nil, fmt.Errorf("a HyperLogLog cannot have %d registers: %w", size.Registers, err)
	}
	return sketch, nil
}

type hashSet map[string]struct{}

func (s hashSet) Insert(item []byte) {
	if _, ok := s[string(item)]; !ok { // Unlike an assignment, a lookup copies no key.
		s[string(item)] = struct{}{}
	}
}

func (s hashSet) Estimate() uint64 { return uint64(len(s)) }
