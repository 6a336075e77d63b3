package input

import (
	"fmt"
	"slices"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/egraph"
	"github.com/planselect/planselect/memofile"
)

// whole is a file that is a whole problem by itself. It can be too large for a
// tree, so it is known by the first of its members that tells.
type whole struct {
	document.Source
	isEGraph bool
}

// wholeSigns lists the members that tell. A named file needs only the key, so
// that its reader can say what is wrong with the value.
var wholeSigns = []struct {
	key string
	// entryKey, if set, must be a key of the value's first entry.
	entryKey string
	// keySuffices waives entryKey in a named file.
	keySuffices, isEGraph bool
}{
	{key: "groups", entryKey: "key"},
	{key: "candidates", entryKey: "group", keySuffices: true},
	{key: "nodes", entryKey: "eclass", keySuffices: true, isEGraph: true},
	{key: "root_eclasses", isEGraph: true},
}

// findWhole returns nil if source is neither a memo nor an e-graph.
func findWhole(source document.Source, named bool) *whole {
	for member := range document.Members(source.Text) {
		for _, sign := range wholeSigns {
			fits := sign.entryKey == "" || named && sign.keySuffices || slices.Contains(member.EntryKeys, sign.entryKey)
			if member.Key == sign.key && fits {
				return &whole{source, sign.isEGraph}
			}
		}
	}
	return nil
}

// findOnlyWhole returns the memo or the e-graph, if the files hold nothing else.
func (m *merger) findOnlyWhole(files []*file) (*whole, error) {
	wholes := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.whole == nil })
	hasWorkload := slices.ContainsFunc(files, func(f *file) bool { return len(f.workloads) > 0 })
	if len(wholes) == 1 && len(m.entries) == 0 && !hasWorkload {
		return wholes[0].whole, nil
	}
	for _, f := range wholes {
		if f.named {
			return nil, fmt.Errorf("%s: a memo or an e-graph is a whole problem, and cannot be combined with other PATHs", f.path)
		}
		m.Notes = append(m.Notes, Remark{f.path, passedOver + "a memo or an e-graph, which must be the only PATH"})
	}
	return nil, nil
}

// readWhole sets the memo, and the e-graph if it is one.
func (m *merger) readWhole(w *whole, roots []string) (err error) {
	if !w.isEGraph {
		m.Memo, err = memofile.Parse(w.Path, w.Text)
		return err
	}
	if m.EGraph, err = egraph.Parse(w.Path, w.Text, roots...); err != nil {
		return err
	}
	m.Memo = m.EGraph.Memo
	return nil
}
