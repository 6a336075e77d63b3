// Package dashboard reads the PromQL queries that one view of a Grafana
// dashboard sends, with its variables and time range as they were saved.
package dashboard

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input/document"
)

// Limits on a dashboard, with its library panels and variables filled in.
const (
	MaxTargets   = 100_000
	MaxExprBytes = 32 << 20
)

const (
	// points is about how many pixels wide a panel is.
	points = 1000
	// defaultRange is what Grafana shows if a dashboard saves no range.
	defaultRange = 6 * time.Hour
	// maxLabel bounds titles, which keeps query names readable, and options.
	maxLabel = 200
)

// Dashboard holds the targets of a dashboard's panels.
type Dashboard struct {
	// Warnings lists what could not be read and was assumed instead.
	Warnings []error

	at        document.Position
	title     string
	span      time.Duration
	variables variables
	targets   []target
}

// target is one query of a panel, as it is written.
type target struct {
	name     string
	at       document.Position
	expr     string
	skip     string
	instant  bool
	minStep  string
	timeFrom string
}

// Query is a target with its variables filled in.
type Query struct {
	// Name is "dashboard/panel", with "/refId" if the panel has several targets.
	Name string
	At   document.Position
	Expr string
	// Step and Span are zero for an instant query.
	Step, Span time.Duration
	// Skip, if set, says why the target cannot be planned.
	Skip string
}

// Is reports whether v is a dashboard, or wraps one.
func Is(v document.Value) bool {
	_, ok := unwrap(v)
	return ok
}

func unwrap(v document.Value) (document.Value, bool) {
	for _, d := range []document.Value{v, v.Get("dashboard"), v.Get("spec"), v.Get("result")} {
		if d.Has("panels") || d.Has("rows") && (d.Has("title") || d.Has("schemaVersion") || hasPanels(d.Get("rows"))) ||
			isV2(d) || isLibraryPanel(d) {
			return d, true
		}
	}
	return document.Value{}, false
}

func hasPanels(rows document.Value) bool {
	for _, row := range rows.Items() {
		if row.Has("panels") {
			return true
		}
	}
	return false
}

func isLibraryPanel(v document.Value) bool { return v.Get("model").Has("targets") }

// Read reads a dashboard that [Unwrap] returned. The result does not hold on
// to the file's tree.
func Read(v document.Value) (*Dashboard, error) {
	v, _ = unwrap(v)
	d := &Dashboard{at: v.Position(), title: label(v, "title", "name", "uid"), variables: readVariables(v)}
	d.readRange(v)
	r := reader{Dashboard: d, sources: readSources(v, d.variables)}
	var err error
	switch {
	case isV2(v):
		err = r.readElements(v.Get("elements"))
	case isLibraryPanel(v):
		d.targets, err = r.panelTargets(v.Get("model"))
	default:
		err = r.readClassic(v)
	}
	return d, err
}

func (d *Dashboard) readRange(v document.Value) {
	d.span = defaultRange
	saved := cmp.Or(v.Get("time"), v.Get("timeSettings"))
	if !saved.Exists() {
		return
	}
	from, to := saved.Get("from").Text(), cmp.Or(saved.Get("to").Text(), "now")
	if span, ok := timeRange(from, to); ok {
		d.span = span
		return
	}
	d.Warnings = append(d.Warnings, saved.Errorf("assumed a time range of 6h, as the one from %s to %s has no fixed length",
		document.Quote(from), document.Quote(to)))
}

// label returns the first of the keys that v has a text for.
func label(v document.Value, keys ...string) string {
	for _, key := range keys {
		if text := strings.TrimSpace(v.Get(key).Text()); text != "" {
			return clip(text)
		}
	}
	return ""
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxLabel)], "") }

// Position returns where the dashboard starts.
func (d *Dashboard) Position() document.Position { return d.at }

// Foreign reports whether the dashboard has targets, but none with an
// expression, as when it is made for another database.
func (d *Dashboard) Foreign() bool {
	for _, t := range d.targets {
		if t.expr != "" || t.skip == missingLibraryPanel {
			return false
		}
	}
	return len(d.targets) > 0
}

// Queries returns a query for each target, for a data source that scrapes
// every sampleInterval.
func (d *Dashboard) Queries(sampleInterval time.Duration) ([]Query, error) {
	queries := make([]Query, len(d.targets))
	room := MaxExprBytes
	for i, t := range d.targets {
		q := &queries[i]
		*q = Query{Name: cmp.Or(d.title, "dashboard") + "/" + t.name, At: t.at, Skip: t.skip}
		if t.skip != "" {
			continue
		}
		view, err := d.view(t, sampleInterval)
		if err != nil {
			q.Skip = err.Error()
			continue
		}
		q.Expr = view.expand(t.expr, room)
		if room -= max(len(t.expr), len(q.Expr)); room < 0 {
			return nil, t.at.Errorf("variables expand too far: the limit for a dashboard's expressions is %d MiB", MaxExprBytes>>20)
		}
		if !t.instant {
			q.Step, q.Span = view.step, view.span
		}
	}
	return queries, nil
}

// view returns the range and the step at which a target is drawn.
func (d *Dashboard) view(t target, sampleInterval time.Duration) (view, error) {
	v := view{variables: d.variables, sampleInterval: sampleInterval}
	v.setSpan(d.span)
	if from := v.setting(t.timeFrom); from != "" {
		if !strings.HasPrefix(from, "now") {
			from = "now-" + from
		}
		span, ok := timeRange(from, "now")
		if !ok {
			return v, fmt.Errorf("the panel's relative time %s is no time range", document.Quote(t.timeFrom))
		}
		v.setSpan(span)
	}
	if text := v.setting(t.minStep); text != "" {
		least, ok := parseStep(text)
		if !ok {
			return v, fmt.Errorf("the minimum step %s is no duration", document.Quote(t.minStep))
		}
		v.step = max(v.step, least)
	}
	return v, nil
}
