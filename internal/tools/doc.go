// Package tools holds the programs that measure what the documentation reports.
// The command line links none of them.
//
//	bench     the times of docs/performance.md and docs/egraphs.md
//	figures   the tables and plots of the cost model and of fan-outs
//	measure   costs on a real Prometheus server
//
// They may import every other package of the module, and none imports them.
package tools
