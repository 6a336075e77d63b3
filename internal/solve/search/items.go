package search

import (
	"context"
	"log/slog"

	"github.com/planselect/planselect/internal/solve/branch"
	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/reduce"
)

// improve runs one round of the plan search, and reports whether it found a better solution.
func (r *relaxed) improve(ctx context.Context, within *costshare.Relaxation) bool {
	before := r.solution.Cost
	r.take(ctx, r.plans.Round(ctx, within, r.solution, r.goal()))
	if r.solution.Cost == before {
		r.misses++
		return false
	}
	r.misses = 0
	r.trace("plan search", slog.String("by", r.plans.Finder))
	return true
}

// fewItems is the number of items up to which branching finds the best plan
// sooner than the plan search would.
const fewItems = 24

func (r *relaxed) searchesPlans(within *costshare.Relaxation) bool {
	return r.Off.Runs(reduce.PlanSearch) && within.Problem().Items() > fewItems
}

// branchOnItems solves the problem by branch and bound. The plan search takes
// turns with it, and so does HiGHS if it goes on for long.
func (r *relaxed) branchOnItems(ctx context.Context) error {
	if !r.Off.Runs(reduce.Branching) {
		return nil
	}
	root := r.relaxation.Restrict(r.relaxation.FixByReducedCost(r.goal().Most()), nil)
	if root == nil {
		r.raiseTo(infinity)
		return nil
	}
	t := &treeSearch{relaxed: r, root: root, Tree: branch.New(root, r.best.Bound, r.goal(), r.pool)}
	for work := firstTurn; ; work *= 2 {
		var err error
		if r.wantsHiGHS(t.Work) {
			err = r.besideHiGHS(ctx, t.Work, func() { t.growTo(ctx, work) })
		} else {
			t.growTo(ctx, work)
		}
		if err != nil || t.Done() || r.done(ctx) {
			return err
		}
	}
}

// firstTurn is the tree's work before HiGHS is first considered: a second or two.
const firstTurn = 100_000_000

type treeSearch struct {
	*relaxed
	*branch.Tree
	root *costshare.Relaxation
	// credit is the work that the plan search may do before the tree goes on.
	credit float64
	// traced is the number of nodes at the last trace.
	traced int
}

// The plan search gets this part of the tree's work: most after a success, and
// less with each round that finds nothing.
const (
	mostForPlans  = 0.6
	leastForPlans = 0.1
)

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
		t.credit += float64(t.Work-before) * max(mostForPlans/float64(1+t.misses), leastForPlans)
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
