package dashboard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/planselect/planselect/internal/input/document"
)

// panel is a panel's targets and its query options, as they are written.
type panel struct {
	name                             string
	minInterval, timeFrom, timeShift string
	// points is maxDataPoints, or 0 to go by the panel's width.
	points  int
	targets []target

	// repeat is the variable that a library panel repeats by, wherever it stands.
	repeat string
	placed bool
}

// target is one query of a panel.
type target struct {
	name   string
	at     document.Position
	expr   document.Value
	source source
	skip   string

	instant, overRange bool
	minStep            string
	// factor multiplies the step.
	factor int
	// record is the metric that a rule of Grafana's stores the result as.
	record string
}

// writtenTarget is where either schema keeps the parts of a target.
type writtenTarget struct {
	query  document.Value
	refID  string
	source source
	hidden bool
}

func newPanel(name string, options document.Value) *panel {
	return &panel{
		name: name, points: count(options.Get("maxDataPoints")),
		minInterval: label(options, "interval"), timeFrom: label(options, "timeFrom"), timeShift: label(options, "timeShift"),
	}
}

func panelName(v document.Value) string {
	return cmp.Or(label(v, "title"), strings.TrimSpace("panel "+label(v, "id")))
}

// count returns a positive whole number, and 0 for anything else.
func count(v document.Value) int {
	n, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || !(n >= 1) {
		return 0
	}
	return int(min(n, 1e9))
}

func (r *reader) setTargets(p *panel, written []writtenTarget) {
	// An expression, such as $A / $B, has Grafana run the hidden targets too.
	runsHidden := slices.ContainsFunc(written, func(w writtenTarget) bool { return w.source.isExpression() })
	for i, w := range written {
		if w.isBlank() {
			continue
		}
		t := w.target()
		t.name = p.name
		if len(written) > 1 {
			t.name += "/" + cmp.Or(w.refID, strconv.Itoa(i+1))
		}
		if w.hidden && !runsHidden {
			t.skip = cmp.Or(t.skip, "the target is hidden")
		}
		if t.expr.Exists() {
			r.native++
		} else {
			r.foreign++
		}
		p.targets = append(p.targets, t)
	}
}

// isBlank reports whether a target asks no data source for anything, as an
// expression does, and those that Grafana leaves on rows and text panels.
func (w writtenTarget) isBlank() bool {
	if expr := w.query.Get("expr"); expr.Node != nil {
		return !expr.IsMapping() && !expr.IsList() && strings.TrimSpace(expr.Text()) == ""
	}
	fields, err := w.query.Fields()
	isOwnKey := func(f document.Field) bool {
		return !slices.Contains([]string{"refId", "datasource", "hide"}, f.Key.Text())
	}
	return w.source.isExpression() || err == nil && !slices.ContainsFunc(fields, isOwnKey)
}

func (w writtenTarget) target() target {
	expr := w.query.Get("expr")
	t := target{
		at: cmp.Or(expr, w.query).Position(), expr: expr, source: w.source,
		instant: w.query.Get("instant").IsTrue(),
		minStep: label(w.query, "interval"), factor: max(count(w.query.Get("intervalFactor")), 1),
	}
	t.overRange = w.query.Get("range").IsTrue() || !t.instant
	switch {
	case expr.IsMapping() || expr.IsList():
		t.skip = "expr is not a string"
	case w.source.isForeign():
		t.skip = "the data source is " + document.Quote(w.source.plugin) + ", not Prometheus"
	case !expr.Exists():
		t.skip = "the target has no expr, so it is no Prometheus query"
	}
	return t
}

func (r *reader) missingLibraryPanel(name string, link document.Value) *panel {
	r.native++
	return &panel{targets: []target{{name: name, at: link.Position(), skip: "a library panel whose queries are not in this file"}}}
}

func (r *reader) addAnnotation(annotation, expr document.Value, from source) {
	if expr.Text() == "" {
		return
	}
	r.native++
	t := target{name: label(annotation, "name"), at: expr.Position(), expr: expr, source: from, skip: "the query of an annotation, not of a panel"}
	r.root.children = append(r.root.children, &section{panel: &panel{targets: []target{t}}})
}
