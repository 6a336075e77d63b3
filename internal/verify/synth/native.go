package synth

import (
	"math"

	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/promql"
)

// asHistograms makes each value the count of a native histogram. NaNs and
// stale markers stay floats.
func (m *metric) asHistograms(floats promql.Series) promql.Series {
	series := promql.Series{Metric: floats.Metric}
	for _, p := range floats.Floats {
		if math.IsNaN(p.F) {
			series.Floats = append(series.Floats, p)
			continue
		}
		count := math.Abs(p.F)
		h := &histogram.FloatHistogram{
			Count: count, Sum: 1.5 * count,
			PositiveSpans: []histogram.Span{{Length: 2}}, PositiveBuckets: []float64{count / 4, 3 * count / 4},
		}
		if !m.counter {
			h.CounterResetHint = histogram.GaugeType
		}
		series.Histograms = append(series.Histograms, promql.HPoint{T: p.T, H: h})
	}
	return series
}
