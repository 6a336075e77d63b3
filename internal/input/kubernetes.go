package input

import (
	"cmp"
	"slices"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
)

// readObject reads a Kubernetes object. Rules are known by their shape, since
// many operators have a kind like PrometheusRule.
func (r *reader) readObject(v document.Value) error {
	// Two objects joined with no "---" between them have each key twice.
	if _, err := v.Fields(); err != nil {
		return err
	}
	outer := r.object
	r.object = v
	defer func() { r.object = outer }()

	kind, spec := v.Get("kind").Text(), v.Get("spec")
	switch {
	case v.Get("items").IsList():
		return r.readItems(v.Get("items"))
	case rulefile.IsGroups(spec.Get("groups")) || kind == "PrometheusRule" && spec.Has("groups"):
		return r.readGroups(spec)
	case kind == "GrafanaDashboard":
		r.readString("dashboard.json", spec.Get("json"))
		r.readPacked("dashboard.json", spec.Get("gzipJson"))
		return nil
	case kind == "ConfigMap":
		return r.readConfigMap(v)
	}
	// An annotation of kubectl's holds a copy of the whole object.
	metadata := v.Get("metadata")
	return r.search(slices.DeleteFunc(v.Children(), func(child document.Value) bool { return child == metadata })...)
}

func (r *reader) readConfigMap(v document.Value) error {
	entries, err := v.Get("data").Fields()
	packed, packedErr := v.Get("binaryData").Fields()
	if err := cmp.Or(err, packedErr); err != nil {
		return err
	}
	for _, entry := range entries {
		r.readString(entry.Key.Text(), entry.Value)
	}
	for _, entry := range packed {
		if name := entry.Key.Text(); hasKnownExtension(name) {
			r.readPacked(name, entry.Value)
		} else {
			r.passOver(entry.Key.Position(), "the binaryData "+document.Quote(name))
		}
	}
	return nil
}
