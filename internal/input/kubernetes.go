package input

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
)

func isObject(v document.Value) bool { return v.Has("apiVersion") && v.Get("kind").IsScalar() }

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
	case kind == "GrafanaDashboard":
		return f.readEmbedded("dashboard.json", spec.Get("json"))
	case kind == "ConfigMap":
		return f.readConfigMap(v)
	}
	// An annotation of kubectl's holds a copy of the whole object.
	metadata := v.Get("metadata")
	return anyOf(slices.DeleteFunc(v.Children(), func(child document.Value) bool { return child == metadata }), f.search)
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

// readEmbedded reads a file that is held in a string, one level deep. That can be
// any text, so it is treated as a file in a folder is.
func (f *file) readEmbedded(name string, v document.Value) (bool, error) {
	text := []byte(v.Text())
	if len(text) == 0 || !mentionsExpr(text) && !slices.Contains(extensions, filepath.Ext(name)) {
		return false, nil
	}
	if v.File.Host.Exists() {
		f.setAside(text, v.Errorf("a file within a file within a file"))
		return true, nil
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
