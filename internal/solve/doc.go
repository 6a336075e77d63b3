// Package solve holds the solver. It knows memos, and nothing of files, query
// languages or reports. In the order in which a call passes through them:
//
//   - rungraph unfolds a memo into the graph of all possible runs, with the help of dominance.
//   - reduce shrinks that graph without changing its optimum.
//   - search drives the rest. Start reading there.
//   - greedy makes the first plan, and repairs others.
//   - costshare gives the lower bound, branch branches on it, and improve is the plan search.
//   - extract solves the parts that are e-graphs.
//   - model writes the rows of the MILP as an lp.Problem, and highs solves one.
//
// All of them may use gap, progress, scc and workers.
//
// Its packages may import memo and candidates, and of the folders under internal only text.
package solve
