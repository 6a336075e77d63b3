package promql

import (
	"slices"
	"time"

	"github.com/planselect/planselect/internal/prom/normal"
	"github.com/planselect/planselect/internal/prom/opcost"
	"github.com/planselect/planselect/memo"
)

// cut is a way to cover a range with windows. With no wide level, narrow
// windows tumble across all of it. With no narrow level, the ends are raw.
type cut struct {
	wide, narrow time.Duration
	// between holds the further levels, from wide to narrow.
	between rungs
}

// addWindows lets states be merged from chains, by the cuts that the rules offer.
func addWindows(sp *space, widths Widths) {
	type kind struct {
		metric string
		family Family
	}
	var kinds registry[kind, []*state]
	keepsWindows := !sp.deployment.NoIngestion || sp.deployment.ResultsRetained
	for _, s := range sp.states.all() {
		if keepsWindows && s.merges() && s.input.trails() {
			states := kinds.at(kind{s.selector().Subject(), s.family})
			*states = append(*states, s)
		}
	}
	merged := map[*state]bool{}
	for _, states := range whileSound(sp.draft, kinds.all()) {
		for _, from := range chainsOf(sp, states, widths) {
			for _, s := range whileSound(sp.draft, slices.All(from.readers)) {
				for _, c := range from.cuts(s) {
					from.addMerges(s, c)
					merged[s] = true
				}
			}
			from.addTumbles()
		}
	}
	for _, s := range sp.states.all() {
		if sp.deployment.NoRaw && s.merges() && !merged[s] {
			addUnanswerable(sp, s)
		}
	}
}

// addUnanswerable gives a state that no chain can supply a candidate that asks
// for the raw data it lacks. The solver then names the queries that need it.
func addUnanswerable(sp *space, s *state) {
	in := memo.Input{Group: sp.storage.source(s.selector()).id, Keep: s.input.keep()}
	c := sp.candidate(s.group, Payload{Operator: Summarize{Family: s.family}}, work{}, in)
	c.Op += " from raw " + s.input.scan().subject()
	sp.add(c)
}

// chainsOf returns the selections at which some states of one metric and family
// may be chained: their own, and the wider ones that several can share.
func chainsOf(sp *space, states []*state, widths Widths) []*chains {
	var own registry[string, []*state]
	for _, s := range states {
		same := own.at(s.selector().Key())
		*same = append(*same, s)
	}
	var selections registry[string, cover]
	var views []view
	for key, same := range own.all() {
		v := view{same[0].selector(), normal.AllLabels()}
		*selections.at(key) = cover{view: v, serves: []int{len(views)}}
		views = append(views, v)
	}
	if sp.rules.widens() {
		for _, c := range covers(sp, views) {
			*selections.at(c.selector.Key()) = c
		}
	}
	var all []*chains
	for _, c := range whileSound(sp.draft, selections.all()) {
		var readers []*state
		for _, same := range pick(own.values, c.serves) {
			readers = append(readers, *same...)
		}
		all = append(all, newChains(sp, c.selector, readers, widths))
	}
	return all
}

// largestCuts returns, for each schedule and wide level of a state, the cut
// with the widest narrow windows.
func largestCuts(sp *space, s *state) []cut {
	if s.largestCuts == nil {
		for _, schedule := range s.schedules() {
			s.largestCuts = append(s.largestCuts, sp.rules.cuts(sp, s, schedule)...)
		}
		s.largestCuts = distinct(s.largestCuts)
	}
	return s.largestCuts
}

// exactWidth returns the widest windows that make up a scan's range exactly at
// every time it is evaluated. The other widths that do are its divisors.
func exactWidth(scan *node, s memo.Schedule) time.Duration {
	grid := scan.frame.grid
	if grid == 0 {
		grid = gridOf(s)
	}
	return gcd(grid, gcd(rangeOf(scan), scan.expr.Window.Offset))
}

// gridOf returns the longest time of which each point of a schedule is a multiple.
func gridOf(s memo.Schedule) time.Duration { return gcd(s.Interval, gcd(s.Phase, s.Step)) }

// cuts returns the cuts to offer a state from these chains.
func (from *chains) cuts(s *state) []cut {
	var cuts set[cut]
	for _, c := range largestCuts(from.sp, s) {
		largest := c.narrow
		if c.wide > 0 && !from.sp.deployment.NoRaw {
			c.narrow = 0
			cuts.add(c)
		}
		for _, c.narrow = range from.widths.fitting(largest) {
			cuts.add(c)
		}
	}
	return cuts.items
}

// addMerges lets a state be put together by one cut, at each size.
func (from *chains) addMerges(s *state, c cut) {
	for _, size := range from.usefulSizes(max(c.wide, c.narrow), s.sizes.items) {
		payload, w, inputs := from.merge(s, size, c)
		if len(from.filter(s)) > 0 {
			payload.Rule = WiderSelection
			w.operations += from.sp.narrowing(opcost.FilterRow, s.rows, from.data.Series)
		}
		candidate := s.candidate(from.sp.draft, size, payload, w, inputs...)
		// Times inside a subquery are multiples of the width, whatever the schedule.
		if s.frame.grid == 0 {
			candidate.Alignment = c.narrow
		}
		from.sp.add(candidate)
	}
}

// merge returns the operator of a cut, with its work and its inputs.
func (from *chains) merge(s *state, size sizing, c cut) (Payload, work, []memo.Input) {
	window := windowOf(s.input.expr)
	if c.wide == 0 {
		in, w := from.read(s, size, c.narrow, window.Range)
		op := Merge{Family: s.family, Size: size.Size, Window: window, Width: c.narrow, Matchers: from.filter(s)}
		return Payload{op, TumblingWindows}, w, []memo.Input{in}
	}
	op := Stitch{
		Family: s.family, Size: size.Size, Window: window,
		Wide: c.wide, Between: c.between.widths(), Narrow: c.narrow, Matchers: from.filter(s),
	}
	middle, w := from.read(s, size, c.wide, window.Range)
	// A plain merge can read the chain of the ends too. The solver's bound is
	// much tighter if both read it through their first input.
	inputs := []memo.Input{{}, middle}
	rule, wider := TwoLevelWindows, c.wide
	for _, width := range op.Between {
		in, more := from.read(s, size, width, wider)
		inputs = append(inputs, in)
		w.operations += more.operations
		rule, wider = MultiLevelWindows, width
	}
	ends, more := from.readEnds(s, size, c.narrow, wider)
	inputs[0] = ends
	w.operations += more.operations
	return Payload{op, rule}, w, inputs
}

// readEnds returns the input that supplies what wider windows leave of a state's
// range: narrow windows or, if narrow is 0, raw samples. Wherever the range
// falls, the two ends together are about one wider window long.
func (from *chains) readEnds(s *state, size sizing, narrow, wider time.Duration) (memo.Input, work) {
	if narrow > 0 {
		return from.read(s, size, narrow, wider)
	}
	scan := from.sp.nodes.scan(s.input.expr, s.frame, s.input.labels, wider)
	from.sp.nodes.use(scan, s.readers.items[0])
	return memo.Input{Group: scan.id}, work{operations: scan.rows * s.family.cost(size.Size, scan.shape.Samples).build}
}
