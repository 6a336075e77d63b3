package promql

import (
	"cmp"
	"slices"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// filter gets a scan or a range function from that of a wider selection.
func filter(sp *space, n, wider *node, labels normal.Grouping) step {
	return step{
		rule:       WiderSelection,
		operator:   Filter{Matchers: Selector(n.selector().Minus(wider.selector())), Labels: Grouping(labels)},
		operations: sp.narrowing(opcost.FilterRow, n.shape.Series, wider.shape.Series),
	}
}

// filterScan gets a scan from one with fewer matchers.
func filterScan(sp *space, scan, wider *node) (step, bool) {
	return filter(sp, scan, wider, scan.labels), len(scan.selector()) > len(wider.selector())
}

// widenResults lets a range function's result be filtered from that of a wider
// selection.
func widenResults(sp *space) {
	var alike buckets[*node, *node]
	for n := range sp.nodes.all {
		if !n.isScan() && !n.expr.Mixed && n.selector() != nil {
			alike.file(sp.nodes.unfiltered(n), n.group, n)
		}
	}
	type pair struct{ narrow, wider *node }
	var pairs set[pair]
	for b, wanted := range whileSound(sp.draft, alike.all()) {
		for _, c := range covers(sp, wholeSeries(wanted, (*node).selector)) {
			wider, served := sp.nodes.reselect(b.alike, c.selector), pick(wanted, c.serves)
			sp.nodes.produce(wider, b.schedule, served)
			for _, n := range served {
				if n != wider {
					pairs.add(pair{n, wider})
				}
			}
		}
	}
	for _, p := range whileSound(sp.draft, slices.All(pairs.items)) {
		// The wider result may be as approximate as the one it stands in for.
		for _, t := range p.narrow.targets.items {
			p.wider.targets.add(t)
		}
		s := filter(sp, p.narrow, p.wider, normal.AllLabels())
		s.passes = []memo.ErrorMetric{memo.RankError, memo.RelativeError}
		sp.derive(p.narrow, p.wider, s)
	}
}

// widenStates lets per-series states be filtered from those of a wider
// selection over the same window.
func widenStates(sp *space) {
	type kind struct {
		scan   *node
		family Family
	}
	var alike buckets[kind, *state]
	for _, s := range sp.states.all() {
		if s.collect == nil {
			alike.file(kind{sp.nodes.unfiltered(s.input), s.family}, s.group, s)
		}
	}
	type pair struct{ narrow, wider *state }
	var pairs set[pair]
	for b, wanted := range whileSound(sp.draft, alike.all()) {
		for _, c := range covers(sp, wholeSeries(wanted, (*state).selector)) {
			wider, served := sp.states.overTime(sp.nodes.rescan(b.alike.scan, c.view), b.alike.family), pick(wanted, c.serves)
			produceState(sp.draft, wider, b.schedule, served)
			for _, s := range served {
				if s != wider {
					pairs.add(pair{s, wider})
				}
			}
		}
	}
	// Narrowest first, so that a state has all its sizes before it hands them on.
	ordered := slices.SortedStableFunc(slices.Values(pairs.items), func(a, b pair) int {
		return cmp.Compare(len(b.narrow.selector()), len(a.narrow.selector()))
	})
	for _, p := range whileSound(sp.draft, slices.All(ordered)) {
		filterState(sp, p.narrow, p.wider)
	}
}

// produceState makes a state the producer of some others on one schedule.
func produceState(d *draft, producer *state, schedule memo.Schedule, served []*state) {
	groups := make([]*group, len(served))
	for i, s := range served {
		groups[i] = s.group
	}
	readers, private := d.contextsOf(schedule, groups)
	for _, r := range readers {
		producer.readers.add(r)
	}
	producer.private = producer.private || private
}

func filterState(sp *space, s, wider *state) {
	how := filter(sp, s.input, wider.input, normal.AllLabels())
	payload, w := Payload{Operator: how.operator, Rule: how.rule}, work{operations: how.operations}
	for _, size := range s.sizes.items {
		wider.sizes.add(size)
		sp.addLater(s.candidate(sp.draft, size, payload, w, memo.Input{Group: wider.id, Require: size.requirement()}), wider.group)
	}
}

// widenBuffers lets scans read the buffer of a wider selection, whatever their
// windows and schedules.
func widenBuffers(sp *space) {
	var byMetric registry[string, []*node]
	for n := range sp.nodes.all {
		for _, scan := range n.scans() {
			if sp.storage.buffers(scan) {
				scans := byMetric.at(scan.selector().Subject())
				*scans = append(*scans, scan)
			}
		}
	}
	for _, scans := range whileSound(sp.draft, byMetric.all()) {
		for _, c := range covers(sp, wholeSeries(scans, (*node).selector)) {
			for _, n := range pick(scans, c.serves) {
				// A selector inside a [Verbatim] has no group to add to.
				if n.group != nil && len(n.selector()) > len(c.selector) {
					in := memo.Input{Group: sp.storage.buffer(c.selector).id, Keep: n.keep()}
					sp.addLater(sp.candidate(n.group, Payload{Operator: n.scan(), Rule: WiderSelection}, scanWork(sp, n), in), nil)
				}
			}
		}
	}
}
