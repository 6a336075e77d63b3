// Package synth makes seeded series on which a set of PromQL expressions gives
// results, and on which a wrong rewrite gives other results.
//
// Labels follow from the selectors, groupings and joins. Values follow from
// the constants that the expressions compare with. The series have counter
// resets, gaps, stale markers, churn, jitter, samples on round times, NaNs, an
// incident, and near misses that fail one matcher.
package synth

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/verify/memstore"
)

// Query is an expression that will read the series.
type Query struct {
	Expr parser.Expr
	// Times lists when it will be evaluated. Samples come at the metric's
	// interval near these times, and more thinly in the depth of a long range.
	Times []time.Time
	// Record is set if the caller will store the results under that name. The
	// metric then gets no series, and its readers shape the rule's inputs.
	Record string
}

// Options tunes [Generate]. The zero value is the default.
type Options struct {
	Seed uint64
	// Series is how many targets each expression gets. The default is 6. A
	// selector also sees those of other expressions, and a few variants.
	Series int
	// Metric, if set, says what is known of a metric.
	Metric func(name string) Metric
	// Incident, if set, replaces the hazards: the series are smooth but for it, and
	// have every sample as far back as they are read.
	Incident *Incident
}

// Metric is what the series of one name must keep to.
type Metric struct {
	// SampleInterval defaults to 15s.
	SampleInterval time.Duration
	NonNegative    bool
	// NativeHistograms makes most series native histograms, and leaves some floats.
	NativeHistograms bool
}

// DefaultSeries is the default of [Options.Series].
const DefaultSeries = 6

// MaxSamples is the most samples that [Generate] makes: 1.6 GB of them.
const MaxSamples = 100_000_000

// MaxSeries is the most targets for one expression.
const MaxSeries = 10_000

// Generate returns series for the queries. Equal arguments give equal series.
func Generate(ctx context.Context, queries []Query, opts Options) (*memstore.Store, error) {
	if opts.Series < 0 || opts.Series > MaxSeries {
		return nil, fmt.Errorf("the count of series is %d, not between 1 and %d", opts.Series, MaxSeries)
	}
	w := survey(queries)
	w.assignLabels(queries)
	w.populate(cmp.Or(opts.Series, DefaultSeries), opts.Seed)

	tell, store := newStory(queries, opts.Seed).tell, &memstore.Store{}
	if opts.Incident != nil {
		tell = newCalm(*opts.Incident, queries, opts.Seed).tell
	}
	samples := 0
	for _, name := range slices.Sorted(maps.Keys(w.metrics)) {
		m := w.metrics[name]
		if opts.Metric != nil {
			m.Metric = opts.Metric(name)
		}
		m.SampleInterval = max(cmp.Or(m.SampleInterval, 15*time.Second), time.Millisecond)
		times := m.scrapeTimes(opts.Incident != nil)
		if samples += len(times) * len(m.series); samples > MaxSamples {
			return nil, fmt.Errorf("the series need more than %d samples: ask for fewer series, or check fewer queries at once", MaxSamples)
		}
		for _, set := range m.series {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			series := tell(m, set, times)
			if m.NativeHistograms && mix(opts.Seed, hashOf(set.String()))%4 > 0 {
				series = m.asHistograms(series)
			}
			store.Put(series)
		}
	}
	return store, nil
}
