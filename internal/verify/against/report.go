package against

import (
	"bufio"
	"fmt"
	"io"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/promql"
)

// Report puts each old rule and panel in one of Unchanged, Same, Effects,
// Mismatches and NotChecked.
type Report struct {
	// Unchanged counts those that did not have to be run, and Same those that were
	// rewritten and gave the same results.
	Unchanged  int              `json:"unchanged"`
	Same       int              `json:"same"`
	Effects    []Effect         `json:"effects"`
	Mismatches []Mismatch       `json:"mismatches"`
	NotChecked []promql.Skipped `json:"not_checked"`
	// Added counts the recording rules and panels that only the new files have.
	Added int    `json:"added"`
	Seed  uint64 `json:"seed"`
}

// Effect is a result that differs as its label allows.
type Effect struct {
	Name   string      `json:"name"`
	Source string      `json:"source"`
	Effect effect.Kind `json:"effect"`
	// AllowedSeconds is the label's delay, with those of the rules that it reads.
	AllowedSeconds float64 `json:"allowed_seconds"`
	// LargestError is a share of the series' greatest old value.
	LargestError float64 `json:"largest_error"`
	// FiresLateSeconds is set for an alert that an incident set off.
	FiresLateSeconds *float64 `json:"fires_late_seconds,omitempty"`

	label     effect.Label
	departure departure
	alert     bool
}

// Mismatch is a result that differs by more than any label allows.
type Mismatch struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	// Old or New is empty if only one deployment has the rule or panel.
	Old    string `json:"old"`
	New    string `json:"new"`
	Reason string `json:"reason"`
}

func newReport(seed uint64) *Report {
	return &Report{Effects: []Effect{}, Mismatches: []Mismatch{}, NotChecked: []promql.Skipped{}, Seed: seed}
}

// addUnpaired lists what only one deployment has, and what could not be read.
func (r *Report) addUnpaired(was, now *deployment) {
	for _, it := range was.items {
		if it.partner == nil {
			r.Mismatches = append(r.Mismatches, Mismatch{Name: it.name, Source: it.source, Old: it.text, Reason: "it is missing from the new files"})
		}
	}
	for _, it := range now.items {
		switch {
		case it.partner != nil:
		case it.kind == alertingRule:
			r.Mismatches = append(r.Mismatches, Mismatch{Name: it.name, Source: it.source, New: it.text, Reason: "the old files have no such alert"})
		default:
			r.Added++
		}
	}
	// What both have alike is listed once.
	listed := map[promql.Skipped]bool{}
	for _, d := range []*deployment{was, now} {
		for _, skip := range d.skipped {
			if key := (promql.Skipped{Name: skip.Name, Expr: skip.Expr, Reason: skip.Reason}); d == was || !listed[key] {
				listed[key] = true
				r.NotChecked = append(r.NotChecked, skip)
			}
		}
	}
}

func (r *Report) add(p pair, v verdict) {
	switch it := p.new; {
	case v.mismatch != "":
		r.Mismatches = append(r.Mismatches, Mismatch{Name: it.name, Source: it.source, Old: p.old.text, New: it.text, Reason: v.mismatch})
	case v.unchecked != "":
		r.NotChecked = append(r.NotChecked, promql.Skipped{Name: it.name, Expr: it.text, Source: it.source, Reason: v.unchecked})
	case p.allowed.Kind == effect.Same:
		r.Same++
	default:
		e := Effect{
			Name: it.name, Source: it.source, Effect: p.allowed.Kind, AllowedSeconds: p.allowed.Late.Seconds(), LargestError: v.departure.share,
			label: p.allowed, departure: v.departure, alert: it.kind == alertingRule,
		}
		if late := v.departure.late; late != nil {
			e.FiresLateSeconds = new(late.Seconds())
		}
		r.Effects = append(r.Effects, e)
	}
}

// width cuts expressions and the engine's errors, which can list whole series.
const width = 400

func line(text string) string { return human.Clip(human.Line(text), width) }

func title(name, source string) string {
	if name == "" {
		return line(source)
	}
	return line(name + " (" + source + ")")
}

// WriteText writes the counts, then each result that is not the same.
func (r *Report) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s: %d unchanged, %d rewritten with the same result, %d within a labelled effect, %d not checked, %d added (seed %d)\n",
		human.Count(len(r.Mismatches), "mismatch", "mismatches"), r.Unchanged, r.Same, len(r.Effects), len(r.NotChecked), r.Added, r.Seed)
	for _, m := range r.Mismatches {
		fmt.Fprintf(out, "\nMISMATCH %s\n", title(m.Name, m.Source))
		if m.Old != "" && m.New != "" && m.Old != m.New {
			fmt.Fprintf(out, "  old: %s\n  new: %s\n", line(m.Old), line(effect.Label{}.Mark(m.New)))
		}
		fmt.Fprintf(out, "  %s\n", line(m.Reason))
	}
	if len(r.Effects) > 0 {
		fmt.Fprintln(out, "\nWithin a labelled effect:")
	}
	for _, e := range r.Effects {
		e.writeText(out)
	}
	if len(r.NotChecked) > 0 {
		fmt.Fprintln(out, "\nNot checked:")
	}
	for _, skip := range r.NotChecked {
		fmt.Fprintf(out, "  %s: %s\n", title(skip.Name, skip.Source), line(skip.Reason))
	}
	return out.Flush()
}

func (e Effect) writeText(out io.Writer) {
	d := e.departure
	fmt.Fprintf(out, "  %s: %v\n", title(e.Name, e.Source), e.label)
	if worthPrinting := d.share >= 0.0005; worthPrinting {
		fmt.Fprintf(out, "    largest error %.1f%% of its peak: %.4g for %.4g, %s\n", 100*d.share, d.now, d.was, when(d.after))
	}
	switch {
	case d.late != nil:
		fmt.Fprintf(out, "    fires %s\n", lateness(*d.late))
	case e.alert:
		fmt.Fprintln(out, "    no generated incident set it off")
	}
}

func lateness(late time.Duration) string {
	switch {
	case late > 0:
		return fmt.Sprintf("%v late", model.Duration(late))
	case late < 0:
		return fmt.Sprintf("%v early", model.Duration(-late))
	default:
		return "on time"
	}
}
