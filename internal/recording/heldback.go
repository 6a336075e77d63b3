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
	Samples float64 `json:"samples_per_second"`
	// Rules and Reasons put those of the largest saving first.
	Rules   []string `json:"rules"`
	Reasons []string `json:"reasons"`
}

// addHeldBack searches a round that gains nothing again: with no checks, to see
// what they cost, and then with those alone that statistics cannot settle.
func (r *Report) addHeldBack(ctx context.Context, last *round) error {
	free, err := last.search(ctx, func(*read) bool { return true }, false)
	if err != nil {
		return err
	}
	for _, x := range last.blame(free.reads) {
		r.hold(x, last)
	}
	r.HeldBack = slices.DeleteFunc(r.HeldBack, func(h Held) bool { return h.Samples <= 0 })
	for i, h := range r.HeldBack {
		r.HeldBack[i].Rules, r.HeldBack[i].Reasons = firstOfEach(h.Rules), firstOfEach(h.Reasons)
	}
	slices.SortStableFunc(r.HeldBack, func(a, b Held) int { return cmp.Or(cmp.Compare(b.Samples, a.Samples), cmp.Compare(a.Check, b.Check)) })

	if !slices.ContainsFunc(last.reads, func(x *read) bool { return !unopposed(x) && onlyUnmeasured(x) }) {
		return nil
	}
	measured, err := last.search(ctx, onlyUnmeasured, true)
	for _, x := range last.netSavings(measured.reads) {
		r.MeasuringCouldSave += x.samples
	}
	return err
}

func firstOfEach(texts []string) []string {
	kept, seen := []string{}, map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			kept = append(kept, text)
		}
	}
	return kept
}

// hold counts a saving once under each check that it is blamed on.
func (r *Report) hold(x saving, last *round) {
	counted := map[string]bool{}
	for _, o := range x.blamed {
		if counted[o.check] {
			continue
		}
		counted[o.check] = true
		i := slices.IndexFunc(r.HeldBack, func(h Held) bool { return h.Check == o.check })
		if i < 0 {
			i = len(r.HeldBack)
			r.HeldBack = append(r.HeldBack, Held{Check: o.check})
		}
		held := &r.HeldBack[i]
		held.Samples += x.samples
		held.Reasons = append(held.Reasons, o.why)
		if !x.site.in.proposed {
			held.Rules = append(held.Rules, last.nameOf(x.site.in))
		}
	}
}

func onlyUnmeasured(x *read) bool {
	return !slices.ContainsFunc(x.objections, func(o objection) bool { return !o.measurable })
}

// saving is what a read saves per second, less its part of the new rule.
type saving struct {
	*read
	samples float64
	blamed  []objection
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
		savings = append(savings, saving{read: x, samples: net})
	}
	return savings
}

// blame finds what keeps each read of a choice from being made. One that passes
// every check is held back by those that it shares a producer or a rule with.
func (r *round) blame(reads []*read) []saving {
	ofProducer, ofReader := map[*producer][]objection{}, map[*expression][]objection{}
	for _, x := range reads {
		if !unopposed(x) {
			ofProducer[x.from], ofReader[x.site.in] = x.objections, x.objections
		}
	}
	savings := r.netSavings(reads)
	series := 0.0
	for p := range byProducer(reads) {
		series += p.series
	}
	for i, x := range savings {
		switch {
		case !unopposed(x.read):
			savings[i].blamed = x.objections
		case ofProducer[x.from] != nil:
			savings[i].blamed = ofProducer[x.from]
		case ofReader[x.site.in] != nil:
			savings[i].blamed = ofReader[x.site.in]
		case series > r.room:
			savings[i].blamed = []objection{{seriesCheck, because("the rules that save more leave too little of --max-new-series")}}
		}
	}
	slices.SortStableFunc(savings, func(a, b saving) int { return cmp.Compare(b.samples, a.samples) })
	return savings
}
