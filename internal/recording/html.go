package recording

import (
	"io"

	"github.com/planselect/planselect/internal/prom/effect"
	"github.com/planselect/planselect/internal/report/render"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/promql"
)

// WriteHTML writes the report as one page, for a reviewer.
func (r *Report) WriteHTML(w io.Writer) error {
	header := render.Header{
		Status: r.Status, Headline: r.headline(), Summary: r.wrote(), Figures: r.figures(),
		Notices: []render.Notice{
			{Title: "Next", Items: render.Lines(r.advice()), Open: true, Uncounted: true},
			{Title: "Warnings", Items: render.Lines(r.Warnings), Open: true},
			{Title: reachedTitle, Items: render.Lines(each(r.Reached, Affected.sentence))},
			{Title: heldTitle, Items: render.Lines(each(r.HeldBack, Held.sentence)), Open: len(r.Changes) == 0},
			{Title: "Skipped", Items: render.Lines(each(r.Skipped, promql.Skipped.String))},
		},
	}
	return render.Changes(w, render.ChangesPage{Header: header, Sections: []render.Section{
		{Title: changesTitle, Changes: each(r.Changes, Change.shown)},
		{Title: panelsTitle, Changes: each(r.Panels, Change.shown)},
		{Title: "New rules", Changes: each(r.NewRules, NewRule.shown)},
	}})
}

func (r *Report) figures() []render.Figure {
	most := max(r.SamplesBefore, r.SamplesAfter, 1)
	return []render.Figure{
		{Title: "Before", Value: human.Cost(r.SamplesBefore), Note: "samples read per second", Bar: r.SamplesBefore / most},
		{Title: "After", Value: human.Cost(r.SamplesAfter), Note: "samples read per second", Bar: r.SamplesAfter / most,
			Mark: difference(r.SamplesBefore, r.SamplesAfter)},
		{Title: "New series", Value: human.Cost(r.NewSeries), Note: "at most"},
	}
}

func (c Change) shown() render.Change {
	return render.Change{
		Name: c.Name, Source: c.Source, Effect: c.label.String(), Harmless: c.Effect == effect.Same,
		Saving: "saves " + human.Cost(c.Saved) + " samples/s", Weight: c.Saved, Old: c.Old, New: c.New,
		Facts: append(c.inheritance(), c.figures()),
	}
}

func (n NewRule) shown() render.Change {
	return render.Change{Name: n.Record, Source: n.Source + ", group " + n.Group, Effect: "new", Harmless: true, New: n.Expr, Facts: []string{n.figures()}}
}
