//go:build unix

package main

import (
	"fmt"
	"go/format"
	"math"
	"os"
	"regexp"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/internal/tools/figures"
)

// target is a list of times, as Go source and as a section of the page.
type target struct {
	source, section string
	// line is how the source states a time, given its name and its value.
	line string
}

var (
	executorTable   = target{"internal/prom/opcost/table.go", "table", "%s = %.1f"}
	prometheusTable = target{"internal/prom/opcost/prometheus.go", "prometheus", "%s: %.1f,"}
)

func round(v float64, digits int) float64 {
	return must(strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64))
}

func (t target) write(entries []entry) error {
	source, err := os.ReadFile(t.source)
	if err != nil {
		return fmt.Errorf("%w: run this from the root of the repository", err)
	}
	text := "| constant | ns | for each |\n|---|--:|---|\n"
	for _, e := range entries {
		constant := regexp.MustCompile(`(?m)^\t+` + e.name + `( +=|:).*$`)
		if !constant.Match(source) {
			return fmt.Errorf("%s has no constant %s", t.source, e.name)
		}
		if e.nanoseconds < 0 {
			return fmt.Errorf("%s came out at %.1f ns: measure again on an idle machine", e.name, e.nanoseconds)
		}
		ns := math.Round(10*round(e.nanoseconds, 2)) / 10
		source = constant.ReplaceAll(source, fmt.Appendf(nil, t.line, e.name, ns))
		text += fmt.Sprintf("| `%s` | %s | %s |\n", e.name, humanize.Commaf(ns), e.per)
	}
	if err := os.WriteFile(t.source, must(format.Source(source)), 0o644); err != nil {
		return err
	}
	fmt.Print(text)
	return figures.Replace(page, t.section, text)
}

func writePlans(results []result) error {
	text := "| workload | sharing rules in the plan | predicted | measured | ratio | baseline, predicted | measured | ratio | speed-up |\n" +
		"|---|---|--:|--:|--:|--:|--:|--:|--:|\n"
	var plans, baselines, differing, faster int
	for _, r := range results {
		speedUp := "same plan"
		if !r.isBaseline {
			speedUp = fmt.Sprintf("%.1f", r.baseline.measured/r.chosen.measured)
			differing++
			faster += count(r.chosen.measured <= r.baseline.measured)
		}
		plans, baselines = plans+count(r.chosen.isClose()), baselines+count(r.baseline.isClose())
		text += fmt.Sprintf("| %s | %s | %v | %v | %s |\n", r.name, r.rules, r.chosen, r.baseline, speedUp)
	}
	text += fmt.Sprintf("\nThe prediction is within a factor of 2 for %d of %d chosen plans, and for %d of their baselines.\n"+
		"Of the %d plans that differ from their baseline, %d measure no slower than it.\n", plans, len(results), baselines, differing, faster)
	fmt.Print(text)
	return figures.Replace(page, "plans", text)
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (l load) isClose() bool { return l.predicted <= 2*l.measured && l.measured <= 2*l.predicted }

func (l load) String() string {
	return fmt.Sprintf("%s | %s | %.2f", humanize.Commaf(round(l.predicted, 3)), humanize.Commaf(round(l.measured, 3)), l.predicted/l.measured)
}
