// Package prom holds what the project knows of PromQL, so that every command
// gives one account of a query.
//
//	promexpr   parses an expression within stated limits
//	normal     gives all spellings of an expression one form
//	estimate   says how many series and samples that form has, and what it costs
//	opcost     lists the time of each operator
//
// These packages may import text and solve, and no other internal folder.
// Package promql is built on them, so they cannot import it.
package prom
