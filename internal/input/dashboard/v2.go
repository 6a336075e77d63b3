package dashboard

import (
	"cmp"

	"github.com/planselect/planselect/internal/input/document"
)

// isV2 recognizes Grafana's second schema, which keeps panels in a mapping
// apart from their layout and wraps each object in a kind and a spec.
func isV2(v document.Value) bool { return v.Get("elements").IsMapping() && v.Has("layout") }

func (r *reader) readV2(v document.Value) error {
	elements, err := v.Get("elements").Fields()
	if err != nil {
		return err
	}
	r.library = map[string]*panel{}
	for _, f := range elements {
		if r.library[f.Key.Text()], err = r.readElement(f.Value.Get("spec")); err != nil {
			return err
		}
	}
	r.readLayout(&r.root, v.Get("layout", "spec"))
	// No query is lost to a layout of a kind that is not known here.
	for _, f := range elements {
		if p := r.library[f.Key.Text()]; !p.placed {
			r.root.children = append(r.root.children, &section{panel: p})
		}
	}
	for _, annotation := range v.Get("annotations").Items() {
		spec := annotation.Get("spec")
		r.addAnnotation(spec, cmp.Or(spec.Get("query", "spec", "expr"), spec.Get("legacyOptions", "expr")), v2Source(spec))
	}
	return nil
}

// readLayout adds the tabs, rows or grid items of a layout to a section.
func (r *reader) readLayout(parent *section, layout document.Value) {
	// In the first draft of the schema, a grid has rows with elements.
	for _, item := range cmp.Or(layout.Get("tabs"), layout.Get("rows"), layout.Get("items"), layout.Get("elements")).Items() {
		spec := item.Get("spec")
		s := &section{variables: r.readVariables(spec), repeat: label(spec.Get("repeat"), "value")}
		if p := r.library[spec.Get("element", "name").Text()]; p != nil {
			s.panel, p.placed = p, true
		}
		r.readLayout(s, cmp.Or(spec.Get("layout", "spec"), spec))
		parent.children = append(parent.children, s)
	}
}

func (r *reader) readElement(v document.Value) (*panel, error) {
	if link := v.Get("libraryPanel"); link.Exists() {
		return r.missingLibraryPanel(panelName(v), link), nil
	}
	data := v.Get("data", "spec")
	items, err := mappings(data, "queries")
	written := make([]writtenTarget, len(items))
	for i, item := range items {
		spec := item.Get("spec")
		written[i] = writtenTarget{query: spec.Get("query", "spec"), refID: label(spec, "refId"), hidden: spec.Get("hidden").IsTrue(), source: v2Source(spec)}
	}
	p := newPanel(panelName(v), data.Get("queryOptions"))
	r.setTargets(p, written)
	return p, err
}

// v2Source returns the data source of a query, whose keys moved as the schema grew.
func v2Source(spec document.Value) source {
	query := spec.Get("query")
	return source{
		plugin: label(query, "group", "kind"),
		name:   cmp.Or(label(query.Get("datasource"), "name"), label(spec.Get("datasource"), "uid")),
	}
}
