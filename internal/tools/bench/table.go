package main

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/internal/report/human"
)

func table(rows []*row) string {
	var b strings.Builder
	b.WriteString("| workload | queries | tuned | memory | plain | plain ÷ tuned | built-in gap | greedy over optimum |\n")
	b.WriteString("|---|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, r := range rows {
		memory, ratio := "", ""
		if r.tuned.peakBytes > 0 {
			memory = human.Bytes(r.tuned.peakBytes)
		}
		if r.plain.Status != "" {
			if ratio = fmt.Sprintf("%.1f", r.plain.elapsed.Seconds()/r.tuned.elapsed.Seconds()); !r.plain.proved() {
				ratio = "over " + ratio
			}
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s | %s | %s | %.1f%% |\n", r.name, humanize.Comma(int64(len(r.tuned.Queries))),
			r.tuned.timeOrGap(), memory, r.plain.timeOrGap(), ratio, r.builtin.gap(), 100*(r.greedyCost/r.tuned.Cost-1))
	}
	return b.String()
}

func (o outcome) timeOrGap() string {
	switch {
	case o.Status == "":
		return "not run"
	case o.proved():
		return fmt.Sprintf("%.2f s", o.elapsed.Seconds())
	}
	return "gap " + o.gap()
}

func (o outcome) gap() string {
	if o.proved() {
		return "proved"
	}
	switch percent := 100 * (1 - o.Bound/o.Cost); {
	case percent < 0.01:
		return "under 0.01%"
	case percent < 1:
		return fmt.Sprintf("%.2f%%", percent)
	default:
		return fmt.Sprintf("%.1f%%", percent)
	}
}
