package summary

import (
	"math"
	"math/rand/v2"
	"slices"

	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/promql"
)

// kll is the quantile sketch of Karnin, Lang and Liberty (FOCS 2016), with the
// capacities for which Apache DataSketches fitted its error: k at the top
// level, two thirds as much at each level below, and at least 8.
type kll struct {
	k int
	// An item of levels[h] stands for 2^h values.
	levels     [][]float64
	size, room int
	coin       *rand.Rand
}

const kllLeastCapacity = 8

func newKLL(k int, coin *rand.Rand) *kll {
	return &kll{k: k, levels: make([][]float64, 1), room: max(k, kllLeastCapacity), coin: coin}
}

// kllShrink holds the powers of 2/3.
var kllShrink = func() (powers [64]float64) {
	for i := range powers {
		powers[i] = math.Pow(2.0/3, float64(i))
	}
	return powers
}()

func (s *kll) capacity(level int) int {
	return max(int(float64(s.k)*kllShrink[len(s.levels)-1-level]+0.5), kllLeastCapacity)
}

func (s *kll) resize(k, levels int) {
	for len(s.levels) < levels {
		s.levels = append(s.levels, nil)
	}
	s.k, s.room = k, 0
	for level := range s.levels {
		s.room += s.capacity(level)
	}
}

func (s *kll) Add(points []prom.FPoint) {
	s.levels[0] = slices.Grow(s.levels[0], min(len(points), s.room))
	for _, p := range points {
		s.levels[0] = append(s.levels[0], p.F)
		s.size++
		s.compact()
	}
}

// Merge leaves a sketch as accurate as the smaller of the two.
func (s *kll) Merge(later Values) {
	l := later.(*kll)
	if l.k < s.k || len(l.levels) > len(s.levels) {
		s.resize(min(s.k, l.k), len(l.levels))
	}
	for level, items := range l.levels {
		s.levels[level] = append(s.levels[level], items...)
	}
	s.size += l.size
	s.compact()
}

// compact promotes every other item of the lowest full level until all fit.
func (s *kll) compact() {
	for s.size > s.room {
		level := 0
		for len(s.levels[level]) < s.capacity(level) {
			level++
		}
		if level == len(s.levels)-1 {
			s.resize(s.k, level+2)
		}
		items := s.levels[level]
		odd := len(items) % 2
		slices.Sort(items[odd:])
		for i := odd + s.coin.IntN(2); i < len(items); i += 2 {
			s.levels[level+1] = append(s.levels[level+1], items[i])
		}
		s.levels[level], s.size = items[:odd], s.size-len(items)/2
	}
}

func (s *kll) Result(f *promql.Finalize, _ int64) (float64, bool) {
	items := make([]repeated, 0, s.size)
	for level, values := range s.levels {
		for _, v := range values {
			items = append(items, repeated{v, float64(uint64(1) << level)})
		}
	}
	return quantileOfRepeated(f.Parameter, items), true
}
