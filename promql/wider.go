package promql

import (
	"cmp"
	"slices"

	"github.com/planselect/planselect/internal/opcost"
	"github.com/planselect/planselect/memo"
)

// widenStates lets per-series states be filtered from those of a wider
// selection over the same window.
func (p *planner) widenStates() {
	if !p.enabled(WiderSelection) {
		return
	}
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
		views, groups := make([]view, len(wanted)), make([]*group, len(wanted))
		for i, s := range wanted {
			views[i], groups[i] = view{s.selector(), allLabels()}, s.group
		}
		for _, c := range p.covers(views) {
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

func (s *state) selector() Selector { return s.input.scan().Selector }

func (p *planner) filterState(s, wider *state) {
	payload := Payload{Operator: Filter{Matchers: s.selector().minus(wider.selector()), Labels: allLabels()}, Rule: WiderSelection}
	for _, size := range s.sizes.keys {
		wider.sizes.at(size)
		c := p.stateCandidate(s, size, payload, work{operations: s.rows * opcost.FilterRow},
			memo.Input{Group: wider.id, Require: size.requirement()})
		p.derivations = append(p.derivations, derivation{c, wider.group})
	}
}

// widenScans lets a scan be projected from one with more labels, which is the
// widened-scan rule, or filtered from that of a wider selection.
func (p *planner) widenScans() {
	var buckets registry[bucket[*node], []*node]
	for _, n := range p.used {
		if n.isScan() && n.scan().Ends == 0 {
			selector := n.scan().Selector
			if selector.named() {
				selector = selector.metric()
			}
			file(&buckets, p.rescan(n, view{selector, allLabels()}), n.group, n)
		}
	}
	for b, wanted := range buckets.all() {
		views := make([]view, len(wanted))
		for i, n := range wanted {
			views[i] = view{n.scan().Selector, n.scan().Labels}
		}
		for _, c := range p.covers(views) {
			p.widenScan(p.rescan(b.alike, c.view), b.schedule, pick(wanted, c.serves))
		}
	}
}

func (p *planner) widenScan(wider *node, schedule memo.Schedule, served []*node) {
	ruleFor := func(n *node) Rule {
		if len(n.scan().Selector) == len(wider.scan().Selector) {
			return WidenedScan
		}
		return WiderSelection
	}
	served = slices.DeleteFunc(served, func(n *node) bool { return n != wider && !p.enabled(ruleFor(n)) })
	if len(served) < 2 {
		return
	}
	p.produce(wider, schedule, served)
	for _, n := range served {
		switch s := n.scan(); {
		case n == wider:
		case ruleFor(n) == WidenedScan:
			p.derive(n, wider, WidenedScan, Project{Labels: s.Labels}, n.rows*opcost.ProjectRow)
		default:
			filter := Filter{Matchers: s.Selector.minus(wider.scan().Selector), Labels: s.Labels}
			p.derive(n, wider, WiderSelection, filter, n.rows*opcost.FilterRow)
		}
	}
}
