// Package opcost says what each operator of the PromQL front end costs.
//
// `go run ./internal/tools/figures/costs table` measures the reference executor and
// rewrites the times in this file, but for those that are marked as assumed.
package opcost

import "math"

// Reading, in nanoseconds.
const (
	// ScanSeries seeks in one series, and ScanSample decodes one of its samples.
	ScanSeries = 1200.0
	ScanSample = 23.0
	// FilterRow picks one series that matches.
	FilterRow = 67.0
	// ProjectRow drops labels from one row, and SliceRow cuts one series to a shorter range.
	ProjectRow = 22.0
	SliceRow   = 34.0
)

// PromQL operators that are evaluated as written, in nanoseconds.
const (
	// Call starts one operator, whatever its rows.
	Call = 12000.0
	// FunctionRow applies a function or a scalar operator to one row.
	FunctionRow = 450.0
	// RangeSample is one sample under a range function that has no state family.
	RangeSample = 33.0
	// JoinRow is one row on either side of an operator between two vectors.
	JoinRow = 780.0
	// A hash aggregate pays AggregateRow per row, and AggregateKey for each key
	// after the first.
	AggregateRow = 350.0
	AggregateKey = 23.0
	// SortRow is paid per row and per doubling of the rows sorted or ranked.
	SortRow = 6.2
)

// Adding one value to a state, in nanoseconds.
const (
	// CollectRow finds the state of a row's group.
	CollectRow        = 26.0
	UpdateAccumulator = 3.5
	UpdateCounter     = 1.3
	UpdateKLL         = 51.0
	UpdateDDSketch    = 49.0
	UpdateHashSet     = 150.0
	UpdateHyperLogLog = 47.0
	// A Count-Min sketch pays CountMinItem, and UpdateCountMin for each of its rows.
	CountMinItem   = 600.0
	UpdateCountMin = 4.5
)

// Merging one state into another, in nanoseconds.
const (
	MergeMinMax  = 6.9
	MergeSum     = 12.0
	MergeCounter = 17.0
	// A sketch pays for each byte read.
	MergeKLLByte      = 1.7
	MergeDDSketchByte = 2.0
)

// Closing a window and reading a result, in nanoseconds per state.
const (
	CloseExact     = 210.0
	CloseSketch    = 300.0
	FinalizeExact  = 160.0
	FinalizeSketch = 2200.0
	// FinalizeBucket is paid for each bucket of a DDSketch.
	FinalizeBucket = 35.0
	// SketchByte reads one register of a HyperLogLog.
	SketchByte = 3.9
)

// Assumed, in nanoseconds.
const (
	// ScanByte is the time to read a byte. Its cost is the price of a scanned byte.
	ScanByte = 0.1
	// ShareRow holds one row for the other queries of an evaluation, and
	// AggregateMeasure is one value that an aggregate keeps for a row. Both are
	// too small to measure, and break ties.
	ShareRow         = 1.0
	AggregateMeasure = 4.0
)

// ChunkSamples is how many samples are compressed together. A reader decodes a
// chunk from its start.
const ChunkSamples = 120

// Sizes, in bytes.
const (
	SampleBytes      = 16.0
	LabelBytes       = 16.0
	ValueBytes       = 8.0
	AccumulatorBytes = 56.0
	// A KLL sketch or a DDSketch takes its base, and ValueBytes per item or bucket.
	KLLBaseBytes      = 744.0
	DDSketchBaseBytes = 200.0
)

// DDSketchBuckets returns the most buckets that a DDSketch fills, if a series
// spans four orders of magnitude.
func DDSketchBuckets(alpha float64) float64 { return math.Log(1e4) / (2 * alpha) }
