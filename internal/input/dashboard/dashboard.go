package dashboard

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input/document"
)

// maxLabel bounds titles, which keeps query names readable, and options.
const maxLabel = 200

// Dashboard is a dashboard, or a group of the alert rules that Grafana evaluates.
type Dashboard struct {
	File *document.File
	// Relative is the file's path below the folder that it was found in, or else
	// its base name.
	Relative string
	At       document.Position
	// Alerting is set for a group of alert rules.
	Alerting bool
	// Refresh is the time between two views, or zero if the file states none.
	Refresh time.Duration
	// Requests is set by [Dashboard.View].
	Requests []Request
	// VariableQueries holds the PromQL that fills the lists of variables, as written.
	VariableQueries []string
	// Warnings lists what could not be read and was assumed instead.
	Warnings []error

	title  string
	window window
	root   section
	// foreign and native count the targets without and with an expression.
	foreign, native int
}

// Title returns the title of the dashboard, or of the group of alert rules.
func (d *Dashboard) Title() string { return d.title }

// section is a part of a layout.
type section struct {
	variables variables
	// repeat names the variable for each of whose values there is a copy.
	repeat string
	// isStale marks a copy that an old version saved. Grafana drops it, and repeats anew.
	isStale  bool
	panel    *panel
	children []*section
}

// Is reports whether v is a dashboard, or wraps one.
func Is(v document.Value) bool { return unwrap(v).Exists() }

func unwrap(v document.Value) document.Value {
	for _, d := range []document.Value{v, v.Get("dashboard"), v.Get("spec"), v.Get("result")} {
		if isClassic(d) || isV2(d) || isLibraryPanel(d) {
			return d
		}
	}
	return document.Value{}
}

// Read reads a dashboard.
func Read(v document.Value) (*Dashboard, error) {
	v = unwrap(v)
	d := &Dashboard{File: v.File, At: v.Position(), title: cmp.Or(label(v, "title", "name", "uid"), "dashboard")}
	d.readTimes(v)
	r := reader{Dashboard: d}
	d.root.variables = r.readVariables(v)
	r.sources = readSources(v, d.root.variables)
	switch {
	case isV2(v):
		return d, r.readV2(v)
	case isLibraryPanel(v):
		var err error
		d.root.panel, err = r.readPanel(v.Get("model"))
		return d, err
	default:
		return d, r.readClassic(v)
	}
}

// reader holds what the parts of a dashboard refer to.
type reader struct {
	*Dashboard
	sources sources
	// library holds the panels that are defined apart from their places, by name.
	library map[string]*panel
}

// leastRefresh is the default of Grafana's min_refresh_interval.
const leastRefresh = 5 * time.Second

func (d *Dashboard) readTimes(v document.Value) {
	d.window = defaultWindow
	if saved := cmp.Or(v.Get("time"), v.Get("timeSettings")); saved.Exists() {
		from, to := saved.Get("from").Text(), cmp.Or(saved.Get("to").Text(), "now")
		if w, ok := parseWindow(from, to); ok {
			d.window = w
		} else {
			d.Warnings = append(d.Warnings, saved.Errorf("assumed a time range of 6h, as the one from %s to %s has no fixed length",
				document.Quote(from), document.Quote(to)))
		}
	}
	refresh := cmp.Or(label(v, "refresh"), label(v.Get("timeSettings"), "autoRefresh"))
	if refresh == "auto" {
		d.Refresh = interval(d.window.span, defaultPoints, leastRefresh)
	} else if every, ok := parseInterval(refresh); ok && every > 0 {
		d.Refresh = max(every, leastRefresh)
	}
}

// Foreign reports whether the dashboard has targets, but none with an
// expression, as when it is made for another database.
func (d *Dashboard) Foreign() bool { return d.foreign > 0 && d.native == 0 }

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

// mappings returns the mappings in the list under key, which may be absent.
func mappings(parent document.Value, key string) ([]document.Value, error) {
	list := parent.Get(key)
	if list.Exists() && !list.IsList() {
		return nil, list.Want(key, "a list")
	}
	items := slices.DeleteFunc(list.Items(), func(item document.Value) bool { return !item.Exists() })
	for _, item := range items {
		if !item.IsMapping() {
			return nil, item.Want("an entry of "+key, "a mapping")
		}
	}
	return items, nil
}
