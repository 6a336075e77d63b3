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

func (p *planner) filterState(s, wider *state) {
	payload := Payload{Operator: Filter{Matchers: s.selector().minus(wider.selector()), Labels: allLabels()}, Rule: WiderSelection}
	for _, size := range s.sizes.keys {
		wider.sizes.at(size)
		c := p.stateCandidate(s, size, payload, work{operations: s.rows * opcost.FilterRow},
			memo.Input{Group: wider.id, Require: size.requirement()})
		p.derivations = append(p.derivations, derivation{c, wider.group})
	}
}
