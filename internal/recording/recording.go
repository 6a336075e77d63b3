package recording

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/selection"
)

// Options says which changes are allowed, and what they must save.
type Options struct {
	// AcrossGroups lets a rule read what another group last recorded.
	AcrossGroups bool
	// StageFrom, if set, lets windows at least this long be estimated from
	// short recorded ones.
	StageFrom time.Duration
	// WarmUp adds the new rules, but leaves their readers as they were.
	WarmUp bool

	// MaxNewSeries caps the series of the new rules and of those that an earlier
	// run added.
	MaxNewSeries int
	// SeriesPrice is what a new series costs, and MinSaving what replacing a
	// part of an expression costs, in samples read per second.
	SeriesPrice, MinSaving float64

	// Search tunes each round's search.
	Search selection.Options
}

// DefaultOptions allows only changes that give the same result.
func DefaultOptions() Options { return Options{MaxNewSeries: 10_000, SeriesPrice: 10, MinSaving: 10} }

// Result is the new rule files, and what changed in them.
type Result struct {
	Report Report
	Files  []File
}

// Plan chooses what to record. It writes nothing.
func Plan(ctx context.Context, in *input.Input, o Options) (*Result, error) {
	before := newBook(in)
	if len(before.files) == 0 {
		return nil, errors.New("no rule file among the PATHs")
	}
	after, notes, err := improve(ctx, before, o)
	if err != nil {
		return nil, err
	}
	files, err := after.render(o.WarmUp)
	if err != nil {
		return nil, err
	}
	return &Result{Report: newReport(before, after, notes, o), Files: files}, nil
}

// findings is what the rounds learned besides the plan.
type findings struct {
	// unproved says why a search ended without a proof.
	unproved []string
	// watchers lists the selectors that ruled out a new rule.
	watchers []string
}

func improve(ctx context.Context, b *book, o Options) (*book, findings, error) {
	var found findings
	for cost := b.cost(o); ; {
		r, err := newRound(ctx, b, o)
		if err != nil {
			return nil, found, err
		}
		chosen, unproved, err := r.choose(ctx)
		if err != nil {
			return nil, found, err
		}
		found.unproved = union(found.unproved, unproved)
		found.watchers = union(found.watchers, r.names.objectors)
		next, err := r.apply(chosen)
		if err != nil {
			return nil, found, err
		}
		nextCost := next.cost(o)
		if nextCost >= cost || next.addedSeries() > max(float64(o.MaxNewSeries), b.addedSeries()) {
			return b, found, nil
		}
		b, cost = next, nextCost
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
