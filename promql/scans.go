package promql

import (
	"time"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// pipeline is the one ingestion pipeline.
const pipeline = "samples"

func (p *planner) addScans() {
	for _, n := range p.used {
		if !n.isScan() || p.err() != nil {
			continue
		}
		w, in := p.scanWork(n), p.samples(n)
		trees := p.treesOf(n.scan().Selector)
		if len(trees) == 0 {
			p.memo.Add(p.candidate(n.group, Payload{Operator: n.operator}, w, in))
		}
		for _, t := range trees {
			p.addFanOut(n, t, w, in)
		}
	}
}

func (p *planner) scanWork(scan *node) work {
	s := p.shape(scan)
	return work{operations: s.Series * (opcost.ScanSeries + s.samples*opcost.ScanSample), scannedBytes: p.outputBytes(scan)}
}

// samples returns the input from which a scan reads. Without raw data that is a
// buffer, if ingestion can fill one; otherwise no producer can supply it.
func (p *planner) samples(scan *node) memo.Input {
	selector := scan.scan().Selector
	from := p.source(selector)
	if p.buffered(scan) {
		from = p.buffer(selector)
	}
	return memo.Input{Group: from.id, Keep: scan.keep()}
}

func (p *planner) buffered(scan *node) bool {
	return p.Deployment.NoRaw && !p.Deployment.NoIngestion && scan.trails()
}

// source returns the group of the samples that arrive for a selector's metric.
// Raw retention is the storage of its one candidate.
func (p *planner) source(selector Selector) *group {
	op := Source{Selector: selector.metric()}
	return p.stream(op, op.Selector, func(c *memo.Candidate) {
		c.Storage.Price = p.Prices.DiskByteSecond
		if p.Deployment.NoRaw {
			c.Placement.Materialization, c.Storage = memo.Unmaterialized, memo.Storage{}
		}
	})
}

func (p *planner) buffer(selector Selector) *group {
	return p.stream(Buffer{Selector: selector}, selector, func(c *memo.Candidate) {
		c.Inputs = []memo.Input{{Group: p.source(selector).id}}
		c.Cost = p.Prices.Work(c.Bytes/opcost.SampleBytes*opcost.ScanSample, 0)
		c.Storage.Price = p.Prices.MemoryByteSecond
	})
}

// stream returns a group of samples with one candidate, which is kept as they
// arrive. If the group is new, finish completes that candidate.
func (p *planner) stream(op Operator, selector Selector, finish func(*memo.Candidate)) *group {
	key := op.String()
	if p.sources[key] == nil {
		data := p.selection(selector)
		g := p.newGroup(KindSource, key, key, topFrame(), data.Series, data.Series*data.samplesIn(time.Second)*opcost.SampleBytes)
		p.sources[key] = g
		c := p.candidate(g, Payload{Operator: op}, work{})
		c.Placement = memo.Placement{Timing: memo.IngestionTime, Materialization: memo.Kept, Pipeline: pipeline}
		c.Storage.BytesPerSecond = g.bytes
		finish(&c)
		p.memo.Add(c)
	}
	return p.sources[key]
}

// addUnanswerable gives a state that no chain can supply a candidate that asks
// for the raw data it lacks. The solver then names the queries that need it.
func (p *planner) addUnanswerable(s *state) {
	in := memo.Input{Group: p.source(s.selector()).id, Keep: s.input.keep()}
	c := p.candidate(s.group, Payload{Operator: Summarize{Family: s.family}}, work{}, in)
	c.Op += " from raw " + s.input.scan().subject()
	p.memo.Add(c)
}
