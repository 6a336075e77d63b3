package recording

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/planselect/planselect/selection"
)

// choice is the reads of a plan.
type choice struct {
	reads []*read
	// unproved says why the search ended without a proof.
	unproved []string
}

func unopposed(x *read) bool { return len(x.objections) == 0 }

// choose returns the cheapest choice that passes every check. Whether a new rule
// can lose, or fits in its group, depends on what else is chosen. So those checks
// judge a whole choice, and the search is repeated without what they veto.
func (r *round) choose(ctx context.Context) (choice, error) {
	// A rule that can lose with every reader that it could have is not worth a search.
	r.vetoLosers(slices.DeleteFunc(slices.Clone(r.reads), func(x *read) bool { return !unopposed(x) }))
	for {
		chosen, err := r.search(ctx, unopposed, true)
		if err != nil {
			return choice{}, err
		}
		if !r.vetoLosers(chosen.reads) && !r.vetoCrowds(chosen.reads) {
			chosen.reads = withoutConflicts(chosen.reads)
			return chosen, nil
		}
	}
}

// search returns the cheapest choice among some reads, within the limit on new
// series or regardless of it.
func (r *round) search(ctx context.Context, allowed func(*read) bool, limited bool) (choice, error) {
	m, err := r.buildMemo(allowed, limited)
	if m == nil {
		return choice{}, err
	}
	result, err := selection.Select(ctx, m, r.Search)
	switch {
	case ctx.Err() != nil:
		return choice{}, ctx.Err()
	case errors.Is(err, selection.ErrNoPlanFound):
		// To change nothing is always valid.
		return choice{unproved: append(result.Notes, "no plan within the limit on new series was found")}, nil
	case err != nil:
		return choice{}, err
	}
	chosen := choice{unproved: result.Notes}
	for _, run := range result.Plan.Runs {
		if x, ok := m.Candidate(run.Candidate).Payload.(*read); ok {
			chosen.reads = append(chosen.reads, x)
		}
	}
	return chosen, nil
}

// byProducer returns the reads of each proposed rule, clocks aside.
func byProducer(reads []*read) map[*producer][]*read {
	readers := map[*producer][]*read{}
	for _, x := range reads {
		if x.from.proposed {
			readers[x.from] = append(readers[x.from], x)
		}
	}
	return readers
}

// veto objects to every read of some proposed rules, and reports whether there are any.
func (r *round) veto(vetoes map[*producer]objection) bool {
	for _, x := range r.reads {
		for _, p := range x.producers() {
			if o, vetoed := vetoes[p]; vetoed {
				x.objections = append(x.objections, o)
			}
		}
	}
	return len(vetoes) > 0
}

// vetoLosers vetoes the proposed rules that can lose with these reads.
func (r *round) vetoLosers(reads []*read) bool {
	vetoes := map[*producer]objection{}
	for p, readers := range byProducer(reads) {
		if readers[0].kind != charted && r.leastSaving(p, readers) < 0 {
			vetoes[p] = objection{worstCaseCheck, r.mayLose(p.root.Term)}
		}
	}
	return r.veto(vetoes)
}

// vetoCrowds vetoes the proposed rules for which their group has no room, those
// that save least first.
func (r *round) vetoCrowds(reads []*read) bool {
	saving := map[*producer]float64{}
	for _, x := range reads {
		for _, p := range x.producers() {
			saving[p] += r.gainOf(x)
		}
	}
	wanted := slices.DeleteFunc(slices.Clone(r.proposed), func(p *producer) bool {
		_, chosen := saving[p]
		return !chosen
	})
	slices.SortStableFunc(wanted, func(a, b *producer) int {
		return cmp.Compare(saving[b]-r.recordingCost(b), saving[a]-r.recordingCost(a))
	})
	vetoes, taken := map[*producer]objection{}, map[*group]int{}
	for _, p := range wanted {
		g := r.groups[p.at.group]
		taken[g]++
		if taken[g] > r.roomIn(g) {
			vetoes[p] = objection{groupSizeCheck, groupIsFull(g)}
		}
	}
	return r.veto(vetoes)
}

// recordingCost returns what a producer reads per second, if it reads no other.
func (r *round) recordingCost(p *producer) float64 { return r.estimate.Samples(p.root.Normal) * p.rate }

// withoutConflicts drops the reads that would put an existing rule to a new use
// while that rule is being changed. Its change was checked against its old uses.
func withoutConflicts(reads []*read) []*read {
	changing := map[*expression]bool{}
	for _, x := range reads {
		changing[x.site.in] = true
	}
	return slices.DeleteFunc(reads, func(x *read) bool {
		return !x.from.proposed && changing[x.from.expression] && x.kind != staged && x.site.place.Has(^x.from.root.place.Use)
	})
}
