package promql

import (
	"slices"
	"time"

	"github.com/planselect/planselect/internal/opcost"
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
	var cuts []cut
	for _, schedule := range s.schedules() {
		largest := largestWidth(s.input, schedule)
		if p.enabled(TumblingWindows) {
			cuts = append(cuts, cut{narrow: largest})
		}
		if !p.enabled(TwoLevelWindows) {
			continue
		}
		for _, wide := range p.wideWidths(s) {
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

// addMerges lets a state be merged from some chains, at each of its sizes.
func (p *planner) addMerges(s *state, from *chains, cut cut) {
	window, matchers := s.input.window(), s.selector().minus(from.selector)
	for _, size := range s.sizes.keys {
		var w work
		var inputs []memo.Input
		read := func(width, span time.Duration) {
			states := s.rows * float64(span) / float64(width)
			inputs = append(inputs, p.readChain(s, from, width, size, states))
			w.operations += states * s.cost(size).merge
		}
		var payload Payload
		if cut.wide == 0 {
			payload = Payload{Merge{s.family, size.Size, window, cut.narrow, matchers}, TumblingWindows}
			read(cut.narrow, window.Range)
		} else {
			// Wherever the range falls, its two ends make about one wide window.
			payload = Payload{Stitch{s.family, size.Size, window, cut.wide, cut.narrow, matchers}, TwoLevelWindows}
			read(cut.wide, window.Range)
			if cut.narrow > 0 {
				read(cut.narrow, cut.wide)
			} else {
				ends := p.ends(s, cut.wide)
				inputs = append(inputs, memo.Input{Group: ends.id})
				w.operations += s.rows * s.family.cost(size.Size, p.shape(ends).samples).build
			}
		}
		if len(matchers) > 0 {
			payload.Rule = WiderSelection
			w.operations += s.rows * opcost.FilterRow
		}
		c := p.stateCandidate(s, size, payload, w, inputs...)
		if s.frame.grid == 0 {
			c.Alignment = cut.narrow
		}
		p.memo.Add(c)
	}
}

// ends returns the scan of what wide windows leave of a state's range.
func (p *planner) ends(s *state, wide time.Duration) *node {
	scan := s.input.scan()
	scan.Ends = wide
	n := p.scanNode(scan, s.frame)
	p.use(n, s.readers.keys[0])
	return n
}
