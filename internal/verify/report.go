package verify

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/internal/verify/synth"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// Report puts each query in one of Checked, Mismatches and NotChecked.
type Report struct {
	// Checked counts the queries that agreed, on at least one number.
	Checked    int              `json:"checked"`
	Mismatches []Mismatch       `json:"mismatches"`
	NotChecked []promql.Skipped `json:"not_checked"`
	// Rules counts the runs of each sharing rule that the plan uses.
	Rules  map[promql.Rule]int `json:"rules"`
	Seed   uint64              `json:"seed"`
	Series int                 `json:"series"`
}

// Mismatch is a query to which the plan gives another answer than Prometheus.
type Mismatch struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	Expr   string `json:"expr"`
	// Differing of the Evaluations differed. At and Reason are of the first.
	Differing   int       `json:"differing"`
	Evaluations int       `json:"evaluations"`
	At          time.Time `json:"at"`
	Reason      string    `json:"reason"`
}

func newReport(p *promql.Problem, plan memo.Plan, queries []*query, opts Options) *Report {
	r := &Report{
		Mismatches: []Mismatch{}, NotChecked: []promql.Skipped{}, Rules: map[promql.Rule]int{},
		Seed: opts.Seed, Series: cmp.Or(opts.Series, synth.DefaultSeries),
	}
	for _, run := range plan.Runs {
		if rule := p.Payload(run.Candidate).Rule; rule != "" {
			r.Rules[rule]++
		}
	}
	for _, q := range queries {
		if f, ok := q.mismatch(q.allowed.Delta); ok {
			r.Mismatches = append(r.Mismatches, Mismatch{q.Name, q.Source, q.text, f.count, q.points, f.at, f.detail})
		} else if reason := q.whyNotChecked(); reason != "" {
			r.NotChecked = append(r.NotChecked, promql.Skipped{Name: q.Name, Source: q.Source, Reason: reason})
		} else {
			r.Checked++
		}
	}
	return r
}

// reasonWidth cuts the engine's errors, which can list whole series.
const reasonWidth = 400

// WriteText writes the counts, then each query that was not found right.
func (r *Report) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%d of %s checked against Prometheus, %s (seed %d)\n", r.Checked,
		english.Plural(r.Checked+len(r.Mismatches)+len(r.NotChecked), "query", "queries"),
		english.Plural(len(r.Mismatches), "mismatch", "mismatches"), r.Seed)
	var used []string
	for _, rule := range promql.Rules() {
		if runs := r.Rules[rule]; runs > 0 {
			used = append(used, fmt.Sprintf("%s (%s)", rule, english.Plural(runs, "run", "")))
		}
	}
	fmt.Fprintln(out, "Sharing rules in the plan:", cmp.Or(strings.Join(used, ", "), "none"))
	for _, m := range r.Mismatches {
		fmt.Fprintf(out, "\nMISMATCH %s\n  %s\n  differs in %d of %d evaluations, first at %s:\n  %s\n", title(m.Name, m.Source),
			human.Line(m.Expr), m.Differing, m.Evaluations, m.At.Format(time.RFC3339Nano), human.Line(m.Reason))
	}
	if len(r.NotChecked) > 0 {
		fmt.Fprintln(out, "\nNot checked:")
	}
	for _, u := range r.NotChecked {
		fmt.Fprintf(out, "  %s: %s\n", title(u.Name, u.Source), human.Clip(human.Line(u.Reason), reasonWidth))
	}
	return out.Flush()
}

func title(name, source string) string {
	if name != "" && source != "" {
		return human.Line(name + " (" + source + ")")
	}
	return human.Line(name + source)
}
