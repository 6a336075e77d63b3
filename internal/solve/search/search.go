// Package search finds the cheapest plan on a run graph, and a bound that
// proves it.
//
// A graph is reduced and split. Each part gets a greedy plan, a bound from cost
// shares, and better plans by rounding and local search. What cannot beat the
// plan is dropped, and if that is much, the rest is reduced and split again.
// HiGHS gets what remains.
package search

import (
	"context"
	"math"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/planselect/planselect/internal/solve/highs"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// proofTolerance is the relative gap at which a part counts as proved. It
// leaves room under the 1e-9 that callers are promised.
const proofTolerance = 1e-10

// Effort says when the search of a part stops.
type Effort uint8

const (
	// Prove goes on until the bound meets the plan, or the means run out.
	Prove Effort = iota
	// AnyPlan stops at the first valid plan, however it is found.
	AnyPlan
	// Greedy stops after the greedy plan, found or not.
	Greedy
)

// Options tunes [Solve].
type Options struct {
	// HiGHS, if nil, leaves the search at the built-in plan and bound.
	HiGHS *highs.Library
	// Plain hands each part to HiGHS as the plain model, with no other help.
	Plain   bool
	Effort  Effort
	Off     reduce.Off
	Workers int
	// Progress, if set, is called one call at a time.
	Progress func(Progress)
}

// Outcome is the best plan found, and what is proved.
type Outcome struct {
	// Edges lists the plan's edges by origin, in order.
	Edges []rungraph.EdgeID
	// Cost is +Inf if no plan was found.
	Cost float64
	// Bound is +Inf if there is none.
	Bound float64
}

// Found reports whether there is a plan.
func (o Outcome) Found() bool { return !math.IsInf(o.Cost, 1) }

// Infeasible reports whether it is proved that there is none.
func (o Outcome) Infeasible() bool { return math.IsInf(o.Bound, 1) }

func (o Outcome) closed() bool { return o.Bound >= o.Cost*(1-proofTolerance) }

var (
	unknown    = Outcome{Cost: math.Inf(1)}
	infeasible = Outcome{Cost: math.Inf(1), Bound: math.Inf(1)}
)

type solver struct {
	Options
	// workers has one unit held by each goroutine that is not waiting.
	workers *semaphore.Weighted
}

// Solve searches g. When ctx ends it returns the best so far, which is at least
// the greedy plan. Otherwise the outcome does not depend on Workers.
func Solve(ctx context.Context, g *rungraph.Graph, o Options) (Outcome, error) {
	s := &solver{Options: o, workers: semaphore.NewWeighted(int64(max(o.Workers, 1)))}
	s.acquire()
	return s.solveRelaxedFirst(ctx, g)
}

// solve reduces and splits a graph and searches its parts. The hint is a plan
// to start from; some of its edges may be gone.
func (s *solver) solve(ctx context.Context, g *rungraph.Graph, hint []rungraph.EdgeID, report func(Progress)) (Outcome, error) {
	if g = reduce.Graph(ctx, g, s.Off); g == nil {
		return infeasible, nil
	}
	graphs := g.Split()
	parts, board := make([]*part, len(graphs)), newBoard(len(graphs), report)
	s.each(len(parts), func(i int) {
		parts[i] = s.newPart(graphs[i], hint, func(o Outcome) { board.update(i, o, false) })
	})
	// One part with no plan settles the matter for all.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	errs := make([]error, len(parts))
	s.each(len(parts), func(i int) {
		if errs[i] = parts[i].search(ctx); errs[i] != nil || parts[i].best.Infeasible() {
			stop()
		}
		board.update(i, parts[i].best, true)
		parts[i].planner = nil
	})
	return combine(parts, errs)
}

// each calls do for every index, on as many goroutines as there are free workers.
func (s *solver) each(n int, do func(int)) {
	if n == 1 {
		do(0)
		return
	}
	var wg sync.WaitGroup
	s.workers.Release(1)
	for i := range n {
		s.acquire()
		wg.Go(func() {
			defer s.workers.Release(1)
			do(i)
		})
	}
	wg.Wait()
	s.acquire()
}

func (s *solver) acquire() {
	// Cancelled work still runs, to hand in its plan, so this cannot fail.
	_ = s.workers.Acquire(context.Background(), 1)
}
