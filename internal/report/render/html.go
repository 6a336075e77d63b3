package render

import (
	_ "embed" // for the page's files
	"html/template"
	"io"
	"strings"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/report/human"
	"github.com/planselect/planselect/memo"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle template.CSS
	//go:embed page/layout.js
	layoutScript template.JS
	//go:embed page/page.js
	pageScript template.JS
)

// page is what the template reads. Every figure is worded here, so that the
// page and the text agree.
type page struct {
	Status, Headline, Counts, Legend string
	Bars                             []bar
	Notices                          []notice
	Data                             pageData
	Style                            template.CSS
	Script                           template.JS
}

// bar sets a cost beside its baseline. Widths are percentages of the widest.
type bar struct {
	Name, Text     string
	Cost, Baseline float64
}

type notice struct {
	Title string
	Lines []string
	Open  bool
}

// pageData is what the script reads.
type pageData struct {
	Queries []pageQuery `json:"queries"`
	Runs    []pageRun   `json:"runs"`
}

type pageQuery struct {
	Name     string     `json:"name"`
	Source   string     `json:"source"`
	Place    string     `json:"place"`
	Expr     string     `json:"expr"`
	Facts    string     `json:"facts"`
	Root     memo.RunID `json:"root"`
	Cost     worded     `json:"cost"`
	Baseline *worded    `json:"baseline,omitempty"`
	Saving   *worded    `json:"saving,omitempty"`
	Latency  worded     `json:"latency"`
}

type pageRun struct {
	Label   string         `json:"label"`
	Result  string         `json:"result"`
	Style   string         `json:"style"`
	Role    string         `json:"role"`
	Facts   string         `json:"facts"`
	Cost    string         `json:"cost"`
	Share   float64        `json:"share"`
	Inputs  []memo.RunID   `json:"inputs"`
	Readers []memo.QueryID `json:"readers"`
}

// worded is a number to sort by, and its text.
type worded struct {
	Value float64 `json:"value"`
	Text  string  `json:"text"`
}

// HTML writes the plan as one page that needs no network.
func HTML(p *report.Plan, w io.Writer) error {
	t, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	content := page{
		Status: p.Status, Headline: headline(p), Counts: p.Counts(), Legend: strings.Join(p.Legend, " "),
		Bars: bars(p), Notices: notices(p),
		Style: pageStyle, Script: layoutScript + pageScript,
	}
	if p.Cost.Known() {
		content.Counts += "; " + p.Proof()
		content.Data = pageData{Queries: pageQueries(p), Runs: pageRuns(p)}
	}
	return t.Execute(w, content)
}

func bars(p *report.Plan) []bar {
	var widest float64
	for _, s := range p.Subtotals {
		widest = max(widest, s.Cost, s.BaselineCost)
	}
	if widest == 0 {
		return nil
	}
	var all []bar
	for _, s := range p.Subtotals {
		text := human.Cost(s.Cost)
		if s.BaselineCost > 0 {
			text += " against " + human.Cost(s.BaselineCost)
		}
		all = append(all, bar{s.Name, text, 100 * s.Cost / widest, 100 * s.BaselineCost / widest})
	}
	return all
}

func notices(p *report.Plan) []notice {
	return []notice{
		{Title: "Conflict", Lines: p.ConflictLines(), Open: true},
		{Title: "Warnings", Lines: p.Warnings},
		{Title: "Assumed", Lines: p.AssumedLines()},
		{Title: "Skipped", Lines: p.SkippedLines()},
	}
}

func pageQueries(p *report.Plan) []pageQuery {
	queries := make([]pageQuery, len(p.Queries))
	for i, q := range p.Queries {
		cost, latency := float64(q.Cost), float64(q.Latency)
		queries[i] = pageQuery{
			Name: q.Name, Source: q.Source, Place: human.Place(q.Source, 40),
			Expr: strings.TrimSpace(q.Expr), Facts: q.Facts(), Root: *q.Root,
			Cost: worded{cost, human.Cost(cost)}, Latency: worded{latency, human.Duration(latency)},
		}
		if q.BaselineCost > 0 {
			queries[i].Baseline = &worded{q.BaselineCost, human.Cost(q.BaselineCost)}
			queries[i].Saving = &worded{q.Saving(), human.Percent(q.Saving())}
		}
	}
	return queries
}

func pageRuns(p *report.Plan) []pageRun {
	runs := make([]pageRun, len(p.Runs))
	for i := range p.Runs {
		run := &p.Runs[i]
		runs[i] = pageRun{
			Label: run.Label, Result: run.GroupName, Style: styleOf(run).name, Role: run.Role(), Facts: facts(run),
			Cost: human.Cost(run.Cost), Share: run.Share(), Inputs: run.Inputs, Readers: run.Readers,
		}
	}
	return runs
}
