// Package opcost says what each operator of the PromQL front end costs.
package opcost

// Reading, in nanoseconds.
const (
	// ScanSeries finds one series, and ScanSample decodes one of its samples.
	ScanSeries = 20.0
	ScanSample = 1.0
	// ScanByte is the time to read a byte. Its cost is the price of a scanned byte.
	ScanByte = 0.1
	// FilterRow picks one series that matches, through an index.
	FilterRow = 4.0
	// ProjectRow drops labels from one row, and SliceRow cuts one series to a shorter range.
	ProjectRow = 1.0
	SliceRow   = 2.0
	// ShareRow holds one row for the other queries of an evaluation.
	ShareRow = 1.0
)

// PromQL operators that are evaluated as written, in nanoseconds.
const (
	// Call starts one operator, whatever its rows.
	Call = 0.0
	// FunctionRow applies a function or a scalar operator to one row.
	FunctionRow = 10.0
	// RangeSample is one sample under a range function that has no state family.
	RangeSample = 29.0
	// JoinRow is one row on either side of an operator between two vectors.
	JoinRow = 44.0
	// A hash aggregate pays AggregateRow per row, AggregateKey for each key
	// after the first, and AggregateMeasure for each value that it keeps.
	AggregateRow     = 16.0
	AggregateKey     = 28.0
	AggregateMeasure = 4.0
	// SortRow is paid per row and per doubling of the rows sorted or ranked.
	SortRow = 5.5
)

// Adding one value to a state, in nanoseconds.
const (
	UpdateAccumulator = 29.0
	UpdateCounter     = 33.0
	UpdateKLL         = 84.0
	UpdateDDSketch    = 210.0
	UpdateHashSet     = 20.0
	UpdateHyperLogLog = 12.0
	// UpdateCountMin is paid per row of the sketch.
	UpdateCountMin = 4.0
)

// Merging one state into another, in nanoseconds.
const (
	MergeMinMax   = 125.0
	MergeSum      = 230.0
	MergeCounter  = 350.0
	MergeDDSketch = 2500.0
	// A KLL sketch pays MergeKLL, and MergeKLLByte for each byte read.
	MergeKLL     = 360.0
	MergeKLLByte = 0.1
)

// Closing a window and reading a result, in nanoseconds per state.
const (
	CloseExact     = 1500.0
	CloseSketch    = 2500.0
	FinalizeExact  = 20.0
	FinalizeSketch = 500.0
	// SketchByte clears and reads one byte of a HyperLogLog or Count-Min sketch.
	SketchByte = 0.1
)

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
