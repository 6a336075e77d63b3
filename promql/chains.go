package promql

import (
	"fmt"
	"time"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// chains is the chain groups of one selection and family, one per width.
type chains struct {
	selector Selector
	family   Family
	// readers are the states that may be merged from them.
	readers []*state
	widths  widthSet
	byWidth registry[time.Duration, chain]
}

type chain struct {
	*group
	sizes registry[sizing, struct{}]
}

// The tags that say where a chain lies.
const (
	memoryTag = "in memory"
	diskTag   = "on disk"
)

// filter returns the matchers that pick a reader's series from the chains.
func (c *chains) filter(s *state) Selector { return s.selector().minus(c.selector) }

// readChain returns the input through which s reads a span of windows of one
// width, and the work of merging them that does not depend on their size.
func (p *planner) readChain(s *state, from *chains, size sizing, width, span time.Duration) (memo.Input, work) {
	states := s.rows * float64(span) / float64(width)
	c := from.byWidth.at(width)
	if c.group == nil {
		name := fmt.Sprintf("%s %s windows of %v", duration(width), from.family, from.selector)
		c.group = p.newGroup(KindChain, name, name, topFrame(), p.selection(from.selector).Series, 0)
	}
	c.sizes.at(size)

	// A chain's bytes are those of one window, so the price follows the size read.
	windows := s.frame.points * states / c.rows
	price := func(perByte work) memo.EdgePrice {
		return memo.EdgePrice{
			CostPerByte:    windows * p.Prices.Work(perByte.operations, perByte.scannedBytes),
			SecondsPerByte: windows * perByte.nanoseconds() / float64(time.Second),
		}
	}
	merging := s.cost(size).mergeByte
	in := memo.Input{Group: c.id, Require: size.requirement(), Keep: s.input.keep(), Edge: price(work{operations: merging})}
	if !p.Deployment.MemoryOnly {
		in.Overrides = []memo.EdgeOverride{{
			When:  memo.Requirement{Tags: []string{diskTag}},
			Price: price(work{operations: merging, scannedBytes: 1}),
		}}
	}
	return in, work{operations: states * s.cost(size).merge}
}

// addTumbles fills the chain groups that have a reader.
func (p *planner) addTumbles(from *chains) {
	for width, c := range from.byWidth.all() {
		for _, size := range p.usefulSizes(from, width, c.sizes.keys) {
			op := Tumble{Selector: from.selector, Family: from.family, Size: size.Size, Width: width}
			p.addTumble(c.group, op, size.properties(memoryTag), p.Prices.MemoryByteSecond)
			if !p.Deployment.MemoryOnly {
				op.OnDisk = true
				p.addTumble(c.group, op, size.properties(diskTag), p.Prices.DiskByteSecond)
			}
		}
	}
}

// addTumble places one chain. Its figures are for one second of data.
func (p *planner) addTumble(g *group, op Tumble, properties memo.Properties, storagePrice float64) {
	data := p.selection(op.Selector)
	window := op.Family.cost(op.Size, data.samplesIn(op.Width))
	samples, closed := g.rows*data.samplesIn(time.Second), g.rows/op.Width.Seconds()
	w := work{operations: samples*opcost.ScanSample + closed*(window.build+window.close)}
	in := memo.Input{Group: p.source(op.Selector).id}
	// Ingestion does the same work without reading samples back, so where it
	// exists a chain kept at query time could never win.
	timing := memo.IngestionTime
	if p.Deployment.NoIngestion {
		timing, w.scannedBytes, in.Keep = memo.QueryTime, samples*opcost.SampleBytes, data.interval
	}
	c := p.candidate(g, Payload{Operator: op}, w, in)
	c.Properties, c.Bytes = properties, g.rows*window.bytes
	c.Storage = memo.Storage{BytesPerSecond: closed * window.bytes, Price: storagePrice}
	p.restrict(&c)
	deployment := candidates.Deployment{Ingestion: !p.Deployment.NoIngestion, Pipeline: pipeline, ResultsRetained: p.Deployment.ResultsRetained}
	candidates.Place(&p.memo, deployment, c, func(placed *memo.Candidate) bool {
		return placed.Placement.Materialization == memo.Kept && placed.Placement.Timing == timing
	})
}
