package render

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/memo"
)

// pageData is what the plan page's script reads.
type pageData struct {
	// Queries follows the plan's, and then has those that were skipped.
	Queries []pageQuery `json:"queries"`
	Runs    []pageRun   `json:"runs"`
}

type pageQuery struct {
	ID       string      `json:"id"`
	Name     string      `json:"name"`
	Source   string      `json:"source"`
	Expr     string      `json:"expr"`
	Facts    string      `json:"facts"`
	Skipped  string      `json:"skipped,omitempty"`
	Root     *memo.RunID `json:"root,omitempty"`
	Costs    string      `json:"costs,omitempty"`
	Note     string      `json:"note,omitempty"`
	Cost     *worded     `json:"cost,omitempty"`
	Baseline *worded     `json:"baseline,omitempty"`
	Saving   *worded     `json:"saving,omitempty"`
	Latency  *worded     `json:"latency,omitempty"`
}

type pageRun struct {
	// Title stands in for a Label that is too long for a node, and Subtitle is
	// the Result where the node shows it.
	Title    string         `json:"title,omitempty"`
	Subtitle string         `json:"subtitle,omitempty"`
	Label    string         `json:"label"`
	Result   string         `json:"result"`
	Style    string         `json:"style"`
	Role     string         `json:"role"`
	Facts    string         `json:"facts"`
	Cost     string         `json:"cost"`
	Part     string         `json:"part"`
	Share    float64        `json:"share"`
	Inputs   []memo.RunID   `json:"inputs"`
	Readers  []memo.QueryID `json:"readers"`
}

// worded is a number to sort by, and its text.
type worded struct {
	Value float64 `json:"value"`
	Text  string  `json:"text"`
}

const whyNegative = "A query pays an equal part of each run that it shares, even one that does more than it needs, " +
	"and it may have a requirement that the baseline ignores. The plan lowers the total, not each part."

const (
	// A node shows its operator whole unless that would make a tower of it, and
	// its result only where that is short.
	titleWidth    = 300
	subtitleWidth = 44
)

func pageQueries(p *report.Plan) []pageQuery {
	var queries []pageQuery
	ids := addresses{}
	for _, q := range p.Queries {
		cost, latency := float64(q.Cost), float64(q.Latency)
		query := pageQuery{
			ID: ids.of(q.Name), Name: q.Name, Source: q.Source,
			Expr: strings.TrimSpace(q.Expr), Facts: q.Facts(), Root: q.Root,
			Costs: "Its part of the plan: " + report.CostLine(cost, q.BaselineCost) + ".",
			Cost:  &worded{cost, human.Cost(cost)}, Latency: &worded{latency, human.Duration(latency)},
		}
		if p.Choices != nil {
			// An extraction is paid once, and not each second.
			query.Costs = "Its part of the cost: " + human.Cost(cost) + "."
		}
		if q.BaselineCost > 0 {
			query.Baseline = &worded{q.BaselineCost, human.Cost(q.BaselineCost)}
			query.Saving = &worded{q.Saving(), human.Percent(q.Saving())}
		}
		if q.Saving() < 0 {
			query.Note = "Why more than alone? " + whyNegative
		}
		queries = append(queries, query)
	}
	for _, s := range p.Skipped {
		// A file that is skipped whole has no name but its own.
		name := cmp.Or(s.Name, s.Source)
		queries = append(queries, pageQuery{
			ID: ids.of(name), Name: name, Source: s.Source,
			Expr: strings.TrimSpace(s.Expr), Facts: s.Source, Skipped: s.Reason,
		})
	}
	return queries
}

func pageRuns(p *report.Plan) []pageRun {
	runs := make([]pageRun, len(p.Runs))
	for i := range p.Runs {
		run := &p.Runs[i]
		shown := pageRun{
			Label: run.Label, Result: run.GroupName, Style: run.Style(), Role: run.Role(), Facts: capitalised(run.Summary()) + ".",
			Cost: human.Cost(run.Cost), Part: human.Cost(run.Share()), Share: run.Share(), Inputs: run.Inputs, Readers: run.Readers,
		}
		if utf8.RuneCountInString(run.Label) > titleWidth {
			shown.Title = human.Clip(run.Label, titleWidth)
		}
		// A kept or shared run has its role to show. A bare operator such as "scan" says too little even then.
		room := shown.Role == "" || !strings.Contains(run.Op, " ")
		if room && utf8.RuneCountInString(run.GroupName) <= subtitleWidth && !strings.HasSuffix(run.Label, run.GroupName) {
			shown.Subtitle = run.GroupName
		}
		switch {
		case run.IsSource():
			shown.Facts += " Raw data is charged to no query."
		case len(run.Readers) > 1:
			shown.Facts += " Each of its " + human.Count(len(run.Readers), "query", "queries") + " pays " + shown.Part + "."
		}
		runs[i] = shown
	}
	return runs
}
