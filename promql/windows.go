package promql

import (
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// cut is a way to cover a range with windows. With no wide level, narrow
// windows tumble across all of it. With no narrow level, the ends are raw.
type cut struct{ wide, narrow time.Duration }

// addWindows applies the tumbling-window and two-level rules.
func (p *planner) addWindows() {
	type kind struct {
		metric string
		family Family
	}
	var kinds registry[kind, []*state]
	for _, s := range p.states.all() {
		if s.collect == nil && s.family.merges() && s.input.trails() &&
			(!p.Deployment.NoIngestion || p.Deployment.ResultsRetained) {
			states := kinds.at(kind{metricName(s.selector()), s.family})
			*states = append(*states, s)
		}
	}
	merged := map[*state]bool{}
	for _, states := range kinds.all() {
		for _, c := range p.chainsOf(states) {
			for _, s := range c.readers {
				if p.err() != nil {
					return
				}
				for _, cut := range p.cuts(s, &c.widths) {
					p.addMerges(s, c, cut)
					merged[s] = true
				}
			}
			p.addTumbles(c)
		}
	}
	for _, s := range p.states.all() {
		if p.Deployment.NoRaw && s.collect == nil && s.family.merges() && !merged[s] {
			p.addUnanswerable(s)
		}
	}
}

// chainsOf returns the selections at which some states of one metric and family
// may be chained: their own, and the wider ones that several can share.
func (p *planner) chainsOf(states []*state) []*chains {
	var bySelector registry[string, []*state]
	for _, s := range states {
		same := bySelector.at(s.selector().String())
		*same = append(*same, s)
	}
	var all []*chains
	var views []view
	own := map[string]*chains{}
	for key, same := range bySelector.all() {
		own[key] = &chains{selector: same[0].selector(), family: same[0].family, readers: slices.Clone(same)}
		all, views = append(all, own[key]), append(views, view{same[0].selector(), allLabels()})
	}
	if p.enabled(WiderSelection) {
		for _, cover := range p.covers(views) {
			c := own[cover.selector.String()]
			if c == nil {
				c = &chains{selector: cover.selector, family: states[0].family}
				all = append(all, c)
			}
			c.readers = nil
			for _, key := range pick(bySelector.keys, cover.serves) {
				c.readers = append(c.readers, *bySelector.at(key)...)
			}
		}
	}
	for _, c := range all {
		for _, s := range c.readers {
			for _, largest := range p.largestCuts(s) {
				c.widths.note(largest)
			}
		}
	}
	return all
}

// largestCuts returns, for each schedule and wide level of a state, the cut
// with the widest narrow windows.
func (p *planner) largestCuts(s *state) []cut {
	var wides []time.Duration
	if p.enabled(TwoLevelWindows) {
		wides = p.wideWidths(s)
	}
	var cuts []cut
	for _, schedule := range s.schedules() {
		largest := largestWidth(s.input, schedule)
		if p.enabled(TumblingWindows) {
			cuts = append(cuts, cut{narrow: largest})
		}
		for _, wide := range wides {
			// Wide windows that fit exactly need no ends.
			if largest%wide != 0 || !p.enabled(TumblingWindows) {
				cuts = append(cuts, cut{wide, gcd(largest, wide)})
			}
		}
	}
	return distinct(cuts)
}

func (p *planner) cuts(s *state, widths *widthSet) []cut {
	var cuts []cut
	for _, largest := range p.largestCuts(s) {
		if largest.wide > 0 && !p.Deployment.NoRaw {
			cuts = append(cuts, cut{wide: largest.wide})
		}
		for _, narrow := range widths.fitting(largest.narrow, p.Widths) {
			cuts = append(cuts, cut{largest.wide, narrow})
		}
	}
	return distinct(cuts)
}

func (p *planner) addMerges(s *state, from *chains, c cut) {
	for _, size := range p.usefulSizes(from, max(c.wide, c.narrow), s.sizes.keys) {
		if c.wide == 0 {
			p.addMerge(s, from, size, c.narrow)
		} else {
			p.addStitch(s, from, size, c)
		}
	}
}

// addFromChains adds a merge or a stitch that needs its times to be multiples of
// width. Those inside a subquery are, whatever the schedule.
func (p *planner) addFromChains(s *state, from *chains, size sizing, payload Payload, width time.Duration, w work, inputs ...memo.Input) {
	if len(from.filter(s)) > 0 {
		payload.Rule = WiderSelection
		w.operations += narrowing(opcost.FilterRow, s.rows, p.selection(from.selector).Series)
	}
	c := p.stateCandidate(s, size, payload, w, inputs...)
	if s.frame.grid == 0 {
		c.Alignment = width
	}
	p.memo.Add(c)
}
