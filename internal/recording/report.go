package recording

import (
	"cmp"
	"slices"
	"strings"
)

// Report says what changed, and what that saves. Figures are estimates, and
// samples are those read per second.
type Report struct {
	// Status is "optimal" if every round's choice was proved, or "feasible".
	Status        string  `json:"status"`
	Rules         int     `json:"rules"`
	SamplesBefore float64 `json:"samples_per_second_before"`
	SamplesAfter  float64 `json:"samples_per_second_after"`
	NewSeries     float64 `json:"new_series"`
	// Changes puts the largest saving first.
	Changes  []Change  `json:"changes"`
	NewRules []NewRule `json:"new_rules"`
	Files    []Written `json:"files"`
	Skipped  []Skip    `json:"skipped"`
	Warnings []string  `json:"warnings"`
}

// Change is an existing rule with a new expression.
type Change struct {
	Name          string  `json:"name"`
	Source        string  `json:"source"`
	Group         string  `json:"group"`
	Effect        Effect  `json:"effect"`
	SamplesBefore float64 `json:"samples_per_second_before"`
	SamplesAfter  float64 `json:"samples_per_second_after"`
	Old           string  `json:"old"`
	New           string  `json:"new"`
}

// NewRule is a recording rule that was added.
type NewRule struct {
	Record  string  `json:"record"`
	Source  string  `json:"source"`
	Group   string  `json:"group"`
	Expr    string  `json:"expr"`
	Series  float64 `json:"series"`
	Samples float64 `json:"samples_per_second"`
	Readers int     `json:"readers"`
	// WarmUpSeconds is how long the rule must run before its readers can switch.
	WarmUpSeconds float64 `json:"warm_up_seconds"`
}

// Written is a file in the output folder.
type Written struct {
	Source  string `json:"source"`
	Path    string `json:"path"`
	Changed bool   `json:"changed"`
}

// Skip is a rule, a group or a file that was not considered.
type Skip struct {
	Source string `json:"source"`
	Reason string `json:"reason"`
}

func newReport(before, after *book, found findings, o Options) Report {
	report := Report{Status: "optimal", Changes: []Change{}, NewRules: []NewRule{}, Files: []Written{}, Skipped: []Skip{}}
	if len(found.unproved) > 0 {
		report.Status = "feasible"
	}
	ties := newTies(after)
	for i, g := range after.groups {
		// A round keeps the order of groups and of rules.
		old := before.groups[i].rules
		for _, r := range g.rules {
			samples := after.samples(g, r)
			report.SamplesAfter += samples
			if r.source == nil {
				series := after.estimate.series(r.term)
				report.NewSeries += series
				report.NewRules = append(report.NewRules, NewRule{
					Record: r.record, Source: g.file.Path, Group: g.Name, Expr: r.text,
					Series: series, Samples: samples, Readers: len(ties.readers[r]), WarmUpSeconds: ties.warmUp(r).Seconds(),
				})
				continue
			}
			was := before.samples(g, old[0])
			report.Rules, report.SamplesBefore, old = report.Rules+1, report.SamplesBefore+was, old[1:]
			if r.changed() {
				report.Changes = append(report.Changes, Change{
					Name: r.source.Name(), Source: r.source.Position().String(), Group: g.Name, Effect: ties.effect(r),
					SamplesBefore: was, SamplesAfter: samples, Old: strings.TrimSpace(r.source.Expr.Text()), New: strings.TrimSpace(r.text),
				})
			}
		}
	}
	slices.SortStableFunc(report.Changes, func(a, b Change) int {
		return cmp.Compare(b.SamplesBefore-b.SamplesAfter, a.SamplesBefore-a.SamplesAfter)
	})
	for _, skip := range after.skipped {
		report.Skipped = append(report.Skipped, Skip(skip))
	}
	report.Warnings = report.warnings(before, ties.longestWait(), found, o)
	return report
}
