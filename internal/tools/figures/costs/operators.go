//go:build unix

package main

import (
	"context"
	"math"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/promql"
)

// entry is a constant of package opcost.
type entry struct {
	name, per   string
	nanoseconds float64
}

// table measures entries. A later one may subtract the work of earlier ones.
type table struct {
	*bench
	entries []entry
}

// leastEntry keeps noise in a difference from making work free.
const leastEntry = 0.1

func (t *table) set(name, per string, nanoseconds float64) float64 {
	t.entries = append(t.entries, entry{name, per, max(nanoseconds, leastEntry)})
	return nanoseconds
}

// passes is how often the table is measured. The last has the least times of all.
const passes = 12

func measureOperators(ctx context.Context) []entry {
	t := table{bench: newBench(ctx)}
	for range passes {
		t.entries, t.taken = nil, 0
		sample := t.measureScans()
		t.measureEngine()
		t.measureAccumulators(sample)
		t.measureQuantiles(sample)
		t.measureCollectors()
	}
	return t.entries
}

// The samples of a series in a short range and in a long one.
const short, long = 20, 720

// measureScans returns the time to decode a sample.
func (t *table) measureScans() float64 {
	both := func(samples int) float64 {
		return (t.perRow(scan("m", samples)) + t.perRow(scan("m_total", samples))) / 2
	}
	t.set("ScanSeries", "series scanned", both(0))
	sample := (both(long) - both(short)) / (long - short)
	// The planner charges for a sample's bytes besides.
	t.set("ScanSample", "sample decoded", sample-opcost.SampleBytes*opcost.ScanByte)
	kept := 1 / float64(dimensions[0].values)
	t.set("FilterRow", "row that a filter keeps", t.perRow(node(promql.Filter{Matchers: selector(`{job="0"}`), Labels: allLabels}, scan("m", 0)))/kept)
	t.set("ProjectRow", "row projected", t.perRow(node(promql.Project{Labels: by("job")}, scan("m", 0))))
	t.set("SliceRow", "series cut to a shorter range", t.perRow(node(promql.Slice{Window: window(short)}, scan("m", 4*short))))
	return sample
}

func (t *table) measureEngine() {
	call := t.set("Call", "operator handed to the engine", t.time(eval("abs($)", scan(`m{instance="host-0"}`, 0)), 1))
	perRow := func(expr string, samples int) float64 { return t.perRow(eval(expr, scan("m", samples))) - call/rows }
	t.set("FunctionRow", "row of a function or a scalar operator", (perRow("abs($)", 0)+perRow("$ * 2", 0))/2)
	ranged := func(samples int) float64 {
		return perRow("changes($"+window(samples).String()+")", samples) + perRow("deriv($"+window(samples).String()+")", samples)
	}
	t.set("RangeSample", "sample under a range function with no state family", (ranged(long)-ranged(short))/2/(long-short))
	t.set("JoinRow", "row on either side of a join", perRow("$ / $", 0)/2)
	oneKey := t.set("AggregateRow", "row aggregated", perRow("sum by (job) ($)", 0))
	t.set("AggregateKey", "row, for each further key", (perRow("sum by (cluster, code, job, namespace, region, service) ($)", 0)-oneKey)/5)
}

func tumble(family promql.Family, size promql.Size, samples int) tree {
	return node(promql.Tumble{Selector: selector("m"), Family: family, Size: size, Width: window(samples).Range}, node(promql.Source{}))
}

// merge covers a range of so many samples with windows of so many.
func merge(family promql.Family, size promql.Size, samples, perWindow int) tree {
	return node(promql.Merge{Window: window(samples)}, tumble(family, size, perWindow))
}

// summarize covers the long range.
func summarize(family promql.Family, size promql.Size) tree {
	return node(promql.Summarize{Family: family, Size: size}, scan("m", long))
}

func finalize(function string, states tree) tree {
	return node(promql.Finalize{Function: function, Parameter: 0.9, Window: window(short)}, states)
}

// narrow is the samples in a window of a minute.
const narrow = 4

func (t *table) measureAccumulators(sample float64) {
	var none promql.Size
	update := t.set("UpdateAccumulator", "sample added to a sum, a minimum or a maximum", t.perRow(summarize(promql.Sum, none))/long)
	t.set("UpdateCounter", "sample added to a counter state",
		t.perRow(node(promql.Summarize{Family: promql.Counter}, scan("m_total", long)))/long)
	t.set("MergeMinMax", "minimum or maximum merged", t.perRow(merge(promql.Max, none, long, narrow))/(long/narrow))
	t.set("MergeSum", "sum merged", t.perRow(merge(promql.Sum, none, long, narrow))/(long/narrow))
	t.set("MergeCounter", "counter state merged", t.perRow(merge(promql.Counter, none, long, narrow))/(long/narrow))
	t.set("CloseExact", "exact window closed", t.perWindow(tumble(promql.Sum, none, narrow))-narrow*(sample+update))
	t.set("FinalizeExact", "exact state made and read", t.time(finalize("rate", merge(promql.Counter, none, narrow, narrow)), 2)/rows)
}

func (t *table) measureQuantiles(sample float64) {
	const quantile, k, wide = "quantile_over_time", 100, 40
	kll, dd := promql.Size{K: k}, promql.Size{Alpha: 0.02}
	t.set("SortRow", "value sorted, for each doubling of their number",
		t.time(finalize(quantile, summarize(promql.Sort, promql.Size{})), 2)/rows/long/math.Log2(long))
	t.set("UpdateKLL", "sample added to a KLL sketch", t.perRow(summarize(promql.KLL, kll))/long)
	update := t.set("UpdateDDSketch", "sample added to a DDSketch", t.perRow(summarize(promql.DDSketch, dd))/long)
	perByte := func(family promql.Family, size promql.Size, baseBytes float64) float64 {
		return t.perRow(merge(family, size, long, wide)) / (long / wide) / (baseBytes + wide*opcost.ValueBytes)
	}
	t.set("MergeKLLByte", "byte of a KLL sketch merged", perByte(promql.KLL, kll, opcost.KLLBaseBytes))
	t.set("MergeDDSketchByte", "byte of a DDSketch merged", perByte(promql.DDSketch, dd, opcost.DDSketchBaseBytes))
	t.set("CloseSketch", "window of a sketch closed",
		(t.perWindow(tumble(promql.KLL, kll, narrow))+t.perWindow(tumble(promql.DDSketch, dd, narrow))-narrow*update)/2-narrow*sample)
	t.set("FinalizeSketch", "sketch read", t.perRow(finalize(quantile, summarize(promql.KLL, kll))))
	t.set("FinalizeBucket", "bucket of a DDSketch read",
		t.perRow(finalize(quantile, summarize(promql.DDSketch, dd)))/opcost.DDSketchBuckets(dd.Alpha))
}

func (t *table) measureCollectors() {
	collect := func(family promql.Family, size promql.Size) tree {
		return node(promql.Collect{Family: family, Size: size, Grouping: by("job"), Keys: []string{"instance"}}, scan("m", 0))
	}
	row := t.set("CollectRow", "row given to its group's state", t.perRow(collect(promql.Max, promql.Size{})))
	t.set("UpdateHashSet", "item added to a hash set", t.perRow(collect(promql.HashSet, promql.Size{}))-row)
	t.set("UpdateHyperLogLog", "item added to a HyperLogLog", t.perRow(collect(promql.HyperLogLog, promql.Size{Registers: 256}))-row)
	const registers = 1 << 13
	t.set("SketchByte", "register of a HyperLogLog read",
		t.time(node(promql.Finalize{}, collect(promql.HyperLogLog, promql.Size{Registers: registers})), 1)/float64(dimensions[0].values*registers))
	const shallow, deep = 5, 45
	countMin := func(depth int) float64 {
		return t.perRow(collect(promql.CountMin, promql.Size{Width: 272, Depth: depth, Heap: 10})) - row
	}
	item := countMin(shallow)
	update := t.set("UpdateCountMin", "item, for each row of a Count-Min sketch", (countMin(deep)-item)/(deep-shallow))
	t.set("CountMinItem", "item added to that sketch", item-shallow*update)
}
