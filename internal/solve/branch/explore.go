package branch

import (
	"context"
	"math"

	"github.com/planselect/planselect/internal/solve/costshare"
)

// explorer searches under one node, depth first, on one goroutine.
type explorer struct {
	root    *costshare.Relaxation
	goal    Goal
	history history

	// stack holds the nodes that it has not searched.
	stack       []*node
	best        costshare.Solution
	lessons     []lesson
	nodes, work int
}

func newExplorer(root *costshare.Relaxation, goal Goal, h history) *explorer {
	return &explorer{root: root, goal: goal, history: h, best: costshare.NoSolution()}
}

// explore bounds at least one node, and goes on until it has done some work.
func (e *explorer) explore(ctx context.Context, start *node, allowance int) {
	e.stack = append(e.stack, start)
	for len(e.stack) > 0 && e.work <= allowance && ctx.Err() == nil {
		n := e.stack[len(e.stack)-1]
		e.stack = e.stack[:len(e.stack)-1]
		if n.bound <= e.goal.Most() {
			e.visit(ctx, n)
		}
	}
}

// visit prunes a node, or puts its children on the stack.
func (e *explorer) visit(ctx context.Context, n *node) {
	e.nodes++
	r := e.open(n)
	if r == nil {
		return
	}
	defer func() { e.work += r.TakeWork() }()
	if r.Problem().Items() == 0 {
		e.offer(r.RoundTrees(math.Inf(1)))
		return
	}
	bound := e.tighten(ctx, r)
	if n.change > 0 {
		e.lessons = append(e.lessons, lesson{n.path.Ruling, max(min(bound, e.goal.Most())-n.parentBound, 0) / n.change})
	}
	if bound <= e.goal.Most() {
		e.offer(r.RoundTrees(e.goal.Cost))
	}
	if bound > e.goal.Most() {
		return
	}
	fixing := r.FixByReducedCost(e.goal.Most())
	child := node{bound: max(bound, n.bound), path: n.path, parent: r, fixing: fixing, parentBound: bound}
	use, ok := e.history.pick(r.Uses(fixing))
	if !ok {
		// Reduced costs have decided every item.
		e.stack = append(e.stack, &child)
		return
	}
	with, without := child, child
	with.path, with.change = &step{costshare.Ruling{Item: use.Item, Decision: costshare.Bought}, n.path}, 1-use.Level
	without.path, without.change = &step{costshare.Ruling{Item: use.Item, Decision: costshare.Banned}, n.path}, use.Level
	// The last on the stack is searched first. Buying leads to a solution sooner than banning.
	const buyFirstFrom = 0.3
	if use.Level < buyFirstFrom {
		e.stack = append(e.stack, &with, &without)
	} else {
		e.stack = append(e.stack, &without, &with)
	}
}

// open returns a node's relaxation, or nil if it has no solution.
func (e *explorer) open(n *node) *costshare.Relaxation {
	from, rulings := n.parent, []costshare.Ruling(nil)
	for s := n.path; s != nil && (from == nil || s == n.path); s = s.before {
		rulings = append(rulings, s.Ruling)
	}
	if from == nil {
		from = e.root
	}
	r := from.Restrict(n.fixing, rulings)
	if r == nil {
		e.work += from.Problem().Size()
	}
	return r
}

const (
	passesPerCheck = 4
	maxChecks      = 15
)

// tighten refines a node's shares until their bound prunes it, or plainly will not.
func (e *explorer) tighten(ctx context.Context, r *costshare.Relaxation) float64 {
	// The bound will not get there if the estimate is no more than halfway, or if
	// at its present pace that would take more than a few checks.
	const halfway, fewChecks = 0.5, 6
	most, bound := e.goal.Most(), 0.0
	for check := range maxChecks {
		moving := r.Refine(ctx, passesPerCheck)
		before := bound
		// Unlike max, this passes over a NaN, which would prune the node.
		if now := r.Bound(); now > bound {
			bound = now
		}
		short := most - bound
		if short < 0 || !moving || ctx.Err() != nil {
			break
		}
		if r.Estimate()-bound < halfway*short || check > 0 && fewChecks*(bound-before) < short {
			break
		}
	}
	return bound
}

func (e *explorer) offer(s costshare.Solution) {
	if s.Cost < e.goal.Cost {
		e.best, e.goal.Cost = s, s.Cost
	}
}
