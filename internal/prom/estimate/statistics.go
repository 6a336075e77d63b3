package estimate

import (
	"time"

	"github.com/planselect/planselect/internal/prom/normal"
)

// Statistics is what a workload says of its data. Package promql documents the
// figures, of which 0 means that one is not known.
type Statistics struct {
	// Metrics is keyed by [normal.Selector.Subject].
	Metrics map[string]Metric
	// The defaults stand in for what a metric or a subquery leaves out.
	DefaultSeries         float64
	DefaultSampleInterval time.Duration
	DefaultStep           time.Duration
}

// Metric holds the statistics of one metric.
type Metric struct {
	Series          float64
	Absent, Partial bool
	SampleInterval  time.Duration
	NonNegative     bool
	// Buckets is the size of a sample, if Histograms is set.
	Histograms bool
	Buckets    float64
	Labels     map[string]float64
	Counts     []Count
}

// Count is what a server counted of a selector in one window. Here 0 means none.
type Count struct {
	// Filters leaves out the metric's name.
	Filters normal.Selector
	// Window is 0 for an instant selector.
	Window          time.Duration
	Series, Samples float64
	Groups          []GroupCount
}

// GroupCount is the number of series that an aggregation gives.
type GroupCount struct {
	Grouping normal.Grouping
	Series   float64
}

// What is assumed where the statistics say nothing.
const (
	// UnknownGroups is how many groups the labels without a count make together.
	UnknownGroups = 10
	// UnknownBuckets is how many buckets a native histogram has.
	UnknownBuckets = 40
)

// Assumption names a statistic of a metric for which a default stood in.
type Assumption struct {
	Statistic Statistic
	Metric    string
}

// Statistic is a figure that can be assumed. Its value is its key in a file.
type Statistic string

// What can be assumed.
const (
	Series         Statistic = "series"
	SampleInterval Statistic = "sample_interval"
	Labels         Statistic = "labels"
	Buckets        Statistic = "buckets"
)
