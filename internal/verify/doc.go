// Package verify checks a plan against Prometheus's engine: it runs the plan
// and the original queries on the same generated series, and compares them.
//
// Below it, against compares two sets of rule files and dashboards in the same
// way. synth generates the series and memstore holds them for the engine.
// executor runs a plan, with the states and sketches of summary.
//
// Of the folders under internal it may import text, solve, prom, input and
// report. It knows nothing of recording, whose output it checks.
package verify
