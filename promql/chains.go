package promql

import (
	"fmt"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// chains is the chain groups of one selection and family, one per width.
type chains struct {
	sp       *space
	selector normal.Selector
	family   Family
	// data describes the series that arrive.
	data *estimate.Shape
	// readers are the states that may be merged from the chains.
	readers []*state
	widths  widthSet
	byWidth registry[time.Duration, chain]
}

type chain struct {
	*group
	sizes set[sizing]
}

// The tags that say where a chain lies.
const (
	memoryTag = "in memory"
	diskTag   = "on disk"
)

var onDisk = memo.Requirement{Tags: []string{diskTag}}

func newChains(sp *space, selector normal.Selector, readers []*state, choice Widths) *chains {
	from := &chains{
		sp: sp, selector: selector, family: readers[0].family, data: sp.storage.present(selector),
		readers: readers, widths: widthSet{choice: choice},
	}
	for _, s := range readers {
		for _, largest := range largestCuts(sp, s) {
			from.widths.note(largest)
		}
	}
	return from
}

// filter returns the matchers that pick a reader's series from the chains.
func (from *chains) filter(s *state) Selector { return Selector(s.selector().Minus(from.selector)) }

// read returns the input through which s reads a span of windows of one width,
// and the work of merging them that does not depend on their size.
func (from *chains) read(s *state, size sizing, width, span time.Duration) (memo.Input, work) {
	c := from.byWidth.at(width)
	if c.group == nil {
		name := fmt.Sprintf("%s %s windows of %v", normal.Duration(width), from.family, from.selector)
		c.group = from.sp.newGroup(KindChain, name, name, timeless(), from.data.Series, 0)
	}
	c.sizes.add(size)

	// A chain's bytes are those of one window, so the price follows the size read.
	states := s.rows * float64(span) / float64(width)
	windows := perGroup(states*s.frame.points/s.frame.steps, c.rows)
	price := func(perByte work) memo.EdgePrice {
		return memo.EdgePrice{
			CostPerByte:    windows * from.sp.price(s.frame, perByte),
			SecondsPerByte: windows * perByte.nanoseconds() / float64(time.Second),
		}
	}
	cost := s.cost(size)
	in := memo.Input{Group: c.id, Require: size.requirement(), Keep: s.input.keep(), Edge: price(work{operations: cost.mergeByte})}
	if !from.sp.deployment.MemoryOnly {
		in.Overrides = []memo.EdgeOverride{{
			When:  onDisk,
			Price: price(work{operations: cost.mergeByte, scannedBytes: 1}),
		}}
	}
	return in, work{operations: states * cost.merge}
}

// usefulSizes returns the sizes at which to keep and merge windows of a width. A
// window too short to fill a sketch costs no more at a larger size, which then
// serves in place of the smaller.
func (from *chains) usefulSizes(width time.Duration, needed []sizing) []sizing {
	if from.widths.choice == AllDivisors || len(needed) == 1 {
		return needed
	}
	window := func(size sizing) stateCost {
		c := from.family.cost(size.Size, from.data.SamplesIn(width))
		c.finalize = 0
		return c
	}
	return slices.DeleteFunc(slices.Clone(needed), func(size sizing) bool {
		return slices.ContainsFunc(needed, func(larger sizing) bool {
			return larger != size && larger.serves(size) && window(larger) == window(size)
		})
	})
}

// addTumbles fills the chain groups that have a reader.
func (from *chains) addTumbles() {
	prices := from.sp.prices
	for width, c := range whileSound(from.sp.draft, from.byWidth.all()) {
		for _, size := range from.usefulSizes(width, c.sizes.items) {
			op := Tumble{Selector: Selector(from.selector), Family: from.family, Size: size.Size, Width: width}
			from.addTumble(c.group, op, size.properties(memoryTag), prices.MemoryByteSecond)
			if !from.sp.deployment.MemoryOnly {
				op.OnDisk = true
				from.addTumble(c.group, op, size.properties(diskTag), prices.DiskByteSecond)
			}
		}
	}
}

// addTumble places one chain. Its figures are for one second of data.
func (from *chains) addTumble(g *group, op Tumble, properties memo.Properties, storagePrice float64) {
	window := op.Family.cost(op.Size, from.data.SamplesIn(op.Width))
	samples, closed := g.rows*from.data.SamplesIn(time.Second), g.rows/op.Width.Seconds()
	w := work{operations: samples*opcost.ScanSample + closed*(window.build+window.close)}
	in := memo.Input{Group: from.sp.storage.source(from.selector).id}
	// Ingestion does the same work without reading samples back, so where it
	// exists a chain kept at query time could never win.
	placement := memo.Placement{Timing: memo.IngestionTime, Materialization: memo.Kept, Pipeline: pipeline}
	if from.sp.deployment.NoIngestion {
		placement = memo.Placement{Materialization: memo.Kept}
		w.scannedBytes, in.Keep = samples*opcost.SampleBytes, from.data.Interval
	}
	c := from.sp.candidate(g, Payload{Operator: op}, w, in)
	c.Placement, c.Properties, c.Bytes = placement, properties, g.rows*window.bytes
	c.Storage = memo.Storage{BytesPerSecond: closed * window.bytes, Price: storagePrice}
	from.sp.restrict(&c)
	from.sp.add(c)
}
