package opcost

// Engine holds the times, in nanoseconds, of the operators that every PromQL
// engine has. A request is one query, and has one or more steps.
type Engine struct {
	// Once in a request, a selector takes Selector, ScanSeries for each series, and
	// ScanSample for each sample that it decodes. Each further step takes StepRow
	// for each series.
	Selector, ScanSeries, ScanSample, StepRow float64
	// Once in a request, an operator takes FirstRow for each row of its input.
	FirstRow float64
	// At each step it takes Call, and one of the times below for each row.
	Call float64
	// FunctionRow is for a function or a scalar operator, JoinRow for either side of
	// an operator between two vectors, and RelabelRow for a function that regroups
	// or rewrites labels, such as histogram_quantile.
	FunctionRow, JoinRow, RelabelRow float64
	// A hash aggregate pays AggregateKey for each key after the first.
	AggregateRow, AggregateKey float64
	// A range function takes WindowRow, and for each sample in its window
	// WindowSample if it only adds or compares them, and else RangeSample. An engine
	// with no WindowSample computes the former through the state families.
	WindowRow, WindowSample, RangeSample float64
	// A native histogram adds DecodeBucket to a sample decoded, and AddBucket to a
	// sample or a row that is computed with, for each of its buckets.
	DecodeBucket, AddBucket float64
}

// Executor returns the times of the reference executor. It hands native
// histograms to Prometheus's engine.
func Executor() Engine {
	server := Prometheus()
	return Engine{
		ScanSeries: ScanSeries, ScanSample: ScanSample, StepRow: SliceRow,
		Call: Call, FunctionRow: FunctionRow, JoinRow: JoinRow, RelabelRow: JoinRow,
		AggregateRow: AggregateRow, AggregateKey: AggregateKey,
		WindowRow: FunctionRow, RangeSample: RangeSample,
		DecodeBucket: server.DecodeBucket, AddBucket: server.AddBucket,
	}
}
