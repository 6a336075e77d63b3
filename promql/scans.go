package promql

import (
	"slices"

	"github.com/planselect/planselect/internal/prom/estimate"
	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// addScans lets each scan read its samples.
func addScans(sp *space) {
	for n := range sp.nodes.all {
		if !n.isScan() {
			continue
		}
		w, in := scanWork(sp, n), sp.storage.samples(n)
		trees := sp.storage.treesOf(n.selector())
		if len(trees) == 0 {
			sp.add(sp.candidate(n.group, Payload{Operator: n.scan()}, w, in))
		}
		for _, t := range trees {
			addFanOut(sp, n, t, w, in)
		}
	}
}

// scanWork returns the work of a scan in one request. Where its windows overlap
// from one point to the next, it decodes the samples that they share once.
func scanWork(sp *space, scan *node) work {
	f, times := scan.frame, sp.times
	read := readInRequest(sp, scan)
	perSample := times.ScanSample + read.Buckets*times.DecodeBucket
	return work{
		once: times.Selector + read.Series*(times.ScanSeries+read.Samples*perSample) +
			(f.points-1)*scan.shape.Series*times.StepRow,
		scannedBytes: scan.bytesOf(read),
	}
}

// readInRequest returns the series and samples that a scan decodes in one request.
func readInRequest(sp *space, scan *node) *estimate.Shape {
	f, window := scan.frame, scan.shape
	if f.points == 1 {
		return window
	}
	read := sp.nodes.estimator.Select(scan.selector(), f.extent+rangeOf(scan))
	if read.Series == 0 {
		return &read
	}
	if scan.ends > 0 {
		// Each of the two ends moves along the extent.
		read.Samples = min(read.Samples, 2*read.SamplesIn(f.extent+scan.ends))
	}
	// Between windows that lie far apart, whole chunks are skipped.
	apart := window.Series * (f.points*window.Samples + (f.points-1)*opcost.ChunkSamples/2)
	read.Samples = min(read.Samples, apart/read.Series)
	return &read
}

// narrowScans finds the scans that hold the series and labels of several others
// over the same window, and asks the rules how to get each from there.
func narrowScans(sp *space) {
	var alike buckets[*node, *node]
	for n := range sp.nodes.all {
		if n.isScan() && n.ends == 0 {
			alike.file(sp.nodes.rescan(n, view{widest(n.selector()), normal.AllLabels()}), n.group, n)
		}
	}
	for b, wanted := range whileSound(sp.draft, alike.all()) {
		views := make([]view, len(wanted))
		for i, n := range wanted {
			views[i] = view{n.selector(), n.labels}
		}
		for _, c := range whileSound(sp.draft, slices.All(covers(sp, views))) {
			narrowFrom(sp, sp.nodes.rescan(b.alike, c.view), b.schedule, pick(wanted, c.serves))
		}
	}
}

func narrowFrom(sp *space, wider *node, schedule memo.Schedule, wanted []*node) {
	var served []*node
	var steps []step
	for _, n := range wanted {
		if s, ok := sp.rules.narrow(sp, n, wider); ok || n == wider {
			served, steps = append(served, n), append(steps, s)
		}
	}
	if len(served) < 2 {
		return
	}
	sp.nodes.produce(wider, schedule, served)
	for i, n := range served {
		if n != wider {
			sp.derive(n, wider, steps[i])
		}
	}
}

// widest returns the whole metric of a selector that names one. Any other
// selector has no wider one.
func widest(s normal.Selector) normal.Selector {
	if s.Name() == "" {
		return s
	}
	return s.Metric()
}
