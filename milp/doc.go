// Package milp states the choice of a plan as a mixed-integer linear program,
// counts it, and writes it as LP or MPS text. It solves nothing.
//
// A run is a candidate in a context. The columns say which runs a plan holds, and
// which of them reads which:
//
//	x[v]      run v is in the plan
//	y[u,c,i]  run u supplies input i of run c
//	z[q,v]    run v answers query q
//	t[v]      the rank of run v, if it lies on a cycle
//
// The objective is the cost per second of the runs and edges. The rows are:
//
//	A  Σ_u y[u,c,i] = x[c]                a run has one producer for each input
//	B  y[u,c,i] ≤ x[u]                    what is read runs
//	C  Σ_v z[q,v] = 1                     a query has one answer
//	D  z[q,v] ≤ x[v]                      and that answer runs
//	E  t[u] + 1 ≤ t[c] + M(1 − y[u,c,i])  no run depends on itself
//	F  x[v] ≤ Σ y[v,·,·] + Σ_q z[q,v]     nothing runs unread
//	G  y[u,c,i] = 0 unless u suits c      such an edge gets no column
//	H  y and z are 0 or 1                 in the tuned model, the shared x are instead
//
// Each of A to F is written by a function under its formula, in
// internal/solve/model/choices.go, and has a worked example in that package's
// testdata. G is [candidates.Producers]. docs/formulation.md has the rows for
// keeps, the budget, accuracy, latency and readers, and the flows of the tuned model.
//
// The objective is not scaled. A solver that reads the text needs its gaps set
// to 0 to prove the optimum, and a verdict of "infeasible" should be confirmed
// with its presolve off.
package milp
