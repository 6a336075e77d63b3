// Package extract finds the cheapest acyclic choice of one node per class that
// computes the roots of an e-graph, paying for each chosen node once.
//
// [Solve] shrinks the graph by exact reductions and splits it into parts. Each
// part goes through three stages, and leaves as soon as its bound meets its best
// plan: dual ascent, the cutting-plane method, and branch and cut. Whenever a
// bound rules out many nodes, the part is reduced and split again. One idea, the
// cut of cut.go, gives the steps of the ascent and the rows of the relaxation.
// No other solver is needed. docs/egraphs.md explains the method.
package extract

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/progress"
	"github.com/planselect/planselect/internal/solve/workers"
)

// Node is one way to compute Class from the classes in Children.
type Node struct {
	Class    int32
	Cost     float64
	Children []int32
}

// Graph is an e-graph whose classes are numbered from 0. Cycles, repeated
// children and roots, and empty or unreachable classes are all allowed.
type Graph struct {
	Classes int
	Nodes   []Node
	Roots   []int32
}

// AddClass appends a class with no nodes, and returns its number.
func (g *Graph) AddClass() int32 {
	g.Classes++
	return int32(g.Classes - 1)
}

// AddNode appends a node, and returns its index in Nodes. It keeps children.
func (g *Graph) AddNode(class int32, cost float64, children ...int32) int32 {
	g.Nodes = append(g.Nodes, Node{Class: class, Cost: cost, Children: children})
	return int32(len(g.Nodes) - 1)
}

// Options tunes [Solve].
type Options struct {
	// Greedy stops at the first plan, which prices each class on its own.
	Greedy bool
	// Workers is the number of cores to use, by default GOMAXPROCS.
	Workers int
	// Pool, if set, gives the workers in place of Workers.
	Pool *workers.Pool
	// Gap stops the search once (cost − bound) / cost is no more than it.
	Gap float64
	// Start lists nodes to start from, as indexes into Graph.Nodes. If they hold
	// a whole plan, the result costs no more. Otherwise they are a hint.
	Start []int32
	// Logger, if set, gets what each pass removed and how each stage ended.
	Logger *slog.Logger
	// Progress, if set, is called by Solve's own goroutine with each better cost or bound.
	Progress func(cost, bound float64)
	// Without switches passes off. The optimum stays the same.
	Without Pass
}

// Result is the best choice found, and what is proved about it.
type Result struct {
	// Choice holds an index into Graph.Nodes for each class, or -1 for a class
	// that is not used. It is nil if the roots cannot be computed.
	Choice []int32
	// Objective is the cost of Choice, summed over the reduced graph.
	Objective float64
	// Bound is a cost below which there is no choice. It equals Objective if
	// the two are within [gap.Tolerance].
	Bound float64
	// Branches counts how often the search split a set of plans in two.
	Branches int
}

// solver holds what all parts of one search have in common.
type solver struct {
	passes Pass
	pool   *workers.Pool
	log    *slog.Logger
	began  time.Time
	// branches counts the branchings in all parts.
	branches *atomic.Int64
}

func newSolver(o Options) *solver {
	if o.Workers <= 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	return &solver{
		passes:   AllPasses &^ o.Without,
		pool:     cmp.Or(o.Pool, workers.New(o.Workers)),
		branches: new(atomic.Int64),
		log:      cmp.Or(o.Logger, slog.New(slog.DiscardHandler)),
		began:    time.Now(),
	}
}

// together runs tasks side by side, if workers are free.
func (s *solver) together(tasks ...func()) { s.pool.Each(len(tasks), func(i int) { tasks[i]() }) }

// Solve extracts from g. If ctx ends it returns the best choice so far, with a
// true bound and no error. Otherwise the result does not depend on Workers.
func Solve(ctx context.Context, g *Graph, o Options) (Result, error) {
	if err := g.check(); err != nil {
		return Result{}, err
	}
	pruned := newGraph(g)
	if !pruned.prune() {
		return Result{Objective: math.Inf(1), Bound: math.Inf(1)}, nil
	}
	start := setOf(o.Start)
	whole := newSolver(o).newPart(pruned, "", start)
	whole.stage = reducing{hint: start}
	whole.traceStage("first plan")

	board := progress.NewBoard(0, 1, func(now progress.State) {
		if o.Progress != nil {
			o.Progress(now.Cost, now.Bound)
		}
	})
	board.Post(0, whole.cost, whole.bound)
	for !o.Greedy && whole.open(ctx) && !gap.Within(whole.cost, whole.bound, o.Gap) {
		whole.step(ctx)
		board.Post(0, whole.cost, whole.bound)
	}
	whole.traceStage("end")
	total := board.Total()
	return Result{Choice: g.choiceOf(whole.chosen), Objective: total.Cost, Bound: total.Bound, Branches: int(whole.branches.Load())}, nil
}

// maxCost keeps every sum of costs finite.
const maxCost = 1e200

func (g *Graph) check() error {
	unknown := func(c int32) bool { return c < 0 || int(c) >= g.Classes }
	if g.Classes < 0 || slices.ContainsFunc(g.Roots, unknown) {
		return fmt.Errorf("a root is not among the %d classes", g.Classes)
	}
	for i, n := range g.Nodes {
		if unknown(n.Class) || slices.ContainsFunc(n.Children, unknown) {
			return fmt.Errorf("node %d names a class that is not among the %d", i, g.Classes)
		}
		if !(n.Cost >= 0 && n.Cost <= maxCost) {
			return fmt.Errorf("node %d costs %v, but must cost from 0 to %v", i, n.Cost, maxCost)
		}
	}
	return nil
}

// choiceOf keeps those of the nodes, at most one per class, that the roots use.
func (g *Graph) choiceOf(nodes []int32) []int32 {
	offered := filled(g.Classes, none)
	for _, n := range nodes {
		offered[g.Nodes[n].Class] = n
	}
	choice := filled(g.Classes, none)
	for todo := slices.Clone(g.Roots); len(todo) > 0; {
		c := pop(&todo)
		if choice[c] == none {
			choice[c] = offered[c]
			todo = append(todo, g.Nodes[choice[c]].Children...)
		}
	}
	return choice
}
