package recording

import (
	"fmt"
	"strings"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/text/human"
)

// The sentences that the text and the HTML report share.

const (
	changesTitle = "Changed rules, largest saving first"
	panelsTitle  = "Changed panels, largest saving first"
	reachedTitle = "Unchanged, but reading a changed rule"
	heldTitle    = "Held back by a check"
)

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func (r *Report) wrote() string {
	changed := 0
	for _, f := range r.Files {
		if f.Changed {
			changed++
		}
	}
	return fmt.Sprintf("Wrote %s, %d with changes.", human.Count(len(r.Files), "file", "files"), changed)
}

// headline says what was written.
func (r *Report) headline() string {
	rules := human.Count(r.Rules, "rule", "rules")
	switch {
	case r.NextStep != nil:
		return fmt.Sprintf("Added %s to warm up, and changed none of %s.", human.Count(len(r.NewRules), "rule", "rules"), rules)
	case len(r.Panels) > 0:
		return fmt.Sprintf("Changed %d of %s and %s, and added %d.", len(r.Changes), rules, human.Count(len(r.Panels), "panel", "panels"), len(r.NewRules))
	case len(r.Changes) > 0:
		return fmt.Sprintf("Changed %d of %s, and added %d.", len(r.Changes), rules, len(r.NewRules))
	case r.Status != "optimal":
		return fmt.Sprintf("The search was cut short before it found a change in %s.", rules)
	case r.warmUp:
		return fmt.Sprintf("Nothing to warm up in %s.", rules)
	case len(r.HeldBack) > 0:
		return fmt.Sprintf("No change to %s is shown to be safe and worth making.", rules)
	default:
		return fmt.Sprintf("Nothing worth changing in %s.", rules)
	}
}

func beforeAndAfter(before, after float64) string {
	if before == after {
		return human.Cost(after)
	}
	return fmt.Sprintf("%s before, %s after (%s)", human.Cost(before), human.Cost(after), difference(before, after))
}

func difference(before, after float64) string {
	switch {
	case before == after:
		return ""
	case before == 0:
		return "more"
	case after > before:
		return human.Percent(after/before-1) + " more"
	default:
		return human.Percent(1-after/before) + " fewer"
	}
}

// advice lists what to do next.
func (r *Report) advice() []string {
	var steps []string
	if next := r.NextStep; next != nil {
		steps = append(steps, fmt.Sprintf(
			"Load these files. After %s, or a backfill, run planselect stats on them, and then this command without --warm-up. "+
				"That should make %s, and leave the rules %s samples a second.",
			human.Duration(r.longestWarmUp()), human.Count(next.Changes, "change", "changes"), human.Cost(next.SamplesAfter)))
	}
	if r.MeasuringCouldSave > 0 {
		steps = append(steps, fmt.Sprintf(
			"Measuring could open up a saving of about %s samples a second. Run planselect stats on these files, and add its output to the PATHs.",
			human.Cost(r.MeasuringCouldSave)))
	}
	return steps
}

const backfillUse = "To skip the wait, set URL to the server, DATA to its data folder and LOADED to the Unix time at which it loaded " +
	"the new rules. Three hours after that, run:"

func (c Change) figures() string {
	return fmt.Sprintf("%s -> %s samples/s; saves %s, net of new rules",
		human.Cost(c.SamplesBefore), human.Cost(c.SamplesAfter), human.Cost(c.Saved))
}

func (n NewRule) figures() string {
	wait := "readers can switch at once"
	if n.WarmUpSeconds > 0 {
		wait = "must run for " + human.Duration(n.WarmUpSeconds) + " before readers switch"
	}
	return fmt.Sprintf("at most %s; %s samples/s; %s; %s",
		human.Count(int(n.Series), "series", "series"), human.Cost(n.Samples), human.Count(n.Readers, "reader", "readers"), wait)
}

// inheritance explains an effect that is more than the expression's own label.
func (c Change) inheritance() []string {
	if own := effect.Of(c.New); own != c.label {
		return []string{fmt.Sprintf("its own change: %s; the rest comes from the rules that it reads", own)}
	}
	return nil
}

func (a Affected) sentence() string { return fmt.Sprintf("%s (%s): %s", a.Name, a.Source, a.label) }

func (h Held) sentence() string {
	const shown = 2
	reasons := strings.Join(h.Reasons[:min(len(h.Reasons), shown)], "; ")
	if more := len(h.Reasons) - shown; more > 0 {
		reasons += fmt.Sprintf("; and %d more", more)
	}
	return fmt.Sprintf("%s holds back about %s samples/s in %s: %s.", h.Check, human.Cost(h.Samples), human.Names(h.Rules, 80), reasons)
}
