package dashboard

import (
	"cmp"

	"github.com/planselect/planselect/internal/input/document"
)

// isV2 recognizes Grafana's second schema, which keeps panels in a mapping
// apart from their layout and wraps each object in a kind and a spec.
func isV2(v document.Value) bool { return v.Get("elements").IsMapping() && v.Has("layout") }

func (r *reader) readElements(elements document.Value) error {
	fields, err := elements.Fields()
	if err != nil {
		return err
	}
	for _, f := range fields {
		if err := r.readElement(f.Value.Get("spec")); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readElement(v document.Value) error {
	if link := v.Get("libraryPanel"); link.Exists() {
		return r.add(target{name: panelName(v), at: link.Position(), skip: missingLibraryPanel})
	}
	data := v.Get("data", "spec")
	queries, err := mappings(data, "queries")
	if err != nil {
		return err
	}
	p := panel{name: panelName(v), targets: len(queries),
		minStep: label(data.Get("queryOptions"), "interval"), timeFrom: label(data.Get("queryOptions"), "timeFrom")}
	for i, item := range queries {
		spec := item.Get("spec")
		query := spec.Get("query")
		// The plugin's id moved from kind to group as the schema grew.
		source := cmp.Or(query.Get("group"), query.Get("kind")).Text()
		if t, ok := p.target(query.Get("spec"), refID(spec, i), source, spec.Get("hidden").IsTrue()); ok {
			if err := r.add(t); err != nil {
				return err
			}
		}
	}
	return nil
}
