package executor

import (
	"slices"
	"sort"

	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/tsdb/chunkenc"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/internal/verify/memstore"
)

// rawData holds the store's samples in Prometheus's XOR chunks. The cost table
// is measured on this executor, so a scan must do the decoding that a real one does.
type rawData struct {
	store    *memstore.Store
	byLabels map[string][]chunk
	iterator chunkenc.Iterator
}

type rawSeries struct {
	labels labels.Labels
	chunks []chunk
	// Native histograms are not compressed, and no state summarizes them.
	histograms []prom.HPoint
}

type chunk struct {
	first, last int64
	*chunkenc.XORChunk
}

// selectSeries returns series in order of their labels. It compresses each once.
func (d *rawData) selectSeries(matchers []*labels.Matcher) ([]rawSeries, error) {
	selected := []rawSeries{}
	for _, s := range d.store.Select(matchers...) {
		key := string(s.Metric.Bytes(nil))
		if d.byLabels[key] == nil {
			chunks, err := compress(s.Floats)
			if err != nil {
				return nil, err
			}
			d.byLabels[key] = chunks
		}
		selected = append(selected, rawSeries{s.Metric, d.byLabels[key], s.Histograms})
	}
	return selected, nil
}

func compress(all []prom.FPoint) (chunks []chunk, err error) {
	for points := range slices.Chunk(all, opcost.ChunkSamples) {
		c := chunk{points[0].T, points[len(points)-1].T, chunkenc.NewXORChunk()}
		appender, err := c.Appender()
		if err != nil {
			return nil, err
		}
		for _, p := range points {
			appender.Append(0, p.T, p.F)
		}
		c.Compact()
		chunks = append(chunks, c)
	}
	return chunks, nil
}

// laterThan drops the chunks that end by a time.
func laterThan(chunks []chunk, t int64) []chunk {
	return chunks[sort.Search(len(chunks), func(i int) bool { return chunks[i].last > t }):]
}

// decode appends the samples later than after, up to and including until.
func (d *rawData) decode(points []prom.FPoint, chunks []chunk, after, until int64) []prom.FPoint {
	for _, c := range laterThan(chunks, after) {
		if c.first > until || after == until {
			break
		}
		for d.iterator = c.Iterator(d.iterator); d.iterator.Next() != chunkenc.ValNone; {
			t, v := d.iterator.At()
			if t > until {
				break
			}
			if t > after {
				points = append(points, prom.FPoint{T: t, F: v})
			}
		}
	}
	return points
}
