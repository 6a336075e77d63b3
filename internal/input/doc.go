// Package input reads the PATHs of a command into one problem.
//
// It and the packages below it hold every reader of a file:
//
//	document      bytes to text, and text to trees that know their lines
//	workloadfile  workloads and statistics
//	rulefile      groups of rules
//	dashboard     the requests that a view of a Grafana dashboard sends
//	querylog      the queries that a server ran, with their rates
//	egraph        e-graphs
//	pipeline      from PATHs to a memo, for the commands
//
// Package stats reads a Prometheus server in place of a file.
//
// Of the folders under internal, they may import text, solve and prom.
//
// A file's kind follows from its keys, by the table in kinds.go. Workloads, rule
// files, Kubernetes objects, dashboards and query logs merge into one workload; a
// memo or an e-graph is a whole problem by itself.
//
// A file that is named must be readable. One that is found in a folder may be
// anything, so it is listed as skipped if it cannot be read.
package input
