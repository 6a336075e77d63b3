package promql

import (
	"time"

	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// pipeline is the one ingestion pipeline.
const pipeline = "samples"

// storage holds the groups of samples that scans and chains read, and the trees
// over their blocks.
type storage struct {
	draft      *draft
	estimator  *estimate.Estimator
	deployment Deployment
	metrics    map[string]Metric
	shapes     map[string]*estimate.Shape
	streams    map[streamKey]*group
	trees      map[layout][]tree
	// blocks counts those that the trees are built over.
	blocks int
}

// streamKey names a source or a buffer.
type streamKey struct {
	selector string
	buffer   bool
}

func newStorage(d *draft, w *Workload, estimator *estimate.Estimator) *storage {
	return &storage{
		draft: d, estimator: estimator, deployment: w.Deployment, metrics: w.Metrics,
		shapes: map[string]*estimate.Shape{}, streams: map[streamKey]*group{}, trees: map[layout][]tree{},
	}
}

// present returns the shape of the series that a selector matches at one moment.
func (st *storage) present(selector normal.Selector) *estimate.Shape {
	key := selector.Key()
	if st.shapes[key] == nil {
		st.shapes[key] = new(st.estimator.Select(selector, 0))
	}
	return st.shapes[key]
}

// samples returns the input from which a scan reads. Without raw data that is a
// buffer, if ingestion can fill one; otherwise no producer can supply it.
func (st *storage) samples(scan *node) memo.Input {
	from := st.source(scan.selector())
	if st.buffers(scan) {
		from = st.buffer(scan.selector())
	}
	return memo.Input{Group: from.id, Keep: scan.keep()}
}

// buffers reports whether a scan reads a buffer.
func (st *storage) buffers(scan *node) bool {
	return st.deployment.NoRaw && !st.deployment.NoIngestion && scan.trails()
}

// source returns the group of the samples that arrive for a selector's metric.
// Raw retention is the storage of its one candidate.
func (st *storage) source(selector normal.Selector) *group {
	metric := selector.Metric()
	return st.stream(Source{Selector: Selector(metric)}, metric, func(c *memo.Candidate) {
		// Prometheus keeps every metric for as long, whatever is read of it.
		if !st.deployment.Prometheus {
			c.Storage.Price = st.draft.prices.DiskByteSecond
		}
		if st.deployment.NoRaw {
			c.Placement.Materialization, c.Storage = memo.Unmaterialized, memo.Storage{}
		}
	})
}

func (st *storage) buffer(selector normal.Selector) *group {
	return st.stream(Buffer{Selector: Selector(selector)}, selector, func(c *memo.Candidate) {
		c.Inputs = []memo.Input{{Group: st.source(selector).id}}
		c.Cost = st.draft.prices.Work(c.Bytes/opcost.SampleBytes*opcost.ScanSample, 0)
		c.Storage.Price = st.draft.prices.MemoryByteSecond
	})
}

// stream returns a group of samples with one candidate, which is kept as they
// arrive. If the group is new, complete finishes that candidate.
func (st *storage) stream(op Operator, selector normal.Selector, complete func(*memo.Candidate)) *group {
	_, buffer := op.(Buffer)
	key := streamKey{selector.Key(), buffer}
	if st.streams[key] == nil {
		data := st.present(selector)
		bytes := data.Series * data.SamplesIn(time.Second) * sampleBytes(data)
		g := st.draft.newGroup(KindSource, op.String(), op.String(), timeless(), data.Series, bytes)
		st.streams[key] = g
		c := st.draft.candidate(g, Payload{Operator: op}, work{})
		c.Placement = memo.Placement{Timing: memo.IngestionTime, Materialization: memo.Kept, Pipeline: pipeline}
		c.Storage.BytesPerSecond = bytes
		complete(&c)
		st.draft.add(c)
	}
	return st.streams[key]
}
