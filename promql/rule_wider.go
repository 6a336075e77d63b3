package promql

import (
	"cmp"
	"slices"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// widenResults lets a range function's result be filtered from that of a wider
// selection.
func (p *planner) widenResults() {
	var buckets registry[bucket[*node], []*node]
	for _, n := range p.used {
		if !n.isScan() && !n.mixed && selectorUnder(n) != nil {
			file(&buckets, p.unfiltered(n), n.group, n)
		}
	}
	var filters [][2]*node
	for b, wanted := range buckets.all() {
		for _, c := range p.covers(wholeSeries(wanted, selectorUnder)) {
			wider, served := p.reselect(b.alike, c.selector), pick(wanted, c.serves)
			p.produce(wider, b.schedule, served)
			for _, n := range served {
				if n != wider {
					filters = append(filters, [2]*node{n, wider})
				}
			}
		}
	}
	for _, f := range distinct(filters) {
		n, wider := f[0], f[1]
		// The wider result may be as approximate as the one it stands in for.
		for _, t := range n.targets.keys {
			wider.targets.at(t)
		}
		p.filter(n, wider, allLabels(), memo.RankError, memo.RelativeError)
	}
}

// filter lets a scan or a range function be filtered from a wider one.
func (p *planner) filter(n, wider *node, labels Grouping, passes ...memo.ErrorMetric) {
	op := Filter{Matchers: selectorUnder(n).minus(selectorUnder(wider)), Labels: labels}
	p.derive(n, wider, WiderSelection, op, narrowing(opcost.FilterRow, n.rows, wider.rows), passes...)
}

// widenStates lets per-series states be filtered from those of a wider
// selection over the same window.
func (p *planner) widenStates() {
	type kind struct {
		scan   *node
		family Family
	}
	var buckets registry[bucket[kind], []*state]
	for _, s := range p.states.all() {
		if s.collect == nil {
			file(&buckets, kind{p.unfiltered(s.input), s.family}, s.group, s)
		}
	}
	var filters [][2]*state
	for b, wanted := range buckets.all() {
		groups := make([]*group, len(wanted))
		for i, s := range wanted {
			groups[i] = s.group
		}
		for _, c := range p.covers(wholeSeries(wanted, (*state).selector)) {
			wider := p.seriesState(p.rescan(b.alike.scan, c.view), b.alike.family)
			readers, private := p.contextsOf(b.schedule, pick(groups, c.serves))
			for _, r := range readers {
				wider.read(r)
			}
			wider.private = wider.private || private
			for _, s := range pick(wanted, c.serves) {
				if s != wider {
					filters = append(filters, [2]*state{s, wider})
				}
			}
		}
	}
	// Narrowest first, so that a state has all its sizes before it hands them on.
	slices.SortStableFunc(filters, func(a, b [2]*state) int { return cmp.Compare(len(b[0].selector()), len(a[0].selector())) })
	for _, f := range distinct(filters) {
		p.filterState(f[0], f[1])
	}
}

func (p *planner) filterState(s, wider *state) {
	payload := Payload{Operator: Filter{Matchers: s.selector().minus(wider.selector()), Labels: allLabels()}, Rule: WiderSelection}
	for _, size := range s.sizes.keys {
		wider.sizes.at(size)
		c := p.stateCandidate(s, size, payload, work{operations: narrowing(opcost.FilterRow, s.rows, wider.rows)},
			memo.Input{Group: wider.id, Require: size.requirement()})
		p.derivations = append(p.derivations, &derivation{c, wider.group})
	}
}

// widenBuffers lets scans read the buffer of a wider selection, whatever their
// windows and schedules.
func (p *planner) widenBuffers() {
	var byMetric registry[string, []*node]
	for _, n := range p.used {
		for _, scan := range n.scans() {
			if p.buffered(scan) {
				scans := byMetric.at(metricName(scan.scan().Selector))
				*scans = append(*scans, scan)
			}
		}
	}
	for _, scans := range byMetric.all() {
		for _, c := range p.covers(wholeSeries(scans, selectorUnder)) {
			for _, n := range pick(scans, c.serves) {
				// A selector inside a [Verbatim] has no group to add to.
				if n.group != nil && len(selectorUnder(n)) > len(c.selector) {
					op := Payload{Operator: n.operator, Rule: WiderSelection}
					p.memo.Add(p.candidate(n.group, op, p.scanWork(n), memo.Input{Group: p.buffer(c.selector).id, Keep: n.keep()}))
				}
			}
		}
	}
}
