// Package search finds the cheapest plan on a run graph, and a bound that
// proves it. This file reduces a graph and splits it into parts. The search of a
// part reads from top to bottom in part.go.
//
// Work is rationed by counting steps, never by the clock. So the outcome depends
// on neither the machine nor the number of workers, unless the context ends, and
// a longer search passes through every state of a shorter one.
package search

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/progress"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/workers"
)

// Effort says when the search of a part stops.
type Effort uint8

const (
	// Prove goes on until the bound meets the plan.
	Prove Effort = iota
	// AnyPlan stops at the first valid plan, however it is found.
	AnyPlan
	// Greedy stops after the greedy plan, found or not.
	Greedy
)

// Options tunes [Solve].
type Options struct {
	// UseHiGHS loads HiGHS, if it is installed, once it is needed. The search is
	// complete without it.
	UseHiGHS bool
	// Plain hands each part to HiGHS as the plain model, with no other help.
	Plain  bool
	Effort Effort
	// Gap is the relative gap at which a part counts as done.
	Gap float64
	// Start lists the edges of a plan to start from, by origin and in order. It
	// need be neither whole nor valid.
	Start []rungraph.EdgeID
	// Cutoff, if positive, is a cost that a plan must beat to be of interest. The
	// search may end with no plan, or a dearer one, once its bound is there.
	Cutoff  float64
	Off     reduce.Off
	Workers int
	// Progress, if set, is called one call at a time.
	Progress func(progress.State)
	Logger   *slog.Logger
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
func (o Outcome) Found() bool { return o.Cost < infinity }

// Infeasible reports whether it is proved that there is none.
func (o Outcome) Infeasible() bool { return o.Bound == infinity }

var (
	infinity   = math.Inf(1)
	infeasible = Outcome{Cost: infinity, Bound: infinity}
)

type solver struct {
	Options
	pool  *workers.Pool
	began time.Time
	// edges counts those of the whole graph.
	edges int
}

// With fewEdges, waking another core takes longer than the work that it would do.
const fewEdges = 500

// Solve searches g. When ctx ends it returns the best so far.
func Solve(ctx context.Context, g *rungraph.Graph, o Options) (Outcome, error) {
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	s := &solver{Options: o, pool: workers.New(o.Workers), began: time.Now(), edges: len(g.Edges)}
	if len(g.Edges) < fewEdges {
		s.pool = nil
	}
	b := brief{hint: o.Start, cutoff: infinity, report: o.Progress, giveWay: func() {}}
	if o.Cutoff > 0 {
		b.cutoff = o.Cutoff
	}
	return s.solve(ctx, g, b)
}

// brief is what the search of a graph is told by the search around it.
type brief struct {
	// hint is a plan to start from. Some of its edges may be gone.
	hint []rungraph.EdgeID
	// cutoff is the cost to beat, or +Inf.
	cutoff float64
	// bytePrice is the budget's multiplier, or 0 if none is known.
	bytePrice float64
	// depth counts the searches around this one.
	depth  int
	report func(progress.State)
	// giveWay searches the parts that have not begun, here and in the searches around.
	giveWay func()
}

// solve reduces a graph, splits it into parts that share nothing, and searches those.
func (s *solver) solve(ctx context.Context, g *rungraph.Graph, b brief) (Outcome, error) {
	g = reduce.Graph(ctx, g, s.Off, s.loggerFor(g, b.depth))
	if g == nil {
		return infeasible, nil
	}
	graphs := g.Split()
	parts, board := make([]*part, len(graphs)), progress.NewBoard(0, len(graphs), b.report)
	s.pool.Each(len(parts), func(i int) {
		parts[i] = s.newPart(ctx, graphs[i], b, func(cost, bound float64) { board.Post(i, cost, bound) })
	})
	first := combine(parts)
	s.loggerFor(g, b.depth).Info("first plan", "parts", len(parts), "cost", first.Cost, "bound", first.Bound, "elapsed", time.Since(s.began))
	if gap.Within(min(first.Cost, b.cutoff), first.Bound, s.Gap) && len(parts) > 1 {
		for i := range parts {
			board.Finish(i)
		}
		return first, nil
	}

	// One part with no plan settles the matter for all.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	errs := make([]error, len(parts))
	for i, others := range boundsOfOthers(parts) {
		parts[i].cutoff = max(b.cutoff-others, 0)
	}
	s.pool.EachGivingWay(len(parts), func(i int, giveWay func()) {
		parts[i].giveWay = func() {
			giveWay()
			b.giveWay()
		}
		errs[i] = parts[i].search(ctx)
		if errs[i] != nil || parts[i].best.Infeasible() {
			stop()
		}
		board.Finish(i)
		parts[i].planner = nil
	})
	return combine(parts), errors.Join(errs...)
}

// boundsOfOthers adds up, for each part, the bounds of all the others.
func boundsOfOthers(parts []*part) []float64 {
	others := make([]float64, len(parts))
	before, after := 0.0, 0.0
	for i := range parts {
		j := len(parts) - 1 - i
		others[i] += before
		others[j] += after
		before += parts[i].best.Bound
		after += parts[j].best.Bound
	}
	return others
}

func combine(parts []*part) Outcome {
	var sum Outcome
	for _, p := range parts {
		sum.Edges = append(sum.Edges, p.best.Edges...)
		sum.Cost += p.best.Cost
		sum.Bound += p.best.Bound
	}
	slices.Sort(sum.Edges)
	return sum
}
