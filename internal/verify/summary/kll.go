package summary

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/promql"
)

// kll is the quantile sketch of Karnin, Lang and Liberty (FOCS 2016), with the
// capacities for which Apache DataSketches fitted its error: k at the top
// level, two thirds as much at each level below, and at least 8.
type kll struct {
	k int
	// An item of levels[h] stands for 2^h values. All levels but the first are sorted.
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
	s.levels[0] = append(s.levels[0], l.levels[0]...)
	for level := 1; level < len(l.levels); level++ {
		s.levels[level] = mergeSorted(s.levels[level], l.levels[level])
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
		if level == 0 {
			slices.Sort(items)
		}
		odd, half := len(items)%2, len(items)/2
		for i, from := 0, odd+s.coin.IntN(2); i < half; i++ {
			items[odd+i] = items[from+2*i]
		}
		s.levels[level+1] = mergeSorted(s.levels[level+1], items[odd:odd+half])
		s.levels[level], s.size = items[:odd], s.size-half
	}
}

// mergeSorted adds more to into, in place if there is room. Both are sorted.
func mergeSorted(into, more []float64) []float64 {
	i, j := len(into), len(more)
	into = append(into, more...)
	for j > 0 {
		if i > 0 && cmp.Less(more[j-1], into[i-1]) {
			into[i+j-1] = into[i-1]
			i--
		} else {
			into[i+j-1] = more[j-1]
			j--
		}
	}
	return into
}

func (s *kll) Result(f *promql.Finalize, _ int64) (float64, bool) {
	slices.Sort(s.levels[0])
	n := 0
	for level, items := range s.levels {
		n += len(items) << level
	}
	return interpolate(f.Parameter, float64(n), s.at), true
}

// at returns the least item that has more than rank values at or below it.
func (s *kll) at(rank float64) float64 {
	least := math.Inf(1)
	for _, items := range s.levels {
		i := sort.Search(len(items), func(i int) bool { return float64(s.upTo(items[i])) > rank })
		if i < len(items) && cmp.Less(items[i], least) {
			least = items[i]
		}
	}
	return least
}

// upTo counts the values that are at most v.
func (s *kll) upTo(v float64) (n int) {
	for level, items := range s.levels {
		n += sort.Search(len(items), func(i int) bool { return cmp.Less(v, items[i]) }) << level
	}
	return n
}
