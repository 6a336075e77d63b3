package selection

import (
	"context"
	"iter"
	"log/slog"
	"math"

	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/search"
	"github.com/planselect/planselect/memo"
)

// WhatIf yields, for each use in turn, what [Select] returns with that one use
// added to [Options.Require]. best is the result without any, of the same memo
// and options.
//
// It is quicker than separate calls: the problem is built and reduced once, and
// each search starts from the best plan. The time limit covers all, and is
// shared among the uses. Of a start plan, only the set-up costs that it has paid count.
func WhatIf(ctx context.Context, m *memo.Memo, best Result, uses []Use, o Options) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		if len(uses) == 0 {
			return
		}
		ctx, cancel := limitTime(ctx, o.TimeLimit)
		defer cancel()
		ask := prepareWhatIf(ctx, m, best, uses, o)
		for i, use := range uses {
			share, cancel := shareTime(ctx, len(uses)-i)
			r, err := ask(share, use)
			cancel()
			if !yield(r, err) {
				return
			}
		}
	}
}

// prepareWhatIf does the work that all uses share. If that fails, so does each.
func prepareWhatIf(ctx context.Context, m *memo.Memo, best Result, uses []Use, o Options) func(context.Context, Use) (Result, error) {
	w := &whatIf{bound: best.Bound}
	err := w.prepare(ctx, m, best.Plan, uses, o)
	if err == nil {
		return w.ask
	}
	return func(ctx context.Context, _ Use) (Result, error) {
		if w.job == nil {
			return Result{}, err
		}
		return w.result(ctx, answer{}, err)
	}
}

type whatIf struct {
	*job
	// reduced is what is left of g by the reductions that hold for every use. It is
	// nil if there is no plan.
	g, reduced *rungraph.Graph
	// start and bound are those of the best plan.
	start []rungraph.EdgeID
	bound float64
}

func (w *whatIf) prepare(ctx context.Context, m *memo.Memo, best memo.Plan, uses []Use, o Options) error {
	var err error
	if w.job, err = newSurvey(m, o); err != nil {
		return err
	}
	if err := checkUses(m, uses); err != nil {
		return err
	}
	if best, err = m.Carry(best); err != nil {
		return err
	}
	if w.g, err = w.build(ctx, w.off, uses); err != nil {
		return err
	}
	choice, _ := choiceOf(w.g, best)
	w.start = edgesOf(choice)
	w.reduced = reduce.Graph(ctx, w.g, w.off, slog.New(slog.DiscardHandler))
	return nil
}

func (w *whatIf) ask(ctx context.Context, use Use) (Result, error) {
	outcome := search.Outcome{Cost: math.Inf(1), Bound: math.Inf(1)}
	if w.reduced != nil {
		o := w.searchOptions()
		o.Start = w.start
		var err error
		if outcome, err = w.solve(ctx, w.requiring(w.reduced, use), o); err != nil {
			return Result{}, err
		}
	}
	outcome.Bound = min(max(outcome.Bound, w.bound), outcome.Cost)
	return w.resultOf(ctx, w.requiring(w.g, use), outcome)
}

// requiring returns g with one more use required. The candidates of the other
// uses lose their guard, so that the reductions can now have them.
func (w *whatIf) requiring(g *rungraph.Graph, use Use) *rungraph.Graph {
	g = way{int(use.Query), use.Candidate}.required(g)
	required := map[memo.CandidateID]bool{}
	for _, r := range g.Roots {
		for _, id := range r.Required {
			required[id] = true
		}
	}
	pinned := func(id memo.CandidateID) bool { return w.m.Candidate(id).Pinned }
	return g.WithNodes(func(_ rungraph.NodeID, n *rungraph.Node) {
		n.Guarded = n.Guarded && (n.Constrained || required[n.Candidate] || pinned(n.Candidate) || pinned(w.m.Origin(n.Candidate)))
	})
}
