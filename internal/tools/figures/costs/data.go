//go:build unix

package main

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	prom "github.com/prometheus/prometheus/promql"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/internal/verify/memstore"
	"github.com/planselect/planselect/promql"
)

// epoch is when measuring starts, in Unix milliseconds.
var epoch = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC).UnixMilli()

// dimensions are the labels that queries group by. Each is independent of the others.
var dimensions = []struct {
	label  string
	values int
}{{"job", 4}, {"region", 5}, {"code", 5}}

// metricOf returns the true statistics of a generated metric.
func metricOf(series int, interval time.Duration) promql.Metric {
	m := promql.Metric{Series: series, SampleInterval: interval, NonNegative: true, Labels: map[string]int{"instance": series}}
	for _, d := range dimensions {
		m.Labels[d.label] = d.values
	}
	return m
}

// generate adds a metric's series, from before to after the epoch. They have
// eight labels and log-normal values, which a name in _total adds up.
func generate(store *memstore.Store, name string, m promql.Metric, before, after time.Duration) {
	rng, interval := rand.New(rand.NewPCG(1, 1)), m.SampleInterval.Milliseconds()
	for i := range m.Series {
		set := map[string]string{
			model.MetricNameLabel: name, "instance": "host-" + strconv.Itoa(i),
			"cluster": "production", "namespace": "default", "service": "frontend",
		}
		rest := i
		for _, d := range dimensions {
			set[d.label], rest = strconv.Itoa(rest%d.values), rest/d.values
		}
		// Series start at different times, so that a scan meets chunks at every phase.
		start := epoch - before.Milliseconds() - rng.Int64N(opcost.ChunkSamples*interval)
		points, total := make([]prom.FPoint, (epoch+after.Milliseconds()-start)/interval+1), 0.0
		for j := range points {
			v := math.Round(1000 * math.Exp(1.5*rng.NormFloat64()))
			if total += v; strings.HasSuffix(name, "_total") {
				v = total
			}
			points[j] = prom.FPoint{T: start + int64(j)*interval, F: v}
		}
		store.Put(prom.Series{Metric: labels.FromMap(set), Floats: points})
	}
}
