package input

import (
	"context"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/promql"
)

const (
	passedOver = "passed over: "
	otherKind  = "not a workload, a rule file, a dashboard, a query log, a memo or an e-graph"
)

// reader adds what one tree holds to the contents of a file.
type reader struct {
	*file
	ctx   context.Context
	kinds []kind
	// ruleFile holds the tree's groups, once it has any.
	ruleFile *rulefile.File
	// object is the Kubernetes object that is being read, if any.
	object document.Value
	// parent is the nearest mapping around a value that a search found.
	parent document.Value
	// keys lead from the top of the file to that value.
	keys []string
	// ruleLists counts the lists of groups that were read, empty ones too.
	ruleLists int
}

// readFile reads each document of a file on disk.
func (r *reader) readFile(tree *document.File) error {
	roots, at := tree.Roots(), top
	if r.named {
		at = namedTop
	}
	if len(roots) == 0 {
		r.passOver(document.Position{Path: r.path}, "the file is empty")
	}
	for _, root := range roots {
		before := r.findings()
		if err := r.readValue(root, at); err != nil {
			return err
		}
		if r.findings() == before {
			r.passOver(root.Position(), describeOther(root))
		}
	}
	return nil
}

// findings grows with whatever is read, skipped or remarked on.
func (r *reader) findings() int {
	return r.ruleLists + r.trees() + len(r.configs) + len(r.skipped) + len(r.notes)
}

func describeOther(v document.Value) string {
	if isObject(v) {
		return "a Kubernetes " + document.Quote(v.Get("kind").Text()) + " with no rules or dashboards"
	}
	return otherKind
}

// readValue reads v as the first kind that fits it, or else searches it.
func (r *reader) readValue(v document.Value, at place) error {
	for _, k := range r.kinds {
		if at >= k.from && k.is(v) {
			return k.read(r, v)
		}
	}
	parent, keys := r.parent, r.keys
	defer func() { r.parent, r.keys = parent, keys }()
	if v.IsMapping() {
		r.parent = v
	}
	for key, child := range v.Entries() {
		if v.IsMapping() {
			r.keys = append(r.keys[:len(keys)], key)
		}
		if err := r.search(child); err != nil {
			return err
		}
	}
	return r.ctx.Err()
}

// search reads whatever the values hold, in themselves or as a file in a string.
func (r *reader) search(values ...document.Value) error {
	for _, v := range values {
		if v.IsScalar() {
			r.readString("", v)
		} else if err := r.readValue(v, nested); err != nil {
			return err
		}
	}
	return r.ctx.Err()
}

func (r *reader) readEach(documents []document.Value) error {
	for _, v := range documents {
		if err := r.readValue(v, top); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readItems(list document.Value) error { return r.readEach(list.Items()) }

func (r *reader) readWorkload(v document.Value) error {
	r.workloads = append(r.workloads, v)
	return nil
}

func (r *reader) skipExpr(parent document.Value) error {
	expr := parent.Get("expr")
	r.skipped = append(r.skipped, promql.Skipped{
		Expr: expr.Text(), Source: expr.Position().String(), Reason: "an expr outside any rule group, panel or workload with a version",
	})
	return nil
}

func (r *reader) passOver(at document.Position, what string) {
	r.notes = append(r.notes, Remark{at.String(), passedOver + what})
}
