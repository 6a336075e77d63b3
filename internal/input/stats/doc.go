// Package stats asks a Prometheus for the statistics that a workload's costs
// depend on, and writes them as a workload file.
//
// It first works out its questions from the queries alone (needs.go and
// selections.go), and then asks them metric by metric: how the metric is sampled
// (sampling.go), what its selectors match (measure.go) and, for a recorded name,
// its history and writers (recorded.go). It only reads, sends one request at a
// time, and contacts no address but the one it is given (client.go).
package stats
