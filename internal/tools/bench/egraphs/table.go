package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// slow is the least time of the textbook ILP at which speeds are compared.
// Below it, both sides mostly measure the start of a process.
const slow = 500 * time.Millisecond

// answer is the part of a JSON result that both solvers print.
type answer struct {
	Status string  `json:"status"`
	Cost   float64 `json:"cost"`
}

type outcome struct {
	answer
	elapsed, cpu time.Duration
}

func (o outcome) proved() bool { return o.Status == "optimal" }

func (o outcome) String() string {
	found := o.Status
	if o.proved() || o.Cost > 0 {
		found += fmt.Sprintf(" at %.10g", o.Cost)
	}
	return fmt.Sprintf("%s in %.3f s (CPU %.3f s)", found, o.elapsed.Seconds(), o.cpu.Seconds())
}

type result struct {
	suite          string
	ours, textbook outcome
}

func (r result) contradictory() bool {
	return r.ours.proved() && r.textbook.proved() && math.Abs(r.ours.Cost-r.textbook.Cost) > 1e-6*max(r.ours.Cost, 1)
}

// table has a Markdown row for each suite, and one for all.
func table(results []result) string {
	suites := map[string][]result{}
	for _, r := range results {
		suites[r.suite] = append(suites[r.suite], r)
	}
	var b strings.Builder
	b.WriteString("| suite | files | proved by the textbook ILP | proved by planselect | slowest file | speed-up (files) |\n")
	b.WriteString("|---|--:|--:|--:|--:|--:|\n")
	for _, name := range slices.Sorted(maps.Keys(suites)) {
		b.WriteString(row(name, suites[name]))
	}
	b.WriteString(row("**all**", results))
	return b.String()
}

func row(name string, results []result) string {
	var (
		ours, theirs, compared int
		slowest                time.Duration
		logRatios              float64
	)
	for _, r := range results {
		slowest = max(slowest, r.ours.cpu)
		if r.ours.proved() {
			ours++
		}
		if r.textbook.proved() {
			theirs++
		}
		if r.textbook.proved() && r.textbook.cpu >= slow {
			compared++
			logRatios += math.Log(r.textbook.cpu.Seconds() / r.ours.cpu.Seconds())
		}
	}
	speedUp := ""
	if compared > 0 {
		speedUp = fmt.Sprintf("%.0f× (%d)", math.Exp(logRatios/float64(compared)), compared)
	}
	return fmt.Sprintf("| %s | %d | %d | %d | %.2f s | %s |\n", name, len(results), theirs, ours, slowest.Seconds(), speedUp)
}
