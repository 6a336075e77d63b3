package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/planselect/planselect/internal/human"
	"github.com/planselect/planselect/memo"
)

// These limits keep the text to a screen or two, however large the plan.
const (
	maxRunsShown    = 6
	maxQueriesShown = 10
	maxLinesShown   = 6
	lineWidth       = 110
)

// WriteText writes a summary for a person. Warnings are left to the caller.
func (p *Plan) WriteText(w io.Writer) error {
	var out page
	p.writeSummary(&out)
	if p.Conflict != nil {
		out.heading("These cannot all hold")
		for _, line := range p.ConflictLines() {
			out.item(human.Line(line))
		}
	}
	if p.Cost.Known() {
		p.writeRuns(&out, "Precomputed", func(r *Run) bool { return r.Placement.Materialization == memo.Kept && !r.IsSource() })
		p.writeRuns(&out, "Shared within an evaluation", func(r *Run) bool {
			return r.Placement.Materialization == memo.Shared && len(r.Readers) > 1
		})
		p.writeFanOuts(&out)
		p.writeQueries(&out)
	}
	writeLines(&out, "Assumed, for want of statistics (planselect stats fetches them)", p.AssumedLines())
	writeLines(&out, "Skipped", p.SkippedLines())
	return out.writeTo(w)
}

// SkippedLines returns "source: reason" for each expression that was skipped.
func (p *Plan) SkippedLines() []string {
	lines := make([]string, len(p.Skipped))
	for i, s := range p.Skipped {
		lines[i] = s.Source + ": " + s.Reason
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
		rows = append(rows, []string{"Held", p.heldLine()})
	}
	if p.Choices != nil {
		rows = append(rows, []string{"Chosen", human.Count(len(p.Choices), "node", "nodes") + "; --format json lists them under \"choices\""})
	}
	out.table(flushLeft, rows)
}

func (p *Plan) heldLine() string {
	var raw, precomputed float64
	for i := range p.Runs {
		if run := &p.Runs[i]; run.IsSource() {
			raw += run.HeldBytes
		} else {
			precomputed += run.HeldBytes
		}
	}
	if precomputed == 0 {
		return human.Bytes(raw) + " of raw data"
	}
	return human.Bytes(raw) + " of raw data, " + human.Bytes(precomputed) + " precomputed"
}

// writeRuns lists the chosen runs, each at the cost of the runs that exist only to feed it.
func (p *Plan) writeRuns(out *page, title string, chosen func(*Run) bool) {
	costs := p.costsWithFeeders()
	var runs []*Run
	var total float64
	for i := range p.Runs {
		if run := &p.Runs[i]; chosen(run) {
			runs, total = append(runs, run), total+costs[i]
		}
	}
	if len(runs) == 0 {
		return
	}
	title += ": " + human.Count(len(runs), "result", "results")
	if p.Cost > 0 {
		title += ", " + human.Percent(total/float64(p.Cost)) + " of the cost"
	}
	out.heading(title)
	var rows [][]string
	for _, run := range top(runs, maxRunsShown, func(r *Run) float64 { return costs[r.ID] }) {
		how := human.Clip(run.Label, 40)
		if run.Placement.Materialization == memo.Kept {
			how += ", " + run.Role()
		}
		rows = append(rows,
			[]string{human.Cost(costs[run.ID]), human.Clip(run.GroupName, lineWidth-12)},
			[]string{"", "  " + how + ", for " + human.Names(p.ReaderNames(run), max(30, lineWidth-32-len(how)))})
	}
	out.table(1, rows)
	out.more(len(runs) - maxRunsShown)
}

// costsWithFeeders moves the cost of each unmaterialized run to the runs that
// read it, in equal parts.
func (p *Plan) costsWithFeeders() []float64 {
	reads := make([]float64, len(p.Runs))
	for _, run := range p.Runs {
		for _, input := range run.Inputs {
			reads[input]++
		}
	}
	costs := make([]float64, len(p.Runs))
	for id, run := range p.Runs {
		costs[id] = run.Cost
		for _, input := range run.Inputs {
			if p.Runs[input].Placement.Materialization == memo.Unmaterialized {
				costs[id] += costs[input] / reads[input]
			}
		}
	}
	return costs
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
	rows := [][]string{{"cost", "baseline", "latency", "accuracy", "name", "source"}}
	for _, q := range top(p.Queries, maxQueriesShown, func(q Query) float64 { return float64(q.Cost) }) {
		rows = append(rows, []string{human.Cost(float64(q.Cost)), human.Cost(q.BaselineCost), human.Duration(float64(q.Latency)),
			q.Accuracy.String(), human.Clip(q.Name, 56), human.Clip(q.Source, 48)})
	}
	if p.BaselineCost > 0 {
		out.table(3, rows)
		return
	}
	for i := range rows {
		rows[i] = slices.Delete(rows[i], 1, 2)
	}
	out.table(2, rows)
}

func writeLines(out *page, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	out.heading(title)
	for _, line := range lines[:min(len(lines), maxLinesShown)] {
		out.item(human.Clip(line, 3*lineWidth))
	}
	out.more(len(lines) - maxLinesShown)
}

func (p *Plan) writeFanOuts(out *page) {
	var lines []string
	for _, run := range top(p.Runs, len(p.Runs), func(r Run) float64 { return r.Cost }) {
		if run.FanOut != "" {
			lines = append(lines, human.Clip(run.GroupName, 60)+": "+run.FanOut)
		}
	}
	writeLines(out, "Fan-out", lines)
}
