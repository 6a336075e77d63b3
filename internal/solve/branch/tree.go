// Package branch finds the cheapest solution of a [costshare.Problem] by branch
// and bound on its items, with cost shares as the bound.
//
// A node of the tree is the problem with some items bought and some banned. It
// starts from its parent's shares, refines them, and is pruned if their bound
// reaches the best cost. Otherwise reduced costs shrink it, and one more item
// divides it.
//
// The tree grows in rounds. A round takes a fixed number of the open nodes with
// the least bounds, and explores under each for a fixed amount of work. The
// explorations see only what was known when the round began, so they can run at
// once, and the result does not depend on how many do.
package branch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/workers"
)

// Tree is the state of a search.
type Tree struct {
	root *costshare.Relaxation
	pool *workers.Pool
	goal Goal
	best costshare.Solution
	// open is in order of falling bound, so that the next nodes are its last.
	open    []*node
	history history
	// Nodes counts the nodes that have been bounded, and Work their steps.
	Nodes, Work int
}

// node is a part of the problem that is still to be searched.
type node struct {
	bound float64
	// path holds the ruling that made the node, and those before it.
	path *step
	// parent and fixing are what the ruling applies to. If they have been dropped
	// to save memory, the whole path applies to the tree's root.
	parent *costshare.Relaxation
	fixing *costshare.Fixing
	// parentBound is the parent's own, and change how far the ruling moves the item's level.
	parentBound, change float64
}

type step struct {
	costshare.Ruling
	before *step
}

// New returns a tree with one node, whose solutions cost at least bound.
func New(root *costshare.Relaxation, bound float64, goal Goal, pool *workers.Pool) *Tree {
	return &Tree{root: root, pool: pool, goal: goal, best: costshare.NoSolution(), open: []*node{{bound: bound}}, history: history{}}
}

// Beat tells the tree of a solution's cost, so that it looks only for cheaper ones.
func (t *Tree) Beat(cost float64) {
	t.goal.Cost = min(t.goal.Cost, cost)
	most := t.goal.Most()
	t.open = slices.DeleteFunc(t.open, func(n *node) bool { return n.bound > most })
}

// Best returns the best solution that the tree has found.
func (t *Tree) Best() costshare.Solution { return t.best }

// Done reports whether no solution that the goal asks for is left.
func (t *Tree) Done() bool { return len(t.open) == 0 }

// Open counts the nodes that wait.
func (t *Tree) Open() int { return len(t.open) }

// Bound returns a cost below which there is no solution.
func (t *Tree) Bound() float64 {
	if t.Done() {
		return t.goal.Bound(math.Inf(1))
	}
	return t.goal.Bound(t.open[len(t.open)-1].bound)
}

const (
	// roundWidth is the most nodes that a round starts from.
	roundWidth = 8
	// explorerWork is the most work under each: some milliseconds' worth.
	explorerWork = 2_000_000
)

// Grow runs one round.
func (t *Tree) Grow(ctx context.Context) {
	n := min(len(t.open), roundWidth)
	starts := slices.Clone(t.open[len(t.open)-n:])
	slices.Reverse(starts)
	t.open = t.open[:len(t.open)-n]
	// While there are few nodes, short explorations make more for the other workers.
	allowance := min(explorerWork, (t.Work+100_000)/8) * n / roundWidth
	explorers := make([]*explorer, n)
	t.pool.Each(n, func(i int) {
		explorers[i] = newExplorer(t.root, t.goal, t.history)
		explorers[i].explore(ctx, starts[i], allowance)
	})
	var added []*node
	for _, e := range explorers {
		t.Nodes += e.nodes
		t.Work += e.work
		t.history.learn(e.lessons)
		added = append(added, e.stack...)
		if e.best.Cost < t.best.Cost {
			t.best = e.best
		}
	}
	t.insert(added)
	t.Beat(t.best.Cost)
	t.limitMemory()
}

func (t *Tree) insert(nodes []*node) {
	for _, n := range nodes {
		at, _ := slices.BinarySearchFunc(t.open, n.bound, func(o *node, bound float64) int { return cmp.Or(cmp.Compare(bound, o.bound), -1) })
		t.open = slices.Insert(t.open, at, n)
	}
}

// maxKept bounds the total size of the parents that open nodes keep. A unit takes about 50 bytes.
const maxKept = 6_000_000

// limitMemory takes their parents from the nodes that will be needed last.
func (t *Tree) limitMemory() {
	kept := 0
	for _, n := range slices.Backward(t.open) {
		if n.parent == nil {
			continue
		}
		kept += n.parent.Problem().Size()
		if kept > maxKept {
			n.parent, n.fixing = nil, nil
		}
	}
}
