package recording

import (
	"cmp"
	"context"
	"slices"
)

// Held is what one check kept from being saved.
type Held struct {
	Check string `json:"check"`
	// Samples is the likely saving. One that two checks hold back counts for both.
	Samples float64  `json:"samples_per_second"`
	Rules   []string `json:"rules"`
	Reasons []string `json:"reasons"`
}

// addHeldBack searches the last round again with no checks, to see what they cost,
// and then with those alone that statistics cannot settle.
func (r *Report) addHeldBack(ctx context.Context, last *round) error {
	if len(last.reads) == 0 {
		return nil
	}
	free, err := last.search(ctx, func(*read) bool { return true }, false)
	if err != nil {
		return err
	}
	r.HeldBack = last.heldBack(free.reads)
	if !slices.ContainsFunc(last.reads, func(x *read) bool { return !unopposed(x) && onlyUnmeasured(x) }) {
		return nil
	}
	measured, err := last.search(ctx, onlyUnmeasured, true)
	for _, x := range last.netSavings(measured.reads) {
		r.MeasuringCouldSave += x.samples
	}
	return err
}

func onlyUnmeasured(x *read) bool {
	return !slices.ContainsFunc(x.objections, func(o objection) bool { return !o.measurable })
}

// saving is what a read saves per second, less its part of the new rule.
type saving struct {
	*read
	samples float64
}

func (r *round) netSavings(reads []*read) []saving {
	readers := byProducer(reads)
	gains := map[*producer]float64{}
	for _, x := range reads {
		gains[x.from] += r.gainOf(x)
	}
	var savings []saving
	for _, x := range reads {
		net := r.gainOf(x)
		if len(readers[x.from]) > 0 && gains[x.from] > 0 {
			net *= 1 - r.recordingCost(x.from)/gains[x.from]
		}
		savings = append(savings, saving{x, net})
	}
	return savings
}

// heldBack sorts the reads of a choice by the checks that they fail.
func (r *round) heldBack(reads []*read) []Held {
	// A read that passes is held back by those that it shares a rule with.
	ofProducer, ofReader := map[*producer][]objection{}, map[*expression][]objection{}
	for _, x := range reads {
		if len(ofProducer[x.from]) == 0 {
			ofProducer[x.from] = x.objections
		}
		if len(ofReader[x.site.in]) == 0 {
			ofReader[x.site.in] = x.objections
		}
	}
	byCheck := map[string]*Held{}
	for _, x := range r.netSavings(reads) {
		objections := x.objections
		for _, others := range [][]objection{ofProducer[x.from], ofReader[x.site.in], r.overLimit(x.read)} {
			if len(objections) == 0 {
				objections = others
			}
		}
		counted := map[string]bool{}
		for _, o := range objections {
			if counted[o.check] {
				continue
			}
			counted[o.check] = true
			held := cmp.Or(byCheck[o.check], &Held{Check: o.check, Rules: []string{}})
			byCheck[o.check] = held
			held.Samples += x.samples
			held.Reasons = append(held.Reasons, o.why)
			if at := x.site.in.at; !x.site.in.proposed {
				held.Rules = append(held.Rules, r.groups[at.group].rules[at.rule].name())
			}
		}
	}
	list := []Held{}
	for _, c := range checks {
		if held := byCheck[c.name]; held != nil && held.Samples > 0 {
			held.Rules, held.Reasons = append([]string{}, union(held.Rules, nil)...), union(held.Reasons, nil)
			list = append(list, *held)
		}
	}
	slices.SortStableFunc(list, func(a, b Held) int { return cmp.Compare(b.Samples, a.Samples) })
	return list
}

// overLimit explains a read that no check objects to, if the limit on series can.
func (r *round) overLimit(x *read) []objection {
	if !x.from.proposed || r.addedSeries() == 0 && r.room >= x.from.series+1 {
		return nil
	}
	return []objection{{seriesCheck, because("the rules that save more leave too little of --max-new-series")}}
}
