package summary

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/axiomhq/hyperloglog"
	"github.com/cespare/xxhash/v2"

	"github.com/planselect/planselect/promql"
)

// Distinct counts distinct items.
type Distinct interface {
	Insert(item []byte)
	Estimate() uint64
}

// NewDistinct returns an empty hash set or HyperLogLog. The salt picks the
// hash function, over which a sketch's chance of failure is taken.
func NewDistinct(family promql.Family, size promql.Size, salt uint64) (Distinct, error) {
	if family == promql.HashSet {
		return hashSet{}, nil
	}
	sketch, err := hyperloglog.NewSketch(uint8(bits.Len(uint(size.Registers))-1), false)
	if err != nil {
		return nil, fmt.Errorf("a HyperLogLog cannot have %d registers: %w", size.Registers, err)
	}
	return &hyperLogLog{sketch, salt, map[uint64]struct{}{}, 2 * int(math.Sqrt(float64(size.Registers)))}, nil
}

// hyperLogLog counts a few items exactly, since one collision among them would
// be more than its error. The library's sparse form is far slower to fill.
type hyperLogLog struct {
	sketch *hyperloglog.Sketch
	salt   uint64
	// first holds the hashes until there are more than few.
	first map[uint64]struct{}
	few   int
}

func (s *hyperLogLog) Insert(item []byte) {
	hash := rand.NewPCG(xxhash.Sum64(item), s.salt).Uint64()
	if s.sketch.InsertHash(hash); len(s.first) <= s.few {
		s.first[hash] = struct{}{}
	}
}

func (s *hyperLogLog) Estimate() uint64 {
	if len(s.first) <= s.few {
		return uint64(len(s.first))
	}
	return s.sketch.Estimate()
}

type hashSet map[string]struct{}

func (s hashSet) Insert(item []byte) {
	if _, ok := s[string(item)]; !ok { // Unlike an assignment, a lookup copies no key.
		s[string(item)] = struct{}{}
	}
}

func (s hashSet) Estimate() uint64 { return uint64(len(s)) }
