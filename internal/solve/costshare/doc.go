// Package costshare bounds the cost of a plan from below, by splitting the cost
// of whatever can be shared among the queries that could use it.
//
// # The problem
//
// [Unfold] turns a run graph into a [Problem]. An item is something that a plan
// pays for once, however many queries use it: a shared run, a view, a level of
// keep. Each root gets a copy of the graph under it, as choices among options.
// An option has a cost of its own, and needs other choices and stakes. A stake is
// one root's use of one item. For two queries that can both merge windows:
//
//	short: choose  build 2.0 | merge 0.2 + stake in windows
//	long:  choose  build 5.0 | merge 1.6 + stake in windows
//	item:  windows 4.3
//
// A root's tree takes one option of each choice that it needs. A solution has a
// tree for each root, and pays for the options and for each item with a stake on
// some tree. Every plan is a solution. The reverse holds unless the problem
// leaves something out: the count of approximate runs, constraints between
// readers, and that a shared run reads the same inputs for all.
//
// # The bound
//
// Give each stake a share of its item's cost, and let each root pay for its
// cheapest tree at those shares. With 1.5 for short and 2.8 for long, they pay
// 1.7 and 4.4. No solution costs less than the sum, 6.1, as long as the shares
// of an item add up to at most its cost. A budget adds a price λ for each byte:
//
//	maximize    Σ_roots cheapest tree at π  −  λ·budget
//	subject to  Σ_stakes of i π ≤ cost_i + λ·held_i,   π ≥ 0,   λ ≥ 0
//
// This is the Lagrangian dual of the flow rows of the tuned model, so the best
// shares give the value of its linear relaxation. A [Relaxation] finds them in
// some dozens of passes, each linear in the problem.
package costshare
