package input

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/planselect/planselect/fixtures"
	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/egraph"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// Input is what a list of PATHs holds. One of Workload and Memo is set.
type Input struct {
	// Workload has at least one query, and no two of one name. Its expressions
	// have not been parsed.
	Workload *promql.Workload
	// Memo is that of a memo file or of an e-graph.
	Memo *memo.Memo
	// EGraph is set beside Memo for an e-graph.
	EGraph *egraph.Graph

	// RuleFiles holds the files behind the workload's rules. Each file embedded
	// in a ConfigMap is an entry of its own.
	RuleFiles []*rulefile.File
	// Dashboards holds the dashboards behind the workload's panels.
	Dashboards []*dashboard.Dashboard
	// Assumed lists what the queries rest on that no file states.
	Assumed []promql.Assumption
	// Skips lists the queries, or whole files of them, that are left out.
	Skips []promql.Skipped
	// Unread is the part of Skips that is in no rule file or dashboard here, and
	// may be PromQL. An entry with no Expr stands for any number of queries.
	Unread []promql.Skipped
	// Notes lists the files passed over, and whatever else a user should know.
	Notes []Remark
}

// Remark says something of a place in the input.
type Remark struct {
	// Source is a path, with ":line" where there is one.
	Source string
	Reason string
}

// String returns "source: reason".
func (r Remark) String() string { return r.Source + ": " + r.Reason }

func remark(err error) Remark {
	if fault, ok := errors.AsType[*document.Error](err); ok {
		return Remark{fault.At.String(), fault.Cause.Error()}
	}
	return Remark{Reason: err.Error()}
}

// NoQueriesError reports that the PATHs could be read, but hold no query.
type NoQueriesError struct {
	// Input is what they do hold. Its Workload has only settings.
	Input *Input
	paths string
}

// Error includes the first remarks, which say why.
func (e *NoQueriesError) Error() string {
	var lines []string
	for _, skip := range e.Input.Skips {
		lines = append(lines, skip.String())
	}
	for _, note := range e.Input.Notes {
		lines = append(lines, note.String())
	}
	if len(lines) == 0 {
		return e.paths + ": no queries to plan"
	}
	return "no queries to plan\n  " + firstFew(lines, "\n  ")
}

// StdinName is what sources and errors call the PATH "-".
const StdinName = "stdin"

// Load reads PATHs: files, folders, "-" for stdin, and fixtures such as
// "fixture:A". A file that is reached twice is read once. Roots, if any, replace
// those of an e-graph.
func Load(ctx context.Context, paths []string, stdin io.Reader, roots ...string) (*Input, error) {
	l := loader{ctx: ctx, roots: roots, seen: map[string]*file{}, visited: map[string]bool{}}
	for _, path := range paths {
		if err := l.addPath(path, stdin); err != nil {
			return nil, err
		}
	}
	if err := l.readAll(); err != nil {
		return nil, err
	}
	return l.merge(strings.Join(paths, ", "))
}

type loader struct {
	ctx     context.Context
	roots   []string
	seen    map[string]*file // by real path
	visited map[string]bool  // folders, likewise
	files   []*file
	notes   []Remark
}

// file is one source of input and, once it is read, what it holds.
type file struct {
	path, relative string
	// named is false for a file that was found in a folder.
	named   bool
	stdin   io.Reader
	fixture *promql.Workload
	contents
}

func (l *loader) addPath(path string, stdin io.Reader) error {
	if path == "-" {
		if stdin == nil {
			return errors.New("there is no standard input")
		}
		l.add(path, &file{path: StdinName, relative: StdinName, named: true, stdin: stdin})
		return nil
	}
	if name, ok := strings.CutPrefix(path, "fixture:"); ok {
		w, err := fixtures.Workload(name)
		l.add(path, &file{path: path, named: true, fixture: &w})
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return document.FileError(path, err)
	}
	if info.IsDir() {
		return l.addFolder(path)
	}
	l.add(realPath(path), &file{path: path, relative: filepath.Base(path), named: true})
	return nil
}

func (l *loader) add(identity string, f *file) {
	if first := l.seen[identity]; first != nil {
		first.named = first.named || f.named
		return
	}
	l.seen[identity] = f
	l.files = append(l.files, f)
}

// realPath falls back on the path as given, as a pipe has no other.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
