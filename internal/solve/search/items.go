package search

import (
	"context"
	"log/slog"

	"github.com/planselect/planselect/internal/solve/branch"
	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/reduce"
)

// treeSearch is branch and bound on the items, in turns with the plan search.
type treeSearch struct {
	*relaxed
	*branch.Tree
	root *costshare.Relaxation
	// turnEnd is the tree's work at which the next turn ends.
	turnEnd int
	// credit is the work that the plan search may do before the tree goes on.
	credit float64
	// splitAt is the best cost when a split was last looked for.
	splitAt float64
	// traced is the number of nodes at the last trace.
	traced int
}

// plantTree returns nil if there is nothing to search.
func (r *relaxed) plantTree(ctx context.Context) *treeSearch {
	if r.done(ctx) || !r.Off.Runs(reduce.Branching) {
		return nil
	}
	root := r.relaxation.Restrict(r.fix(), nil)
	if root == nil {
		r.raiseTo(infinity)
		return nil
	}
	// That is enough for some dozens of nodes.
	const firstTurnPasses = 1500
	return &treeSearch{relaxed: r, Tree: branch.New(root, r.best.Bound, r.goal(), r.pool), root: root, turnEnd: firstTurnPasses * (1 + root.Problem().Size())}
}

func (t *treeSearch) growing(ctx context.Context) bool { return t != nil && !t.Done() && !t.done(ctx) }

// takeTurn grows the tree for as long as in all turns before, with HiGHS beside it if that is due.
func (t *treeSearch) takeTurn(ctx context.Context) error {
	end := t.turnEnd
	t.turnEnd *= 2
	return t.besideHiGHS(ctx, t.Work, func() { t.growTo(ctx, end) })
}

// hasComeApart looks for a split, once for each better plan.
func (t *treeSearch) hasComeApart(ctx context.Context) apart {
	if !t.growing(ctx) || t.splitAt == t.best.Cost {
		return apart{}
	}
	t.splitAt = t.best.Cost
	return t.comesApart(ctx)
}

// growTo searches until the tree has done some work in all, or there is no more to do.
func (t *treeSearch) growTo(ctx context.Context, work int) {
	for t.Beat(min(t.solution.Cost, t.toBeat())); t.Work < work && !t.Done() && !t.done(ctx); {
		if t.credit > 0 && t.searchesPlans(t.root) {
			before := t.plans.Work
			t.improve(ctx, t.root)
			t.credit -= float64(t.plans.Work - before)
			t.Beat(t.solution.Cost)
			continue
		}
		before := t.Work
		t.Grow(ctx)
		t.credit += float64(t.Work-before) * t.partForPlans()
		t.take(ctx, t.Best())
		t.raise(t.Bound())
		if t.Nodes >= 4*t.traced {
			t.traceTree()
		}
	}
	t.raise(t.Bound())
	t.traceTree()
}

func (t *treeSearch) traceTree() {
	if t.Nodes > t.traced {
		t.traced = t.Nodes
		t.trace("branching", slog.Int("nodes", t.Nodes), slog.Int("open", t.Open()), slog.Int("work", t.Work))
	}
}
