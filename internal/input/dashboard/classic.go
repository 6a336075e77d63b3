package dashboard

import (
	"cmp"
	"slices"

	"github.com/planselect/planselect/internal/input/document"
)

// isClassic recognizes Grafana's first schema, with panels or, before version 5, rows.
func isClassic(v document.Value) bool {
	hasPanels := func(row document.Value) bool { return row.Has("panels") }
	return v.Has("panels") || v.Has("rows") && (v.Has("title") || v.Has("schemaVersion") || slices.ContainsFunc(v.Get("rows").Items(), hasPanels))
}

func isLibraryPanel(v document.Value) bool { return v.Get("model").Has("targets") }

func (r *reader) readClassic(v document.Value) error {
	if err := r.readLibrary(v.Get("__elements")); err != nil {
		return err
	}
	for _, key := range []string{"panels", "rows"} {
		if err := r.readPanels(&r.root, v, key); err != nil {
			return err
		}
	}
	for _, annotation := range v.Get("annotations", "list").Items() {
		r.addAnnotation(annotation, cmp.Or(annotation.Get("expr"), annotation.Get("target", "expr")), r.sources.find(annotation.Get("datasource")))
	}
	return nil
}

// readLibrary reads the library panels that an export includes: a mapping, or
// the list that Grafana 8 writes.
func (r *reader) readLibrary(v document.Value) error {
	fields, err := v.Fields()
	if err != nil {
		return err
	}
	for _, item := range v.Items() {
		fields = append(fields, document.Field{Key: item.Get("uid"), Value: item})
	}
	r.library = map[string]*panel{}
	for _, f := range fields {
		if r.library[f.Key.Text()], err = r.readPanel(f.Value.Get("model")); err != nil {
			return err
		}
	}
	return nil
}

// readPanels adds a list of panels or rows to a section. A collapsed row holds
// its panels, while an open one is followed by them.
func (r *reader) readPanels(parent *section, v document.Value, key string) error {
	items, err := mappings(v, key)
	if err != nil {
		return err
	}
	openRow := parent
	for _, item := range items {
		s, err := r.readPlace(item)
		if err != nil {
			return err
		}
		if item.Get("type").Text() != "row" {
			openRow.children = append(openRow.children, s)
			continue
		}
		parent.children = append(parent.children, s)
		openRow = s
		if item.Get("collapsed").IsTrue() {
			openRow = parent
		}
	}
	return nil
}

func (r *reader) readPlace(v document.Value) (*section, error) {
	p, err := r.readPanel(v)
	if err != nil {
		return nil, err
	}
	if link := v.Get("libraryPanel"); link.Exists() && len(p.targets) == 0 {
		if p = r.library[link.Get("uid").Text()]; p == nil {
			p = r.missingLibraryPanel(label(link, "name", "uid"), link)
		}
	}
	s := &section{repeat: cmp.Or(label(v, "repeat"), p.repeat), panel: p, isStale: v.Get("repeatPanelId").Exists() || v.Get("repeatRowId").Exists()}
	return s, r.readPanels(s, v, "panels")
}

func (r *reader) readPanel(v document.Value) (*panel, error) {
	items, err := mappings(v, "targets")
	p := newPanel(panelName(v), v)
	p.repeat = label(v, "repeat")
	panelSource := r.sources.find(v.Get("datasource"))
	written := make([]writtenTarget, len(items))
	for i, item := range items {
		written[i] = writtenTarget{
			query: item, refID: label(item, "refId"), hidden: item.Get("hide").IsTrue(),
			source: panelSource.over(r.sources.find(item.Get("datasource"))),
		}
	}
	r.setTargets(p, written)
	return p, err
}
