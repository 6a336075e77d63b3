// Package report describes what Select found, as JSON for scripts and as text
// for people. Every format of the plan command is drawn from one [Plan].
//
// Its folders hold the rest of what the program prints:
//
//	render      the HTML pages
//	dag         the runs of a plan, and their picture as DOT or Mermaid
//	explainio   one query's plan, and why not its alternatives
//	frontierio  the best plan at each budget
//	fanoutio    a fan-out tree
//	progress    the line on a terminal during long work
//	human       numbers, lists and users' text, worded for a person
//	jsonout     the JSON writer of every command
//	tree        the branches of a tree printed as text
//
// Of the internal folders, these packages may import solve, prom, input and
// stats. Public packages use dag, human and tree, so those import none of them.
package report
