package recording

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/planselect/planselect/internal/text/human"
)

// WriteText writes the report for a person.
func (r *Report) WriteText(w io.Writer) error {
	p := page{bufio.NewWriter(w)}
	r.writeSummary(p)
	p.list("Next", r.advice())
	p.list("Warnings", r.Warnings)
	p.changes(changesTitle, r.Changes)
	p.changes(panelsTitle, r.Panels)
	p.list(reachedTitle, each(r.Reached, Affected.sentence))
	p.heading("New rules", len(r.NewRules))
	for _, added := range r.NewRules {
		p.line("")
		p.line("  %s (group %s)", added.Record, added.Group)
		p.line("     %s", added.figures())
		p.expression("expr", added.Expr)
	}
	if r.NextStep != nil && r.Backfill != "" {
		p.list("Backfill", []string{backfillUse})
		p.line("")
		for line := range strings.SplitSeq(r.Backfill, "\n") {
			p.line("%s", line)
		}
	}
	p.list(heldTitle, each(r.HeldBack, Held.sentence))
	p.heading("Skipped", len(r.Skipped))
	for _, skip := range r.Skipped {
		p.line("  %s", skip)
	}
	return p.Flush()
}

func (r *Report) writeSummary(p page) {
	p.line("%s", r.headline())
	p.line("Samples read per second: %s", beforeAndAfter(r.SamplesBefore, r.SamplesAfter))
	if len(r.NewRules) > 0 {
		p.line("New series: at most %s", human.Cost(r.NewSeries))
	}
	p.line("%s", r.wrote())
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

func (p page) changes(title string, changes []Change) {
	p.heading(title, len(changes))
	for i, c := range changes {
		p.line("")
		p.line("  %d. %s", i+1, c.sentence())
		for _, fact := range append(c.inheritance(), c.figures()) {
			p.line("     %s", fact)
		}
		p.expression("old", c.Old)
		p.expression("new", c.New)
	}
}

func (p page) list(title string, paragraphs []string) {
	p.heading(title, len(paragraphs))
	for _, text := range paragraphs {
		p.paragraph(text)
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
