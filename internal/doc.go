// Package internal holds all that is no part of the library's interface, in nine
// folders. Each may import only those before it:
//
//	text        numbers, trees and JSON for the printers
//	solve       the solvers
//	prom        one account of a PromQL expression
//	input       from files and servers to a workload or a memo
//	report      from a plan to text, JSON and HTML
//	verify      runs plans and rule files on generated series
//	recording   rewrites rule files and dashboards
//	testutil    help for tests
//	tools       the programs that measure what the documentation reports
//
// Tests may import any of them.
package internal
