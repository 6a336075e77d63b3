package input

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/input/workloadfile"
)

const otherKind = "not a workload, a rule file, a Kubernetes object with either, a dashboard, a memo or an e-graph"

// readTree reads each document of a file by its kind.
func (f *file) readTree(text []byte) error {
	parsed, err := document.Parse(f.path, text)
	if err != nil {
		return err
	}
	roots := parsed.Roots()
	if len(roots) == 0 {
		f.notes = append(f.notes, Remark{f.path, passedOver + "the file is empty"})
		return nil
	}
	for _, root := range roots {
		known, err := f.readValue(root)
		switch {
		case err != nil:
			return err
		case known:
		case root.Has("root_eclasses") || root.Has("candidates"):
			return root.Errorf("a memo or an e-graph must be one valid JSON object")
		case f.named && workloadfile.Resembles(root) && !root.Has("kind"):
			f.workloads = append(f.workloads, root)
		case len(roots) == 1 && (!f.named || !root.IsMapping()) && queryKey.Match(text) && !root.Has("tests"):
			return root.Errorf(otherKind)
		default:
			f.notes = append(f.notes, Remark{root.Position().String(), passedOver + describeOther(root)})
		}
	}
	return nil
}

func describeOther(v document.Value) string {
	switch kind := v.Get("kind").Text(); {
	case kind != "" && v.Has("apiVersion"):
		return "a Kubernetes " + document.Quote(kind) + " with no rules or dashboards"
	case v.Has("tests") && v.Has("rule_files"):
		return "a unit test of rules"
	}
	return otherKind
}

// readValue reads v if it is of a known kind, and reports whether it was.
func (f *file) readValue(v document.Value) (bool, error) {
	if board, ok := dashboard.Unwrap(v); ok {
		return true, f.readDashboard(board)
	}
	switch {
	case v.IsList():
		return f.readEach(v.Items())
	case rulefile.IsReply(v):
		groups, err := rulefile.ReadReply(v)
		f.addRules(v, groups)
		return true, err
	case workloadfile.Is(v):
		f.workloads = append(f.workloads, v)
		return true, nil
	case v.Has("kind") && (v.Has("spec") || v.Has("data") || v.Has("binaryData") || v.Has("items")):
		return f.readObject(v)
	case rulefile.IsGroups(v.Get("groups")) || v.Has("groups") && !v.Has("candidates") && (f.named || !v.Get("groups").Exists()):
		return true, f.readGroups(v)
	case rulefile.IsGroup(v) && slices.ContainsFunc(v.Get("rules").Items(), func(r document.Value) bool { return r.Has("expr") }):
		group, err := rulefile.ReadGroup(v)
		f.addRules(v, []rulefile.Group{group})
		return true, err
	}
	return false, nil
}

func (f *file) readEach(values []document.Value) (bool, error) {
	found := false
	for _, v := range values {
		known, err := f.readValue(v)
		if err != nil {
			return true, err
		}
		found = found || known
	}
	return found, nil
}

func (f *file) readGroups(parent document.Value) error {
	// Two files joined with no "---" between them have the key twice.
	if _, err := parent.Fields(); err != nil {
		return err
	}
	groups, err := rulefile.ReadGroups(parent.Get("groups"))
	f.addRules(parent, groups)
	return err
}

// addRules adds groups to the rule file that holds v.
func (f *file) addRules(v document.Value, groups []rulefile.Group) {
	if f.ruleFiles == nil {
		f.ruleFiles = map[*document.File]*rulefile.File{}
	}
	if f.ruleFiles[v.File] == nil {
		f.ruleFiles[v.File] = &rulefile.File{File: v.File, Relative: f.relative}
		f.rules = append(f.rules, f.ruleFiles[v.File])
	}
	f.ruleFiles[v.File].Groups = append(f.ruleFiles[v.File].Groups, groups...)
}

func (f *file) readDashboard(v document.Value) error {
	d, err := dashboard.Read(v)
	switch {
	case err != nil:
		return err
	case d.Foreign():
		f.notes = append(f.notes, Remark{v.Position().String(), passedOver + "a dashboard for other data sources than Prometheus"})
	default:
		f.dashboards = append(f.dashboards, d)
	}
	return nil
}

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
		return f.readEach(v.Get("items").Items())
	case kind == "PrometheusRule" || rulefile.IsGroups(spec.Get("groups")):
		return true, f.readGroups(cmp.Or(spec, v))
	case v.File.Host.Exists():
		return false, nil // files are embedded one level deep
	case kind == "GrafanaDashboard":
		return f.readEmbedded(spec.Get("json"), "dashboard.json")
	case kind == "ConfigMap":
		return f.readConfigMap(v)
	}
	return false, nil
}

func (f *file) readConfigMap(v document.Value) (bool, error) {
	entries, err := v.Get("data").Fields()
	found := false
	for _, entry := range entries {
		known, err := f.readEmbedded(entry.Value, entry.Key.Text())
		if err != nil {
			return true, err
		}
		found = found || known
	}
	packed, _ := v.Get("binaryData").Fields()
	for _, entry := range packed {
		f.notes = append(f.notes, Remark{entry.Key.Position().String(), passedOver + "the binaryData " + document.Quote(entry.Key.Text())})
	}
	return found, err
}

// readEmbedded reads a file that is held in a string. A ConfigMap holds any
// text, so an entry is treated as a file in a folder is.
func (f *file) readEmbedded(v document.Value, name string) (bool, error) {
	text := v.Text()
	if !strings.Contains(text, "expr") && !slices.Contains(extensions, filepath.Ext(name)) {
		return false, nil
	}
	inner := file{path: f.path, relative: f.relative}
	known := false
	parsed, err := v.Embedded(name)
	if err == nil {
		known, err = inner.readEach(parsed.Roots())
	}
	if err != nil {
		f.setAside([]byte(text), err)
		return true, nil
	}
	f.workloads = append(f.workloads, inner.workloads...)
	f.rules = append(f.rules, inner.rules...)
	f.dashboards = append(f.dashboards, inner.dashboards...)
	f.notes = append(f.notes, inner.notes...)
	return known, nil
}
