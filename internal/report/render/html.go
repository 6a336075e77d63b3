package render

import (
	"io"
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/text/human"
)

// HTML writes the plan as one page that needs no network.
func HTML(p *report.Plan, w io.Writer) error {
	page := shell{Command: "plan", Header: Header{
		Status: p.Status, Headline: p.Claim(), Summary: p.Counts(), Figures: figures(p), Notices: notices(p),
	}}
	if p.Cost.Known() {
		page.Summary = strings.TrimSpace(page.Summary + "; " + p.Proof() + ". " + p.Caveat())
		page.Main = pageData{Queries: pageQueries(p), Runs: pageRuns(p)}
	}
	return page.write(w, "plan", "dagre/dagre.min.js.LEGAL.txt", "dagre/dagre.min.js", "layout.js", "graph.js", "table.js")
}

func figures(p *report.Plan) []Figure {
	var highest report.Figure
	for _, s := range p.Scenarios() {
		if s.Cost.Known() {
			highest = max(highest, s.Cost)
		}
	}
	var all []Figure
	for _, s := range p.Scenarios() {
		f := Figure{Title: capitalised(s.Title), Value: "?", Note: s.Change}
		if s.Cost.Known() {
			f.Value, f.Note, f.Bar = human.Cost(float64(s.Cost)), strings.TrimSuffix("a second, "+s.Change, ", "), float64(s.Cost/highest)
		}
		if s.IsPlan {
			f.Mark = "this plan"
		}
		all = append(all, f)
	}
	return all
}

// capitalised is for our own words, which start with an ASCII letter.
func capitalised(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

func notices(p *report.Plan) []Notice {
	var assumed, skipped []Item
	for _, a := range p.Assumed {
		assumed = append(assumed, Item{Text: capitalised(a.Counted()) + ":", Subjects: a.Subjects})
	}
	for _, s := range p.Skipped {
		skipped = append(skipped, Item{Name: s.Name, Source: s.Source, Text: s.Reason, Code: strings.TrimSpace(s.Expr)})
	}
	return []Notice{
		{Title: "Conflict", Items: Lines(p.ConflictLines()), Open: true},
		{Title: "Changes from the start plan", Items: changes(p), Uncounted: true},
		{Title: "Where the cost goes", Items: subtotals(p), Uncounted: true},
		{Title: "Pinned, and read by no query", Items: unread(p)},
		{Title: "How to read this", Items: guide(p), Uncounted: true},
		{Title: "Assumed", Items: assumed},
		{Title: "Skipped", Items: skipped},
		{Title: "Warnings", Items: Lines(p.Warnings)},
	}
}

func changes(p *report.Plan) []Item {
	if p.Changes == nil {
		return nil
	}
	return append([]Item{{Text: capitalised(p.ChangeSummary()) + ".", Subjects: p.Changes.Queries}}, Lines(p.ChangeLines())...)
}

func subtotals(p *report.Plan) []Item {
	var items []Item
	for _, s := range p.Subtotals {
		items = append(items, Item{Name: capitalised(s.Name), Text: report.CostLine(s.Cost, s.BaselineCost)})
	}
	if p.HeldBytes > 0 {
		items = append(items, Item{Name: "Held", Text: p.HeldLine()})
	}
	return items
}

// unread lists the runs that no query's graph shows.
func unread(p *report.Plan) []Item {
	var items []Item
	for i := range p.Runs {
		if run := &p.Runs[i]; len(run.Readers) == 0 {
			items = append(items, Item{Name: run.Label, Source: run.GroupName, Text: run.Summary()})
		}
	}
	return items
}

func guide(p *report.Plan) []Item {
	if !p.Cost.Known() {
		return nil
	}
	lines := slices.Concat(p.Legend, []string{
		"A box in a graph is a run: one operator, which reads the runs under it. $1 and $2 are its first and second input.",
		"A shared run's cost is split equally among the queries that depend on it: \"0.6 of 1.8\" is one query's part of three. A query's cost is the sum of its parts.",
	})
	if p.BaselineCost > 0 {
		lines = append(lines, "A saving can be negative. "+whyNegative)
	}
	return Lines(append(lines,
		"Arrow keys move in the table and in the graph, and Tab goes from one to the other. The address holds the query and the search, so it can be sent with this file."))
}
