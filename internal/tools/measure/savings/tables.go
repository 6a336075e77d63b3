package savings

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// Table is Markdown for the section of docs/savings.md that has its name.
type Table struct{ Name, Text string }

// Tables returns the figures.
func (r *Result) Tables() []Table {
	samples := header("rules", "before: reported", "counted", "after: reported", "counted", "of today's", "worst change", "new series: reported", "counted")
	times := header("rules", "ms a second, before", "after", "of today's")
	views := header("panel", "ms before", "after", "of today's")
	for _, w := range r.rewrites {
		if w.failure != nil {
			samples += row(w.name, "failed")
			continue
		}
		before, after := totalsOf(w.before), totalsOf(w.after)
		reported, counted := w.newSeries()
		worst := "none"
		if w.worstChange() > 0 {
			worst = percent(w.worstChange())
		}
		samples += row(w.name, whole(w.reported.Before), whole(before.ruleSamples), whole(w.reported.After), whole(after.ruleSamples),
			percent(after.ruleSamples/before.ruleSamples), worst, whole(reported), whole(counted))
		times += change(w.name, before.ruleMilliseconds, after.ruleMilliseconds)
		if before.viewMilliseconds > 0 {
			views += panelRows(w) + change("one view", before.viewMilliseconds, after.viewMilliseconds)
		}
	}
	baselines := header("one evaluation of", "predicted ms", "measured ms", "predicted ÷ measured")
	for _, b := range r.baselines {
		baselines += row(b.name, short(b.predicted), short(b.measured), fmt.Sprintf("%.2f", b.predicted/b.measured))
	}
	return []Table{{"samples", samples}, {"times", times}, {"views", views}, {"baselines", baselines}}
}

func panelRows(w rewrite) string {
	var rows string
	for _, old := range w.before {
		if now, ok := named(w.after, old.Name); ok && !old.isRule() {
			rows += change(old.Name[strings.Index(old.Name, "/")+1:], old.milliseconds, now.milliseconds)
		}
	}
	return rows
}

func header(columns ...string) string {
	return row(columns...) + "|---|" + strings.Repeat("--:|", len(columns)-1) + "\n"
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func change(name string, before, after float64) string {
	return row(name, short(before), short(after), percent(after/before))
}

func whole(n float64) string { return humanize.Comma(int64(math.Round(n))) }

// short keeps about three digits.
func short(n float64) string {
	if n >= 100 {
		return whole(n)
	}
	return fmt.Sprintf("%.3g", n)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
