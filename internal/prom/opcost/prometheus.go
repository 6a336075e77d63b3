package opcost

// Prometheus returns the times of a stock server.
//
// `go run ./internal/tools/figures/costs prometheus` measures and rewrites them.
func Prometheus() Engine {
	return Engine{
		Selector:     66000.0,
		ScanSeries:   2900.0,
		ScanSample:   38.0,
		StepRow:      7.2,
		FirstRow:     540.0,
		Call:         3000.0,
		FunctionRow:  400.0,
		JoinRow:      350.0,
		RelabelRow:   270.0,
		AggregateRow: 36.0,
		AggregateKey: 13.0,
		WindowRow:    67.0,
		WindowSample: 1.2,
		RangeSample:  6.0,
		DecodeBucket: 19.0,
		AddBucket:    140.0,
	}
}
