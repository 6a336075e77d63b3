package promql

import "github.com/planselect/planselect/memo"

// Problem is a workload as a memo.
type Problem struct {
	Memo *memo.Memo
	// Queries holds, for each query of the memo, its index in [Workload.Queries].
	Queries []int
	// Skipped lists the other queries, in the workload's order.
	Skipped []Skipped
	// Assumptions lists the defaults that were used, by statistic and subject.
	Assumptions []Assumption
	// Warnings names the queries that read a metric which the server lacks, each
	// after its source.
	Warnings []string
	// Baseline is nil if the deployment retains no raw data.
	Baseline *Baseline
}

// Payload returns what a candidate of the problem's memo computes.
func (p *Problem) Payload(id memo.CandidateID) Payload {
	payload, _ := p.Memo.Candidate(id).Payload.(Payload)
	return payload
}

// Skipped is a query, or a whole file of them, that is left out.
type Skipped struct {
	// Name and Expr are empty where they are not known.
	Name string `json:"name,omitempty"`
	Expr string `json:"expr,omitempty"`
	// Source is a path, with ":line" where there is one.
	Source string `json:"source"`
	Reason string `json:"reason"`
	// Query indexes [Workload.Queries], for an entry of [Problem.Skipped].
	Query int `json:"-"`
}

// String returns "source: reason".
func (s Skipped) String() string { return s.Source + ": " + s.Reason }

// Baseline is the cost per second of answering each query alone, exactly and
// from raw data. With [Deployment.Prometheus], it is what a stock server pays.
type Baseline struct {
	// Total is the sum of Queries and Retention.
	Total float64
	// Queries follows the memo's queries.
	Queries []float64
	// Retention pays, once, for the raw data that the queries read. With
	// [Deployment.Prometheus] it is 0.
	Retention float64
}

// Assumption is a default that stood in for something a workload left out.
type Assumption struct {
	Statistic Statistic
	// Subject is a query's name for [AssumedInterval], and a metric otherwise.
	Subject string
	// Value is the default, as in "1000" or "15s".
	Value string
}

// Statistic names what was assumed.
type Statistic string

// What can be assumed.
const (
	AssumedInterval       Statistic = "interval"
	AssumedSeries         Statistic = "series"
	AssumedSampleInterval Statistic = "sample_interval"
	// AssumedLabels is for a metric with no label counts. A matcher then keeps
	// every series, and the value is the number of groups in a grouping.
	AssumedLabels Statistic = "labels"
	// AssumedBuckets is for a metric of native histograms.
	AssumedBuckets Statistic = "buckets"
)

// The kinds of group in a problem's memo.
const (
	// KindSource is samples as they arrive.
	KindSource = "source"
	// KindScan is the samples of a selector in a window.
	KindScan = "scan"
	// KindState is one family's states over a window or a vector.
	KindState = "state"
	// KindChain is one family's states for each window of one width.
	KindChain = "chain"
	// KindSteps is the values of a PromQL expression at each multiple of a step.
	KindSteps = "steps"
	// KindResult is the value of a PromQL expression.
	KindResult = "result"
)
