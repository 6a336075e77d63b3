package dashboard

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/planselect/planselect/internal/input/document"
)

const missingLibraryPanel = "a library panel whose queries are not in this file"

type reader struct {
	*Dashboard
	sources sources
	// library holds the targets of the library panels that an export includes, by uid.
	library map[string][]target
}

// panel is what the targets of a panel have in common.
type panel struct {
	name, source, minStep, timeFrom string
	targets                         int
}

func (r *reader) readClassic(v document.Value) error {
	if err := r.readLibrary(v.Get("__elements")); err != nil {
		return err
	}
	if err := cmp.Or(r.readPanels(v, "panels"), r.readPanels(v, "rows")); err != nil {
		return err
	}
	for _, annotation := range v.Get("annotations", "list").Items() {
		if expr := cmp.Or(annotation.Get("expr"), annotation.Get("target", "expr")); expr.Text() != "" {
			r.targets = append(r.targets, target{name: label(annotation, "name"), at: expr.Position(), expr: expr.Text(),
				skip: "the query of an annotation, not of a panel"})
		}
	}
	return nil
}

// readLibrary takes a mapping, or the list that Grafana 8 exports.
func (r *reader) readLibrary(v document.Value) error {
	fields, err := v.Fields()
	if err != nil {
		return err
	}
	for _, item := range v.Items() {
		fields = append(fields, document.Field{Key: item.Get("uid"), Value: item})
	}
	r.library = map[string][]target{}
	for _, f := range fields {
		if r.library[f.Key.Text()], err = r.panelTargets(f.Value.Get("model")); err != nil {
			return err
		}
	}
	return nil
}

// mappings returns the mappings in the list under key, which may be absent.
func mappings(parent document.Value, key string) ([]document.Value, error) {
	list := parent.Get(key)
	if list.Exists() && !list.IsList() {
		return nil, list.Want(key, "a list")
	}
	var items []document.Value
	for _, item := range list.Items() {
		if item.IsMapping() {
			items = append(items, item)
		} else if item.Exists() {
			return nil, item.Want("an entry of "+key, "a mapping")
		}
	}
	return items, nil
}

// readPanels reads a list of panels or rows, and the panels within them.
func (r *reader) readPanels(parent document.Value, key string) error {
	panels, err := mappings(parent, key)
	if err != nil {
		return err
	}
	for _, p := range panels {
		targets, err := r.panelTargets(p)
		if err != nil {
			return err
		}
		if link := p.Get("libraryPanel"); link.Exists() && len(targets) == 0 {
			var included bool
			if targets, included = r.library[link.Get("uid").Text()]; !included {
				targets = []target{{name: label(link, "name", "uid"), at: link.Position(), skip: missingLibraryPanel}}
			}
		}
		if err := cmp.Or(r.add(targets...), r.readPanels(p, "panels")); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) add(targets ...target) error {
	if r.targets = append(r.targets, targets...); len(r.targets) > MaxTargets {
		return r.at.Errorf("too many targets: the limit for a dashboard is %d", MaxTargets)
	}
	return nil
}

func (r *reader) panelTargets(v document.Value) ([]target, error) {
	items, err := mappings(v, "targets")
	p := panel{name: panelName(v), source: r.sources.plugin(v.Get("datasource")),
		minStep: label(v, "interval"), timeFrom: label(v, "timeFrom"), targets: len(items)}
	var targets []target
	for i, item := range items {
		if t, ok := p.target(item, refID(item, i), r.sources.plugin(item.Get("datasource")), item.Get("hide").IsTrue()); ok {
			targets = append(targets, t)
		}
	}
	return targets, err
}

func panelName(v document.Value) string {
	return cmp.Or(label(v, "title"), strings.TrimSpace("panel "+label(v, "id")))
}

func refID(v document.Value, index int) string {
	return cmp.Or(label(v, "refId"), strconv.Itoa(index+1))
}

// target reads a query. It reports false for the blank ones that Grafana
// leaves on rows and text panels.
func (p panel) target(v document.Value, ref, source string, hidden bool) (target, bool) {
	expr := v.Get("expr")
	t := target{
		name:     p.name,
		at:       cmp.Or(expr, v).Position(),
		expr:     strings.TrimSpace(expr.Text()),
		instant:  v.Get("instant").IsTrue() && !v.Get("range").IsTrue(),
		minStep:  cmp.Or(label(v, "interval"), p.minStep),
		timeFrom: p.timeFrom,
	}
	if p.targets > 1 {
		t.name += "/" + ref
	}
	switch source = cmp.Or(source, p.source); {
	case expr.IsMapping() || expr.IsList():
		t.expr, t.skip = "?", "expr is not a string"
	case t.expr == "" && (expr.Node != nil || isBlank(v)):
		return t, false
	case source != "" && !speaksPromQL(source):
		t.skip = "the data source is " + document.Quote(source) + ", not Prometheus"
	case t.expr == "":
		t.skip = "the target has no expr, so it is no Prometheus query"
	case hidden:
		t.skip = "the target is hidden"
	}
	return t, true
}

// isBlank reports whether a target has only the keys that every target has.
func isBlank(v document.Value) bool {
	fields, err := v.Fields()
	for _, f := range fields {
		if key := f.Key.Text(); key != "refId" && key != "datasource" && key != "hide" {
			return false
		}
	}
	return err == nil
}
