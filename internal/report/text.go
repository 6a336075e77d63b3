package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/text/human"
)

// These limits keep the text to a screen or two, however large the plan.
const (
	maxRunsShown    = 5
	maxQueriesShown = 10
	maxDemandsShown = 20
	maxChangesShown = 12
	maxLinesShown   = 6
	lineWidth       = 110
)

// WriteText writes a summary for a person. Warnings are left to the caller.
func (p *Plan) WriteText(w io.Writer) error {
	var out page
	p.writeSummary(&out)
	if p.Conflict != nil {
		out.heading("These cannot all hold")
		lines := p.ConflictLines()
		for _, line := range lines[:min(len(lines), maxDemandsShown)] {
			out.item(human.Line(line))
		}
		out.more(len(lines) - maxDemandsShown)
	}
	writeLines(&out, "Added to the start plan (+), and dropped from it (-)", p.ChangeLines(), maxChangesShown)
	if p.Cost.Known() {
		for _, s := range sections {
			p.writeSection(&out, s)
		}
		p.writeQueries(&out)
	}
	writeLines(&out, "Assumed (a workload file can say otherwise, and planselect stats measures the metrics)", p.assumedLines(), maxLinesShown)
	p.writeSkipped(&out)
	return out.writeTo(w)
}

// skippedLines returns "source: reason" for each expression that was skipped.
func (p *Plan) skippedLines() []string {
	lines := make([]string, len(p.Skipped))
	for i, s := range p.Skipped {
		lines[i] = s.String()
	}
	return lines
}

func (p *Plan) writeSummary(out *page) {
	rows := [][]string{{"Status", p.Status + ": " + p.Proof()}, {"Input", p.Counts()}}
	if p.Cost.Known() {
		rows = append(rows, []string{"Cost", p.CostLine()})
	}
	for _, s := range p.Subtotals {
		rows = append(rows, []string{"  " + s.Name, CostLine(s.Cost, s.BaselineCost)})
	}
	if p.HeldBytes > 0 {
		rows = append(rows, []string{"Held", p.HeldLine()})
	}
	if p.Changes != nil {
		rows = append(rows, []string{"Start", p.ChangeSummary()})
	}
	if p.Choices != nil {
		rows = append(rows, []string{"Chosen", human.Count(len(p.Choices), "node", "nodes") + "; --format json lists them under \"choices\""})
	}
	out.table(flushLeft, rows)
	if p.Headline != nil {
		p.writeHeadline(out)
	}
	sentences := p.Legend
	if caveat := p.Caveat(); caveat != "" {
		sentences = append([]string{caveat}, sentences...)
	}
	if sentences != nil {
		out.heading(strings.Join(sentences, "\n"))
	}
}

func (p *Plan) writeHeadline(out *page) {
	out.heading("Cost a second")
	var rows [][]string
	for _, s := range p.Scenarios() {
		row := []string{"?", s.Change, s.Title}
		if s.Cost.Known() {
			row[0] = human.Cost(float64(s.Cost))
		}
		if s.IsPlan {
			row[2] += " (this plan)"
		}
		rows = append(rows, row)
	}
	out.table(2, rows)
}

// HeldLine says how many bytes of raw data and of results the plan keeps.
func (p *Plan) HeldLine() string {
	var raw, precomputed float64
	for i := range p.Runs {
		if run := &p.Runs[i]; run.IsSource() {
			raw += run.HeldBytes
		} else {
			precomputed += run.HeldBytes
		}
	}
	var parts []string
	if raw > 0 {
		parts = append(parts, human.Bytes(raw)+" of raw data")
	}
	if precomputed > 0 {
		parts = append(parts, human.Bytes(precomputed)+" precomputed")
	}
	return join(parts...)
}

func (p *Plan) writeQueries(out *page) {
	if p.Choices != nil {
		return
	}
	title := "Queries, costliest first"
	if len(p.Queries) > maxQueriesShown {
		title = fmt.Sprintf("The %d costliest queries", maxQueriesShown)
	}
	out.heading(title)
	rows := [][]string{{"cost", "baseline", "saving", "latency", "accuracy", "name", "source"}}
	for _, q := range top(p.Queries, maxQueriesShown, func(q Query) float64 { return float64(q.Cost) }) {
		rows = append(rows, []string{
			human.Cost(float64(q.Cost)), human.Cost(q.BaselineCost), human.Percent(q.Saving()), human.Duration(float64(q.Latency)),
			q.Accuracy.String(), human.Clip(q.Name, 42), human.Place(q.Source, 48),
		})
	}
	if p.BaselineCost > 0 {
		out.table(4, rows)
		return
	}
	for i := range rows {
		rows[i] = slices.Delete(rows[i], 1, 3)
	}
	out.table(2, rows)
}

func writeLines(out *page, title string, lines []string, most int) {
	if len(lines) == 0 {
		return
	}
	out.heading(title)
	for _, line := range lines[:min(len(lines), most)] {
		out.item(human.Clip(line, 3*lineWidth))
	}
	out.more(len(lines) - most)
}

// writeSkipped gives a long list one line for each reason, so that one
// dashboard's fault does not hide the others.
func (p *Plan) writeSkipped(out *page) {
	if len(p.Skipped) <= maxLinesShown {
		writeLines(out, "Skipped", p.skippedLines(), maxLinesShown)
		return
	}
	var reasons []string
	sources := map[string][]string{}
	for _, s := range p.Skipped {
		if sources[s.Reason] == nil {
			reasons = append(reasons, s.Reason)
		}
		sources[s.Reason] = append(sources[s.Reason], s.Source)
	}
	out.heading("Skipped")
	left := len(p.Skipped)
	for _, reason := range top(reasons, maxLinesShown, func(r string) float64 { return float64(len(sources[r])) }) {
		where := sources[reason][0]
		if others := len(sources[reason]) - 1; others > 0 {
			where += " and " + whole(others) + " more"
		}
		out.item(human.Clip(where+": "+reason, 3*lineWidth))
		left -= len(sources[reason])
	}
	out.more(left)
}
