// Package report describes what Select found, as JSON for scripts and as text
// for people. Every format of the plan command is drawn from one [Plan].
//
// Its folders hold the rest of what the program prints:
//
//	render      the HTML pages
//	explainio   one query's plan, and why not its alternatives
//	frontierio  the best plan at each budget
//	fanoutio    a fan-out tree
//	progress    the line on a terminal during long work
//
// Of the internal folders, these packages may import text, solve, prom and input.
package report
