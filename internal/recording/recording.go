package recording

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/recording/outdir"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

// Options says which changes are allowed, and what they must save.
type Options struct {
	// AcrossGroups lets a rule read what another group last recorded.
	AcrossGroups bool
	// StageFrom, if set, lets windows at least this long be estimated from
	// recorded series.
	StageFrom time.Duration
	// SlowFrom, if set, lets windows at least this long move to a slower group.
	SlowFrom time.Duration
	// Dashboards lets panels read recorded series.
	Dashboards bool
	// WarmUp adds the rules that must run for a while before they are read, and
	// changes nothing else.
	WarmUp bool

	// MaxNewSeries caps the series of the new rules and of those that an earlier
	// run added.
	MaxNewSeries int
	// MaxGroupRules, if set, caps the rules of a group in place of its ruler's limit.
	MaxGroupRules int
	// SeriesPrice is what a new series costs, and MinSaving what replacing a
	// part of an expression costs, in samples read per second.
	SeriesPrice, MinSaving float64

	// Strays are the rule files among the PATHs that the input does not hold.
	Strays []outdir.Stray
	// Search tunes each round's search.
	Search selection.Options
}

// DefaultOptions allows only changes that give the same result.
func DefaultOptions() Options { return Options{MaxNewSeries: 10_000, SeriesPrice: 10, MinSaving: 10} }

// Result is the new files, and what changed in them.
type Result struct {
	Report Report
	Files  []outdir.File
}

var errNoRules = errors.New("no rule file among the PATHs")

// Plan chooses what to record. It writes nothing.
func Plan(ctx context.Context, in *input.Input, o Options) (*Result, error) {
	before, err := newBook(ctx, in, o)
	if err != nil {
		return nil, err
	}
	withPanels, panelsLeft, charted, err := chart(ctx, before, o)
	if err != nil {
		return nil, err
	}
	last, unproved, err := improve(ctx, withPanels, o)
	if err != nil {
		return nil, err
	}
	written := last.book
	if o.WarmUp {
		written = warmUp(before, last.book)
	}
	files, err := written.render(ctx)
	if err != nil {
		return nil, err
	}
	report := newReport(before, written, last.book, o)
	for _, r := range []*round{last, panelsLeft} {
		if err := report.addHeldBack(ctx, r); err != nil {
			return nil, err
		}
	}
	report.addUnproved(union(unproved, charted.unproved))
	for _, stray := range o.Strays {
		files = append(files, stray.File)
		report.Skipped = append(report.Skipped, promql.Skipped{Source: stray.Source, Reason: "copied as it is: " + stray.Reason})
	}
	return &Result{Report: report, Files: files}, nil
}

// Write saves the files under dir, all or none, and lists them in the report.
// Paths are those that the input was read from.
func (r *Result) Write(ctx context.Context, dir string, paths []string) error {
	targets, err := outdir.Write(ctx, dir, r.Files, paths)
	for i, target := range targets {
		r.Report.Files = append(r.Report.Files, Written{Source: r.Files[i].Source, Path: target, Changed: r.Files[i].Changed})
	}
	return err
}

// improve goes on in rounds, and returns the first that gains nothing. It also
// returns why any search ended without a proof.
func improve(ctx context.Context, b *book, o Options) (last *round, unproved []string, err error) {
	for {
		r, err := newRound(ctx, b, o)
		if err != nil {
			return nil, nil, err
		}
		chosen, err := r.choose(ctx)
		if err != nil {
			return nil, nil, err
		}
		unproved = union(unproved, chosen.unproved)
		next, err := r.apply(chosen.reads)
		if err != nil {
			return nil, nil, err
		}
		if next.cost(o) >= b.cost(o) {
			return r, unproved, nil
		}
		b = next
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Rewritten returns the input's workload as it would be after a run with the
// default options. The new rules come last.
func Rewritten(ctx context.Context, in *input.Input) (*promql.Workload, error) {
	before, err := newBook(ctx, in, DefaultOptions())
	if errors.Is(err, errNoRules) {
		return in.Workload, nil
	}
	if err != nil {
		return nil, err
	}
	last, _, err := improve(ctx, before, DefaultOptions())
	if err != nil {
		return nil, err
	}
	w := *in.Workload
	w.Queries = slices.Clone(w.Queries)
	position := map[string]int{}
	for i, q := range w.Queries {
		position[q.Name] = i
	}
	for _, g := range last.book.groups {
		// A new rule runs where and when the next of the group's own does.
		var next promql.Query
		for _, r := range slices.Backward(g.rules) {
			if r.source == nil {
				w.Queries = append(w.Queries, promql.Query{
					Name: r.record, Record: r.record, Expr: r.text, Kind: promql.RuleQuery, Source: next.Source, Group: next.Group, Schedule: next.Schedule,
				})
			} else if i, planned := position[r.source.Query]; planned {
				w.Queries[i].Expr = r.text
				next = w.Queries[i]
			}
		}
	}
	return &w, nil
}
