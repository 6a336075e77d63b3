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
	tree *branch.Tree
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
		r.boundTheRest(infinity)
		return nil
	}
	// That is enough for some dozens of nodes.
	const firstTurnPasses = 1500
	tree := branch.New(root, r.best.Bound, r.goal(), r.pool)
	return &treeSearch{relaxed: r, tree: tree, root: root, turnEnd: firstTurnPasses * (1 + root.Problem().Size())}
}

func (t *treeSearch) growing(ctx context.Context) bool {
	return t != nil && !t.tree.Done() && !t.done(ctx)
}

// takeTurn grows the tree for as long as in all turns before, with HiGHS beside it if that is due.
func (t *treeSearch) takeTurn(ctx context.Context) error {
	end := t.turnEnd
	t.turnEnd *= 2
	return t.besideHiGHS(ctx, t.tree.Work, func() { t.growTo(ctx, end) })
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
	t.tree.Beat(min(t.solution.Cost, t.toBeat()))
	for t.tree.Work < work && t.growing(ctx) {
		if t.credit > 0 && t.searchesPlans(t.root) {
			before := t.plans.Work
			t.improve(ctx, t.root)
			t.credit -= float64(t.plans.Work - before)
			t.tree.Beat(t.solution.Cost)
			continue
		}
		before := t.tree.Work
		t.tree.Grow(ctx)
		t.credit += float64(t.tree.Work-before) * t.partForPlans()
		t.take(ctx, t.tree.Best())
		t.raise(t.tree.Bound())
		if t.tree.Nodes >= 4*t.traced {
			t.traceTree()
		}
	}
	t.raise(t.tree.Bound())
	t.traceTree()
}

func (t *treeSearch) traceTree() {
	if t.tree.Nodes > t.traced {
		t.traced = t.tree.Nodes
		t.trace("branching", slog.Int("nodes", t.tree.Nodes), slog.Int("open", t.tree.Open()), slog.Int("work", t.tree.Work))
	}
}
