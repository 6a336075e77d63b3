package promql

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Metric holds the statistics of one metric. A zero value means that the figure
// is not known. For a recorded name, what is left out follows from the rules
// that record it.
type Metric struct {
	// Series counts the series that are present at one moment.
	Series int
	// Absent is set if the server has no series of the metric. Series is then 0.
	Absent bool
	// Partial is set if a server answered for only some of its data, or not at
	// all. The counts are then lower bounds, and nothing here shows that a
	// rewrite is safe.
	Partial bool
	// SampleInterval is the time between two samples of the densest series, and
	// SparsestInterval that of the sparsest. Only the latter says that a window
	// holds samples of every series.
	SampleInterval   time.Duration
	SparsestInterval time.Duration
	// NonNegative allows the sketches that need it.
	NonNegative bool
	// NativeHistograms is set if any sample can be a native histogram. No state
	// summarizes such a metric, and no sum of it is staged.
	NativeHistograms bool
	// Buckets is the number of buckets in such a sample.
	Buckets int
	// Labels counts the distinct values of each label.
	Labels map[string]int
	// Selections holds what was counted of parts of the metric, and over time.
	Selections []Selection
	// History is how far back every rule that records this name has samples,
	// with no gap.
	History time.Duration
	Writers Writers
	Blocks  Blocks
}

// Writers says what writes a recorded name.
type Writers uint8

const (
	// UnknownWriters means that nobody has looked.
	UnknownWriters Writers = iota
	// OwnRulesOnly means that every series is one that the workload's rules
	// record, with no label added.
	OwnRulesOnly
	// OtherWriters means that some series are not: they are scraped, federated,
	// recorded by other rules or relabelled by the ruler.
	OtherWriters
)

// Selection is what a selector matches in one window of time. Unlike an estimate
// from [Metric.Labels], it sees skew (some label values have more series than
// others) and churn (series come and go). Its counts are all known: 0 means none.
type Selection struct {
	// Matchers leaves out the metric's name, and is empty for the whole metric.
	Matchers Selector
	// Window is the range of the selector, and 0 for an instant selector.
	Window time.Duration
	// Series counts the series that have a sample in the window.
	Series int
	// Samples counts their samples. With no window it equals Series.
	Samples int
	// Groups holds the outputs of some aggregations of those series.
	Groups []GroupCount
}

// GroupCount is the number of series that an aggregation gives.
type GroupCount struct {
	Grouping Grouping
	Series   int
}

// Blocks describes the pieces that a scan of a metric reads and merges. The
// zero value is a local scan.
type Blocks struct {
	// Count is a number of equal blocks. With Sizes it must be 0 or their number.
	Count int
	// Sizes holds each block's bytes.
	Sizes []int64
}

func (m Metric) validate() error {
	for _, label := range slices.Sorted(maps.Keys(m.Labels)) {
		if m.Labels[label] < 1 {
			return fmt.Errorf("label %q has %d values, but must have at least 1", label, m.Labels[label])
		}
	}
	for i, s := range m.Selections {
		if err := s.validate(); err != nil {
			return fmt.Errorf("selection %d: %w", i+1, err)
		}
	}
	switch {
	case m.Absent && m.Series > 0:
		return fmt.Errorf("it is absent, but has %d series", m.Series)
	case m.Writers > OtherWriters:
		return fmt.Errorf("no such kind of writers: %d", m.Writers)
	}
	return cmp.Or(
		m.Blocks.validate(),
		checkStatistics(m.Series, m.SampleInterval),
		checkMilliseconds("the sparsest interval", m.SparsestInterval),
		checkNumber("the number of buckets", float64(m.Buckets), maxSeries),
		checkDuration("the history", m.History))
}

// maxWindowSamples bounds the samples of a [Selection].
const maxWindowSamples = 1e15

func (s Selection) validate() error {
	if slices.Contains(s.Matchers, nil) {
		return errors.New("a matcher is nil")
	}
	for _, g := range s.Groups {
		if err := checkNumber("the number of groups "+g.Grouping.String(), float64(g.Series), maxSeries); err != nil {
			return err
		}
	}
	return cmp.Or(
		checkMilliseconds("the window", s.Window),
		checkNumber("the number of series", float64(s.Series), maxSeries),
		checkNumber("the number of samples", float64(s.Samples), maxWindowSamples))
}

func (b Blocks) validate() error {
	if b.Count != 0 && len(b.Sizes) > 0 && b.Count != len(b.Sizes) {
		return fmt.Errorf("%d blocks are counted, but %d have a size", b.Count, len(b.Sizes))
	}
	if i := slices.IndexFunc(b.Sizes, func(size int64) bool { return size < 0 }); i >= 0 {
		return fmt.Errorf("block %d has a negative size", i+1)
	}
	return checkNumber("the number of blocks", float64(b.count()), maxBlocks)
}
