package synth

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/promql"
)

// spellScrapes is how long a series keeps one behaviour: 12 minutes at 15s.
const spellScrapes = 48

// story is what happens to all series, placed among the evaluation times.
type story struct {
	seed uint64
	// In the outage, the metrics whose absence is tested have no series.
	outage period
	// In the incident, a third of the series jump and a third drop to zero.
	incident period
	// NaNs come last, since one spoils every sum whose range holds it.
	nansFrom int64
}

type period struct{ from, to int64 }

func (p period) holds(t int64) bool { return p.from < t && t <= p.to }

func newStory(queries []Query, seed uint64) story {
	var times []int64
	for _, q := range queries {
		for _, t := range q.Times {
			times = append(times, t.UnixMilli())
		}
	}
	if len(times) == 0 {
		return story{seed: seed}
	}
	slices.Sort(times)
	at := func(share float64) int64 { return times[int(share*float64(len(times)-1))] }
	return story{seed: seed, outage: period{at(0.2), at(0.35)}, incident: period{at(0.5), at(0.65)}, nansFrom: at(0.8)}
}

// spell is how a series behaves for a while.
type spell struct {
	// level is a gauge's value, or a counter's rise per second.
	level float64
	// noise is the spread of the logarithm of the level.
	noise float64
	// flaps is set if the level is zero at every other scrape.
	flaps bool
	// down is set if the series is missing, and marked if a stale marker says so.
	down, marked bool
	// skew shapes a histogram: the higher, the more falls in the last buckets.
	skew float64
}

func (m *metric) drawSpell(rng *rand.Rand) spell {
	s := spell{down: rng.IntN(10) == 0, marked: rng.IntN(3) > 0, skew: math.Exp(2 * rng.NormFloat64())}
	switch kind := rng.IntN(10); {
	case kind < 2:
	case kind < 4:
		s.level, s.flaps = 1, rng.IntN(3) == 0
	case kind < 6 && len(m.constants) > 0:
		s.level = m.constants[rng.IntN(len(m.constants))] * []float64{0.5, 1, 2, 8}[rng.IntN(4)]
	default:
		s.level, s.noise = math.Pow(10, 4*rng.Float64()-1), 0.5
		if rng.IntN(8) == 0 {
			s.level = -s.level
		}
	}
	if !(math.Abs(s.level) < 1e15) {
		s.level = 1
	}
	if m.NonNegative || m.counter || m.histogram {
		s.level = math.Abs(s.level)
	}
	return s
}

// tell returns the samples of one series. The buckets of a histogram draw the
// same random numbers, so they stay cumulative.
func (s story) tell(m *metric, set labels.Labels, times []int64) promql.Series {
	identity, bucket := set, 1.0
	if m.histogram {
		bound, _ := strconv.ParseFloat(set.Get(labels.BucketLabel), 64)
		bucket = m.evenShare(bound)
		identity = labels.NewBuilder(set).Del(labels.BucketLabel).Labels()
	}
	rng := rand.New(rand.NewPCG(s.seed, hashOf(identity.String())))
	var (
		interval     = m.SampleInterval.Milliseconds()
		life         = s.drawLife(rng)
		jitters      = rng.IntN(2) == 0
		hasNaNs      = rng.IntN(6) == 0
		inIncident   = []float64{0, 1, 100}[rng.IntN(3)]
		points       = make([]promql.FPoint, 0, len(times))
		now          spell
		share, total float64
		up           bool
	)
	for i, t := range times {
		if i%spellScrapes == 0 {
			now = m.drawSpell(rng)
			share = math.Pow(bucket, now.skew)
		}
		v := now.level
		if now.noise > 0 {
			v *= math.Exp(now.noise * rng.NormFloat64())
		}
		if now.flaps && i%2 == 0 {
			v = 0
		}
		if s.incident.holds(t) {
			v *= inIncident
		}
		if m.counter {
			if rng.IntN(150) == 0 {
				total = 0
			}
			total += quantize(v * share * float64(t-times[max(i-1, 0)]) / 1000)
			v = total
		} else {
			v = quantize(v * share)
		}
		if hasNaNs && t > s.nansFrom && rng.IntN(12) == 0 {
			v = math.NaN()
		}
		gone := !life.holds(t) || m.vanishes && s.outage.holds(t)
		if jitters {
			t += rng.Int64N(interval/5+1) - interval/10
		}
		switch wasUp := up; {
		case gone || now.down:
			if up = false; wasUp && (gone || now.marked) {
				points = append(points, promql.FPoint{T: t, F: math.Float64frombits(value.StaleNaN)})
			}
		case rng.IntN(40) > 0: // Else the scrape is missed.
			up, points = true, append(points, promql.FPoint{T: t, F: v})
		}
	}
	return promql.Series{Metric: set, Floats: points}
}

// drawLife returns when a series exists: most always, some until or from a
// time around the incident.
func (s story) drawLife(rng *rand.Rand) period {
	life := period{math.MinInt64, math.MaxInt64}
	switch turn := s.outage.from + rng.Int64N(s.nansFrom-s.outage.from+1); rng.IntN(10) {
	case 0:
		life.from = turn
	case 1:
		life.to = turn
	}
	return life
}

// quantize rounds to a multiple of 2⁻¹⁰. Sums of such values are exact in any
// order, so a rewrite that only reorders them cannot flip a comparison.
func quantize(v float64) float64 { return math.Round(v*1024) / 1024 }

func hashOf(text string) uint64 { return xxhash.Sum64String(text) }

func mix(a, b uint64) uint64 { return rand.NewPCG(a, b).Uint64() }
