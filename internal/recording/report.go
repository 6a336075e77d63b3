package recording

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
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
	uses, effects := after.uses(), map[*rule]Effect{}
	for i, g := range after.groups {
		// A round keeps the order of groups and of rules.
		old := before.groups[i].rules
		for _, r := range g.rules {
			samples := after.samples(g, r)
			report.SamplesAfter += samples
			if r.source == nil {
				use, series := uses[r.record], math.Ceil(after.estimate.of(r.term).Series)
				report.NewSeries += series
				report.NewRules = append(report.NewRules, NewRule{
					Record: r.record, Source: g.file.Path, Group: g.Name, Expr: r.text,
					Series: series, Samples: samples, Readers: use.readers, WarmUpSeconds: use.history.Seconds(),
				})
				continue
			}
			was := before.samples(g, old[0])
			report.Rules, report.SamplesBefore, old = report.Rules+1, report.SamplesBefore+was, old[1:]
			if r.changed() {
				report.Changes = append(report.Changes, Change{
					Name: r.source.Name(), Source: r.source.Position().String(), Group: g.Name, Effect: after.effectOf(r, effects),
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
	report.Warnings = report.warnings(before, found, o)
	return report
}

// use is how a recorded name is read.
type use struct {
	readers int
	// history is how long the name must have been recorded.
	history time.Duration
}

func (b *book) uses() map[string]use {
	uses := map[string]use{}
	for _, g := range b.groups {
		for _, r := range g.rules {
			if len(r.reads) == 0 {
				continue
			}
			needs := map[string]time.Duration{}
			for t := range r.term.All() {
				need := t.Range()
				if writers := b.estimate.recorders[t.Metric()]; len(writers) > 0 && writers[0].group != g {
					need = max(need, writers[0].group.every)
				}
				needs[t.Metric()] = max(needs[t.Metric()], need)
			}
			for name, need := range needs {
				uses[name] = use{uses[name].readers + 1, max(uses[name].history, need)}
			}
		}
	}
	// A new rule is no readier than the new rules that it reads, which precede it.
	for _, g := range b.groups {
		for _, r := range g.rules {
			if own := uses[r.record]; r.source == nil && len(r.reads) > 0 {
				inherited := time.Duration(0)
				for t := range r.term.All() {
					if r.effect != Same || isAdded(t.Metric()) {
						inherited = max(inherited, uses[t.Metric()].history)
					}
				}
				uses[r.record] = use{own.readers, max(own.history, inherited)}
			}
		}
	}
	return uses
}

// effectOf includes the effects of the rules that r was made to read.
func (b *book) effectOf(r *rule, known map[*rule]Effect) Effect {
	if _, done := known[r]; !done {
		known[r] = r.effect
		for _, name := range r.reads {
			for _, writer := range b.estimate.recorders[name] {
				known[r] = max(known[r], b.effectOf(writer.rule, known))
			}
		}
	}
	return known[r]
}
