package synth

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
)

// Incident is the one event in a set of smooth series. On these an estimate is
// near the true value, or trails it, so anything else is a mistake.
type Incident struct {
	// Victims selects the series that it hits.
	Victims []*labels.Matcher
	// Rises is set if they are next to nothing outside it, as errors are.
	// Otherwise they are next to nothing during it.
	Rises    bool
	From, To time.Time
}

const (
	// nextToNothing is below any threshold, and leaves ratios defined.
	nextToNothing = 1e-5
	// drift is the power of its age by which a level differs in the past: by half
	// at three days. Without it a long window would give what a short one does.
	drift = 0.1
	// fastShare of the observations are in the bucket that a latency objective reads.
	fastShare = 0.9999
)

// calm tells smooth series, with an incident.
type calm struct {
	Incident
	seed uint64
	// scale lifts the levels above every constant that they are compared with.
	scale float64
	// trends holds the drift at each scrape of a metric.
	trends map[*metric][]float64
}

func newCalm(incident Incident, queries []Query, seed uint64) calm {
	c := calm{Incident: incident, seed: seed, scale: 1, trends: map[*metric][]float64{}}
	for _, q := range queries {
		parser.Inspect(q.Expr, func(node parser.Node, _ []parser.Node) error {
			if n, ok := node.(*parser.NumberLiteral); ok && n.Val < 1e12 {
				c.scale = max(c.scale, 4*n.Val)
			}
			return nil
		})
	}
	return c
}

// tell gives all series of a target one level, so that a histogram's buckets
// agree with its count.
func (c calm) tell(m *metric, set labels.Labels, times []int64) promql.Series {
	spread := float64(mix(c.seed, hashOf(set.Get(targetLabel)))%1000) / 1000
	level := (1 + 3*spread) * m.shareOf(set)
	incident, isVictim := period{c.From.UnixMilli(), c.To.UnixMilli()}, memstore.Matches(set, c.Victims)
	trend := c.trendOf(m, times)
	points := make([]promql.FPoint, len(times))
	total := 0.0
	for i, t := range times {
		v := level * trend[i]
		if isVictim && incident.holds(t) != c.Rises {
			v *= nextToNothing
		} else {
			v *= c.scale
		}
		if m.counter {
			total += v * float64(t-times[max(i-1, 0)]) / 1000
			v = total
		}
		points[i] = promql.FPoint{T: t, F: v}
	}
	return promql.Series{Metric: set, Floats: points}
}

// trendOf makes the past higher before a rise and lower before a fall, so that
// both a long maximum and a long minimum depend on their window.
func (c calm) trendOf(m *metric, times []int64) []float64 {
	if c.trends[m] != nil {
		return c.trends[m]
	}
	power, horizon := -drift, c.To.Add(c.To.Sub(c.From)).UnixMilli()
	if c.Rises {
		power = drift
	}
	trend := make([]float64, len(times))
	for i, t := range times {
		hoursAgo := float64(max(horizon-t, 0)) / float64(time.Hour.Milliseconds())
		trend[i] = math.Pow(1+hoursAgo, power)
	}
	c.trends[m] = trend
	return trend
}

// shareOf returns the part of a histogram's observations that a bucket holds, and
// 1 for any other series.
func (m *metric) shareOf(set labels.Labels) float64 {
	bound, _ := strconv.ParseFloat(set.Get(labels.BucketLabel), 64)
	switch {
	case !m.histogram || math.IsInf(bound, 1):
		return 1
	case slices.ContainsFunc(m.reads, func(r *read) bool { return r.matchers[labels.BucketLabel] != nil }):
		return fastShare
	default:
		return m.evenShare(bound)
	}
}
