package promql

import (
	"strconv"
	"time"
)

// Payload is what every candidate of a [Problem] carries.
type Payload struct {
	Operator Operator
	// Rule is the sharing rule that offers this way to compute the group. It is
	// empty for the way that needs no rule, and for a rule's producers.
	Rule Rule
}

// Operator is one of the operator types of this package. Each is a function of
// an evaluation time t and of its candidate's inputs at t, except that
// [Subquery] and [Retain] pick the times of their input, and [Source], [Buffer],
// [Tumble] and [Retain] give data for all times. A value is one of:
//
//   - samples: series with all their samples, stale markers included;
//   - a PromQL scalar, string, instant vector or range vector;
//   - states: one state of a [Family] per series or group that has a value;
//   - a chain: states for each window (i·width, (i+1)·width] of Unix time;
//   - steps: an instant vector for each multiple of a step.
//
// Series keep __name__ through scans, states and chains.
type Operator interface {
	// String names the operator with all of its arguments.
	String() string
	operator()
}

// Source gives the samples of one metric. It has no input.
type Source struct {
	// Selector has matchers on __name__ only, and none if the source stands for
	// a selector that names no metric.
	Selector Selector
}

// Buffer holds in memory the samples of its input that Selector matches. Where
// raw data is not retained, it serves the readers that no state can serve.
type Buffer struct{ Selector Selector }

// Scan reads the series that Selector matches from its input's samples, as a
// PromQL selector does. With a range it gives a range vector without stale
// markers. Without one it gives an instant vector: each series' last sample
// within [Lookback], unless that is a stale marker.
type Scan struct {
	Selector Selector
	Window   Window
	// Labels are the labels that readers use. There is a row per series even if
	// rows agree on them, so an executor may as well keep every label.
	Labels Grouping
	// Ends, if set, leaves out the samples of each window of that width that
	// lies wholly within the range. What remains is for a [Stitch].
	Ends time.Duration
	// FanOut is set if the metric has blocks. It does not change the result.
	FanOut *FanOut
}

// Project keeps only Labels on each row of an instant [Scan]. Rows never merge.
type Project struct{ Labels Grouping }

// Slice cuts a range vector to a shorter Window with the same end, and drops
// the series left empty.
type Slice struct {
	Window Window
	// Matchers, if any, picks series from the scan of a wider selection.
	Matchers Selector
}

// Filter keeps the series that Matchers match: of a scan, of per-series states,
// or of the result of a range function. It then projects as [Project] does.
type Filter struct {
	Matchers Selector
	Labels   Grouping
}

// Evaluate applies one PromQL operator to its inputs.
type Evaluate struct {
	// Expr is PromQL whose only selectors are placeholders, named by
	// [Placeholder]. Operands that read no data are written out in it.
	//
	//	sum by (job) (__input0__)                 an instant vector
	//	__input0__ / scalar(__input1__)           a scalar, as one sample with no labels
	//	deriv(__input0__[1h] offset 5m)           a range vector, with its own window
	//
	// A placeholder selects its input's series with their own labels, __name__
	// or none: instant samples stamped t, and range samples at their own times.
	Expr string
}

// Placeholder returns the metric name that stands for input i in an [Evaluate].
func Placeholder(i int) string { return "__input" + strconv.Itoa(i) + "__" }

// Verbatim evaluates Expr on its inputs' samples. It is for what depends on a
// selector itself and not only on its value: timestamp, absent and their like
// of a selector, info, and anchored or smoothed selectors.
type Verbatim struct{ Expr string }

// Subquery evaluates its input, an instant vector, at each multiple of Step in
// Window, and gives the results as a range vector.
type Subquery struct {
	Window Window
	Step   time.Duration
}

// Retain evaluates its input, an instant vector, once at each multiple of Step as
// that time comes, and keeps the results.
type Retain struct{ Step time.Duration }

// Recall reads the steps of a [Retain]. With a range it gives those in Window as
// a range vector, as a [Subquery] would. Without one it gives the step at t.
type Recall struct{ Window Window }

// Summarize builds one state for each series of a range vector.
type Summarize struct {
	Family Family
	Size   Size
}

// Collect builds one state for each group of an instant vector.
type Collect struct {
	Family   Family
	Size     Size
	Grouping Grouping
	// Keys are the labels whose values make an item of a [HashSet], a
	// [HyperLogLog] or a [CountMin]. Other families take the rows' values.
	Keys []string
	// Count makes a [CountMin] add 1 for a row instead of its value.
	Count bool
}

// Tumble builds a chain from the samples that Selector matches, leaving out
// stale markers.
type Tumble struct {
	Selector Selector
	Family   Family
	Size     Size
	Width    time.Duration
	OnDisk   bool
}

// Merge gives per-series states over Window by merging, oldest first, the
// windows of its input chain that make it up exactly. Sketches come out as
// large as the chain's, which are at least Size.
type Merge struct {
	Family Family
	Size   Size
	Window Window
	Width  time.Duration
	// Matchers, if any, picks series from the chain of a wider selection.
	Matchers Selector
}

// Stitch gives per-series states over Window from two or more levels. The middle
// is every window of the second input, a chain of width Wide, that lies wholly
// within Window. Each further input, a chain of a width in Between, covers
// likewise what the wider ones leave. The two ends that remain come from the
// first input: a chain of width Narrow or, if Narrow is 0, a [Scan] of the ends.
// Parts merge oldest first. Each chain's sketches are at least Size, and they
// may differ.
type Stitch struct {
	Family Family
	Size   Size
	Window Window
	Wide   time.Duration
	// Between is widest first. Each width divides the one before it, and Wide.
	Between []time.Duration
	Narrow  time.Duration
	// Matchers, if any, picks series from the chains of a wider selection.
	Matchers Selector
}

// Finalize turns states into the instant vector that Function would give on
// what they summarize, or an estimate of it. Per-series states lose __name__,
// __type__ and __unit__, except for last_over_time. A group's labels are those
// of its [Collect].
type Finalize struct {
	// Function is one of:
	//
	//	Sum                   sum_over_time, count_over_time, avg_over_time, present_over_time
	//	Last                  last_over_time
	//	Min, Max              min_over_time, max_over_time
	//	Counter               rate, increase, delta
	//	Sort, KLL, DDSketch   quantile_over_time, quantile
	//	HashSet, HyperLogLog  count: the number of distinct items
	//	CountMin              topk: a row per item, labelled with its keys
	Function string
	Family   Family
	// Size is the least that the input's sketches must have.
	Size Size
	// Parameter is a quantile's rank, or the k of topk.
	Parameter float64
	// Window is what per-series states cover. A counter extrapolates over it.
	Window Window
}

// Regroup keeps the rows of a finer aggregation that Matchers match, and
// aggregates them again.
type Regroup struct {
	// Aggregation is sum, min, max or group. Counts are regrouped by sum.
	Aggregation string
	Grouping    Grouping
	Matchers    Selector
}

// Limit keeps the K best rows in each group of a longer ranking, as topk does,
// or bottomk if Bottom is set.
type Limit struct {
	K        int
	Bottom   bool
	Grouping Grouping
}

func (Source) operator()    {}
func (Buffer) operator()    {}
func (Scan) operator()      {}
func (Project) operator()   {}
func (Slice) operator()     {}
func (Filter) operator()    {}
func (Evaluate) operator()  {}
func (Verbatim) operator()  {}
func (Subquery) operator()  {}
func (Retain) operator()    {}
func (Recall) operator()    {}
func (Summarize) operator() {}
func (Collect) operator()   {}
func (Tumble) operator()    {}
func (Merge) operator()     {}
func (Stitch) operator()    {}
func (Finalize) operator()  {}
func (Regroup) operator()   {}
func (Limit) operator()     {}
