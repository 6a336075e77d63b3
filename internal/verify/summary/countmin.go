package summary

import (
	"cmp"
	"container/heap"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/promql"
)

// CountMin is the sketch of Cormode and Muthukrishnan (2005), with a heap of
// the items whose estimates are largest. Weights must not be negative.
type CountMin struct {
	size  promql.Size
	salt  uint64
	cells []float64
	// unbounded sums each item's NaNs and infinities, which would spoil a cell.
	unbounded map[uint64]float64
	top       leaders
}

// NewCountMin returns an empty sketch. The salt picks its hash functions.
func NewCountMin(size promql.Size, salt uint64) (*CountMin, error) {
	if size.Width < 1 || size.Depth < 1 || size.Heap < 1 {
		return nil, fmt.Errorf("a Count-Min sketch cannot be %d wide and %d deep with a heap of %d", size.Width, size.Depth, size.Heap)
	}
	return &CountMin{
		size: size, salt: salt, cells: make([]float64, size.Width*size.Depth),
		unbounded: map[uint64]float64{}, top: leaders{position: map[uint64]int{}},
	}, nil
}

// Add adds weight to an item.
func (s *CountMin) Add(item labels.Labels, weight float64) {
	hash := item.Hash()
	if math.IsNaN(weight) || math.IsInf(weight, 0) {
		s.unbounded[hash] += weight
		weight = 0
	}
	entry := leader{item, hash, s.update(hash, weight)}
	if i, ok := s.top.position[hash]; ok {
		s.top.items[i] = entry
		heap.Fix(&s.top, i)
	} else if s.top.Len() < s.size.Heap || cmp.Less(s.top.items[0].estimate, entry.estimate) {
		if heap.Push(&s.top, entry); s.top.Len() > s.size.Heap {
			heap.Pop(&s.top)
		}
	}
}

// update adds weight to an item's cells, and returns its estimate.
func (s *CountMin) update(hash uint64, weight float64) float64 {
	columns, least := rand.NewPCG(hash, s.salt), math.Inf(1)
	for row := range s.size.Depth {
		cell := &s.cells[row*s.size.Width+int(columns.Uint64()%uint64(s.size.Width))]
		*cell += weight
		least = min(least, *cell)
	}
	return least + s.unbounded[hash]
}

// Top returns up to k items with their estimates, largest first.
func (s *CountMin) Top(k int) prom.Vector {
	var top prom.Vector
	for _, entry := range s.top.items {
		top = append(top, prom.Sample{Metric: entry.item, F: s.update(entry.hash, 0)})
	}
	slices.SortStableFunc(top, func(a, b prom.Sample) int { return cmp.Compare(b.F, a.F) })
	return top[:min(max(k, 0), len(top))]
}

type leader struct {
	item     labels.Labels
	hash     uint64
	estimate float64
}

// leaders is a heap, least estimate first, that knows where each item is.
type leaders struct {
	items    []leader
	position map[uint64]int
}

func (h *leaders) Len() int           { return len(h.items) }
func (h *leaders) Less(i, j int) bool { return cmp.Less(h.items[i].estimate, h.items[j].estimate) }

func (h *leaders) Swap(i, j int) {
	h.items[i], h.items[j] = h.items[j], h.items[i]
	h.position[h.items[i].hash], h.position[h.items[j].hash] = i, j
}

func (h *leaders) Push(entry any) {
	h.position[entry.(leader).hash] = len(h.items)
	h.items = append(h.items, entry.(leader))
}

func (h *leaders) Pop() any {
	last := h.items[len(h.items)-1]
	h.items = h.items[:len(h.items)-1]
	delete(h.position, last.hash)
	return last
}
