package recording

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/promql"
)

// Report says what was written, and what that saves. Samples are those read per
// second, and are estimates.
type Report struct {
	// Status is "optimal" if every round's choice was proved, or "feasible".
	Status        string  `json:"status"`
	Rules         int     `json:"rules"`
	SamplesBefore float64 `json:"samples_per_second_before"`
	SamplesAfter  float64 `json:"samples_per_second_after"`
	// NewSeries is the most that the statistics allow.
	NewSeries float64 `json:"new_series"`
	// Changes puts the largest saving first.
	Changes []Change `json:"changes"`
	// Panels does too. Their samples are not in the totals above, and take the
	// dashboards to be viewed as often as the workload says.
	Panels []Change `json:"panels"`
	// Reached lists the unchanged rules to which a change passes its effect on.
	Reached  []Affected `json:"reached"`
	NewRules []NewRule  `json:"new_rules"`
	// NextStep is set after a warm-up.
	NextStep *NextStep `json:"next_step,omitempty"`
	// Backfill is a shell command that gives the new rules their history.
	Backfill string `json:"backfill,omitempty"`
	HeldBack []Held `json:"held_back"`
	// MeasuringCouldSave is what is held back for want of statistics alone.
	MeasuringCouldSave float64          `json:"samples_per_second_if_measured"`
	Files              []Written        `json:"files"`
	Skipped            []promql.Skipped `json:"skipped"`
	Warnings           []string         `json:"warnings"`

	warmUp bool
}

// Affected is a rule with its effect, which includes those of all that it reads.
type Affected struct {
	Name        string      `json:"name"`
	Source      string      `json:"source"`
	Group       string      `json:"group,omitempty"`
	Effect      effect.Kind `json:"effect"`
	LateSeconds float64     `json:"late_seconds"`

	label effect.Label
}

// Change is an existing rule with a new expression.
type Change struct {
	Affected
	SamplesBefore float64 `json:"samples_per_second_before"`
	SamplesAfter  float64 `json:"samples_per_second_after"`
	// Saved is the difference of the two, less the rule's part of the new rules.
	Saved float64 `json:"samples_per_second_saved"`
	Old   string  `json:"old"`
	New   string  `json:"new"`
}

// NewRule is a recording rule that was added.
type NewRule struct {
	Record  string  `json:"record"`
	Source  string  `json:"source"`
	Group   string  `json:"group"`
	Expr    string  `json:"expr"`
	Series  float64 `json:"series"`
	Samples float64 `json:"samples_per_second"`
	// Readers counts those that it has, or will have after a warm-up.
	Readers int `json:"readers"`
	// WarmUpSeconds is how long the rule must run before its readers can switch.
	WarmUpSeconds float64 `json:"warm_up_seconds"`
}

// NextStep is what a second run is expected to do, once the new rules are warm.
type NextStep struct {
	Changes      int     `json:"changes"`
	SamplesAfter float64 `json:"samples_per_second_after"`
}

// Written is a file in the output folder.
type Written struct {
	Source  string `json:"source"`
	Path    string `json:"path"`
	Changed bool   `json:"changed"`
}

// newReport compares what was read with what is written. After a warm-up, final
// is where the second step leads. Otherwise it is what is written.
func newReport(before, written, final *book, o Options) Report {
	r := Report{
		Status: "optimal", Changes: []Change{}, Panels: []Change{}, Reached: []Affected{}, NewRules: []NewRule{}, HeldBack: []Held{},
		Files: []Written{}, Skipped: append([]promql.Skipped{}, written.skipped...), Warnings: []string{}, warmUp: o.WarmUp,
	}
	finalTies := newTies(final)
	beforeTies, writtenTies := newTies(before), newTies(written)
	r.addRules(beforeTies, writtenTies)
	r.addPanels(beforeTies, writtenTies)
	r.addNewRules(written, finalTies)
	r.Backfill = backfill(finalTies)
	if o.WarmUp && len(r.NewRules) > 0 {
		r.NextStep = &NextStep{Changes: len(final.charts)}
		for _, rule := range final.rules() {
			r.NextStep.SamplesAfter += final.samples(rule)
			if rule.changed() {
				r.NextStep.Changes++
			}
		}
	}
	r.addWarnings(before, written, o)
	return r
}

func (r *Report) addRules(before, after *ties) {
	originals, upkeep := before.bySource(), after.upkeep()
	for _, rule := range after.rules() {
		samples := after.samples(rule)
		r.SamplesAfter += samples
		if rule.source == nil {
			continue
		}
		old := originals[rule.source]
		was := before.samples(old)
		r.Rules++
		r.SamplesBefore += was
		label := after.effect(rule.rule)
		affected := Affected{
			Name: rule.name(), Source: rule.source.Position().String(), Group: rule.group.name,
			Effect: label.Kind, LateSeconds: label.Late.Seconds(), label: label,
		}
		switch {
		case rule.changed():
			r.Changes = append(r.Changes, Change{
				Affected: affected, SamplesBefore: was, SamplesAfter: samples, Saved: was - samples - upkeep[rule.rule],
				Old: strings.TrimSpace(old.text), New: strings.TrimSpace(rule.text),
			})
		case label != before.effect(old.rule):
			r.Reached = append(r.Reached, affected)
		}
	}
	slices.SortStableFunc(r.Changes, largestSavingFirst)
}

func (r *Report) addPanels(before, after *ties) {
	for _, p := range after.panels {
		old := p.expr.Text()
		text := cmp.Or(after.charts[p], old)
		label := after.panelEffect(text)
		affected := Affected{Name: p.name(), Source: p.expr.Position().String(), Effect: label.Kind, LateSeconds: label.Late.Seconds(), label: label}
		switch {
		case text != old:
			was, now := before.panelSamples(p, old), after.panelSamples(p, text)
			r.Panels = append(r.Panels, Change{Affected: affected, SamplesBefore: was, SamplesAfter: now, Saved: was - now, Old: old, New: text})
		case label != before.panelEffect(old):
			r.Reached = append(r.Reached, affected)
		}
	}
	slices.SortStableFunc(r.Panels, largestSavingFirst)
}

func largestSavingFirst(a, b Change) int { return cmp.Compare(b.Saved, a.Saved) }

func (r *Report) addNewRules(written *book, final *ties) {
	for _, added := range written.rules() {
		if added.source != nil {
			continue
		}
		switched := final.recorders[added.record][0].rule
		r.NewSeries += added.series
		r.NewRules = append(r.NewRules, NewRule{
			Record: added.record, Source: added.group.file.Path, Group: added.group.name, Expr: added.text,
			Series: added.series, Samples: written.samples(added),
			Readers: len(final.readers[switched]) + len(switched.panels), WarmUpSeconds: final.warmUp(switched).Seconds(),
		})
	}
}
