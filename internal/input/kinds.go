package input

import (
	"slices"

	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/internal/input/workloadfile"
)

const otherKind = "not a workload, a rule file, a dashboard, a memo or an e-graph"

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
		if (root.Has("root_eclasses") || root.Has("candidates") && root.Has("groups")) && !parsed.JSON {
			return root.Errorf("a memo or an e-graph must be valid JSON")
		}
		known, err := f.readValue(root, true)
		if err != nil {
			return err
		}
		if !known {
			f.notes = append(f.notes, Remark{root.Position().String(), passedOver + describeOther(root)})
		}
	}
	return nil
}

// hasNoGroups recognizes a rule file that is waiting for its first rule.
func hasNoGroups(v document.Value) bool {
	return len(v.Children()) == 1 && len(v.Get("groups").Children()) == 0 && !v.Get("groups").IsScalar()
}

func isUnitTest(v document.Value) bool {
	return v.Has("tests") && v.Has("rule_files") || slices.ContainsFunc(v.Get("tests").Items(), func(test document.Value) bool {
		return test.Has("promql_expr_test")
	})
}

func describeOther(v document.Value) string {
	switch {
	case isObject(v):
		return "a Kubernetes " + document.Quote(v.Get("kind").Text()) + " with no rules or dashboards"
	case isUnitTest(v):
		return "a unit test of rules"
	}
	return otherKind
}

// readValue reads v if it is of a known kind, and reports whether it was. The
// top of a named file is taken for a kind on less evidence, so that its reader
// can say what is wrong with it.
func (f *file) readValue(v document.Value, top bool) (bool, error) {
	if board, ok := dashboard.Unwrap(v); ok {
		return true, f.readDashboard(board)
	}
	switch meant := top && f.named; {
	case v.IsList():
		return anyOf(v.Items(), f.readItem)
	case rulefile.IsReply(v):
		groups, err := rulefile.ReadReply(v)
		f.addRules(v, groups)
		return true, err
	case v.Has("kind") || v.Has("apiVersion") && !v.Has("groups"):
		return f.readObject(v)
	case rulefile.IsGroups(v.Get("groups")) || v.Has("groups") && (meant || hasNoGroups(v)):
		return true, f.readGroups(v)
	case workloadfile.Is(v) || meant && workloadfile.Resembles(v):
		f.workloads = append(f.workloads, v)
		return true, nil
	case isUnitTest(v):
		return false, nil
	}
	return f.search(v)
}

func (f *file) readItem(v document.Value) (bool, error) { return f.readValue(v, false) }

// search finds rule groups and embedded files anywhere in a document of another
// kind, such as a chart's values or a ruler's listing. It lists any other expr
// as skipped.
func (f *file) search(v document.Value) (bool, error) {
	switch expr := v.Get("expr"); {
	case rulefile.IsGroup(v):
		group, err := rulefile.ReadGroup(v)
		f.addRules(v, []rulefile.Group{group})
		return true, err
	case expr.IsScalar():
		f.skipped = append(f.skipped, Remark{expr.Position().String(), "an expr outside any rule group, panel or workload with a version"})
		return true, nil
	case isObject(v):
		return f.readObject(v)
	case v.IsScalar():
		return f.readEmbedded("", v)
	}
	return anyOf(v.Children(), f.search)
}

// anyOf reads every value, and reports whether any was of a known kind.
func anyOf[T any](values []T, read func(T) (bool, error)) (bool, error) {
	found := false
	for _, v := range values {
		known, err := read(v)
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
