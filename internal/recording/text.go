package recording

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/planselect/planselect/internal/report/human"
)

// WriteJSON writes the report for a program.
func (r *Report) WriteJSON(w io.Writer) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(r)
}

// WriteText writes the report for a person.
func (r *Report) WriteText(w io.Writer) error {
	p := page{bufio.NewWriter(w)}
	r.writeSummary(p)
	p.heading("Warnings", len(r.Warnings))
	for _, warning := range r.Warnings {
		p.paragraph(warning)
	}
	p.heading("Changed rules, largest saving first", len(r.Changes))
	for i, c := range r.Changes {
		p.line("")
		p.line("  %d. %s (%s)", i+1, c.Name, c.Source)
		p.line("     %s result; %s -> %s samples/s", c.Effect, human.Cost(c.SamplesBefore), human.Cost(c.SamplesAfter))
		p.expression("old", c.Old)
		p.expression("new", c.New)
	}
	p.heading("New rules", len(r.NewRules))
	for _, added := range r.NewRules {
		wait := "readers can switch at once"
		if added.WarmUpSeconds > 0 {
			wait = "must run for " + human.Duration(added.WarmUpSeconds) + " before readers switch"
		}
		p.line("")
		p.line("  %s (group %s)", added.Record, added.Group)
		p.line("     %s; %s samples/s; %s; %s",
			human.Count(int(added.Series), "series", "series"), human.Cost(added.Samples), human.Count(added.Readers, "reader", "readers"), wait)
		p.expression("expr", added.Expr)
	}
	p.heading("Skipped", len(r.Skipped))
	for _, skip := range r.Skipped {
		p.line("  %s: %s", skip.Source, skip.Reason)
	}
	return p.Flush()
}

func (r *Report) writeSummary(p page) {
	rules := human.Count(r.Rules, "rule", "rules")
	if len(r.Changes) == 0 {
		p.line("Nothing worth changing in %s.", rules)
		p.line("Samples read per second: %s", human.Cost(r.SamplesBefore))
	} else {
		p.line("Changed %d of %s, and added %d.", len(r.Changes), rules, len(r.NewRules))
		p.line("Samples read per second: %s before, %s after (%s fewer)",
			human.Cost(r.SamplesBefore), human.Cost(r.SamplesAfter), human.Percent(1-r.SamplesAfter/r.SamplesBefore))
		p.line("New series: %s", strings.TrimSpace(human.Count(int(r.NewSeries), "", "")))
	}
	changed := 0
	for _, f := range r.Files {
		if f.Changed {
			changed++
		}
	}
	p.line("Wrote %s, %d with changes.", human.Count(len(r.Files), "file", "files"), changed)
}

// page keeps the first error for Flush to return.
type page struct{ *bufio.Writer }

// line keeps users' text from reaching the terminal as controls.
func (p page) line(format string, args ...any) {
	fmt.Fprintln(p, strings.TrimRight(human.Line(fmt.Sprintf(format, args...)), " "))
}

func (p page) heading(title string, entries int) {
	if entries > 0 {
		p.line("")
		p.line("%s", title)
	}
}

func (p page) paragraph(text string) {
	const width = 100
	line := "  -"
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > width {
			p.line("%s", line)
			line = "   "
		}
		line += " " + word
	}
	p.line("%s", line)
}

func (p page) expression(label, text string) {
	label += ":"
	for line := range strings.SplitSeq(text, "\n") {
		p.line("     %-5s %s", label, strings.ReplaceAll(line, "\t", "  "))
		label = ""
	}
}
