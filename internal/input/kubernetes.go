package input

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
)

// readObject reads a Kubernetes object. Rules are known by their shape, since
// many operators have a kind like PrometheusRule.
func (f *file) readObject(v document.Value) (bool, error) {
	// Two objects joined with no "---" between them have each key twice.
	if _, err := v.Fields(); err != nil {
		return true, err
	}
	kind, spec := v.Get("kind").Text(), v.Get("spec")
	switch {
	case v.Get("items").IsList():
		return anyOf(v.Get("items").Items(), f.readItem)
	case rulefile.IsGroups(spec.Get("groups")) || kind == "PrometheusRule" && spec.Has("groups"):
		return true, f.readGroups(spec)
	case v.File.Host.Exists():
		// Files are embedded one level deep.
	case kind == "GrafanaDashboard":
		return f.readEmbedded("dashboard.json", spec.Get("json"))
	case kind == "ConfigMap":
		return f.readConfigMap(v)
	}
	return f.search(v)
}

func (f *file) readConfigMap(v document.Value) (bool, error) {
	entries, err := v.Get("data").Fields()
	packed, packedErr := v.Get("binaryData").Fields()
	if err := cmp.Or(err, packedErr); err != nil {
		return true, err
	}
	for _, entry := range packed {
		f.notes = append(f.notes, Remark{entry.Key.Position().String(), passedOver + "the binaryData " + document.Quote(entry.Key.Text())})
	}
	return anyOf(entries, func(entry document.Field) (bool, error) { return f.readEmbedded(entry.Key.Text(), entry.Value) })
}

// readEmbedded reads a file that is held in a string. A ConfigMap holds any
// text, so an entry is treated as a file in a folder is.
func (f *file) readEmbedded(name string, v document.Value) (bool, error) {
	text := []byte(v.Text())
	if !mentionsExpr(text) && !slices.Contains(extensions, filepath.Ext(name)) {
		return false, nil
	}
	inner := file{path: f.path, relative: f.relative}
	known := false
	parsed, err := v.Embedded(name)
	if err == nil {
		known, err = anyOf(parsed.Roots(), inner.readItem)
	}
	if err != nil {
		f.setAside(text, err)
		return true, nil
	}
	f.workloads = append(f.workloads, inner.workloads...)
	f.rules = append(f.rules, inner.rules...)
	f.dashboards = append(f.dashboards, inner.dashboards...)
	f.skipped = append(f.skipped, inner.skipped...)
	f.notes = append(f.notes, inner.notes...)
	return known, nil
}
