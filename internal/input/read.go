package input

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/egraph"
	"github.com/planselect/planselect/internal/input/memofile"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/memo"
)

const passedOver = "passed over: "

// contents is what one file holds.
type contents struct {
	workloads      []document.Value
	rules          []*rulefile.File
	ruleFiles      map[*document.File]*rulefile.File // indexes rules
	dashboards     []*dashboard.Dashboard
	skipped, notes []Remark
	// whole is set for a memo or an e-graph, which is parsed only if it is used.
	whole func() (*memo.Memo, *egraph.Graph, error)
}

// maxReaders bounds the trees that are being built at once.
const maxReaders = 8

// readAll reads the files in parallel, and returns the error of the first.
func (l *loader) readAll() error {
	errs := make([]error, len(l.files))
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for i, f := range l.files {
		readers.Go(func() error {
			if l.ctx.Err() == nil && f.fixture == nil {
				errs[i] = f.read()
			}
			return l.ctx.Err()
		})
	}
	return cmp.Or(readers.Wait(), cmp.Or(errs...))
}

func (f *file) text() ([]byte, error) {
	if f.stdin != nil {
		return document.Read(f.path, f.stdin)
	}
	return document.ReadFile(f.path)
}

func (f *file) read() error {
	text, err := f.text()
	if err != nil {
		if f.named {
			return err
		}
		// There is no telling what it holds.
		f.skipped = append(f.skipped, remark(err))
		return nil
	}
	if f.findWhole(text) {
		return nil
	}
	err = f.readTree(text)
	if err == nil {
		return nil
	}
	head := text[:min(len(text), headBytes)]
	if fault, ok := errors.AsType[*document.Error](err); ok && templateAction.Match(head) {
		err = fault.At.Errorf("%w (if this is a template, render it first)", fault.Cause)
	}
	// To plan without its statistics and requirements would mislead.
	if f.named || workloadVersion.Match(head) && workloadKey.Match(head) {
		return err
	}
	f.contents = contents{}
	f.setAside(text, err)
	return nil
}

// These tell what a text is meant to be, once it has failed to parse.
var (
	templateAction  = regexp.MustCompile(`(?m)^\s*(\{\{|\{%|<%)|\{\{-? *(\.Values|\.Release|include |template )`)
	workloadVersion = regexp.MustCompile(`(?m)^(version|[{\s]*"version"): *1\b`)
	workloadKey     = regexp.MustCompile(`(?m)^(defaults|deployment|prices|metrics|overrides|queries):|"(sample_interval|raw_retained|max_latency)"`)
)

// headBytes is as much of a text as those are tried on.
const headBytes = 64 << 10

func mentions(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

func mentionsExpr(text []byte) bool { return mentions(text, `expr:`, `expr"`, `expr\"`) }

// setAside lists a text that cannot be read, as skipped if queries are lost.
func (c *contents) setAside(text []byte, err error) {
	r := remark(err)
	if mentionsExpr(text) {
		r.Reason = "all of its queries are left out: " + r.Reason
		c.skipped = append(c.skipped, r)
	} else {
		r.Reason = passedOver + r.Reason
		c.notes = append(c.notes, r)
	}
}

// findWhole recognizes a memo or an e-graph, which can be too large for a tree.
// A named file needs only one of its keys, so that its reader can say what is missing.
func (f *file) findWhole(text []byte) bool {
	if len(text) > document.MaxTreeBytes && !mentions(text, `"root_eclasses"`, `"candidates"`) {
		return false // at once, rather than after a pass of the JSON parser
	}
	keys := document.JSONKeys(text)
	has := func(key string) bool { return slices.Contains(keys, key) }
	switch {
	case has("root_eclasses") || f.named && has("nodes"):
		f.whole = func() (*memo.Memo, *egraph.Graph, error) {
			g, err := egraph.Parse(f.path, text)
			if err != nil {
				return nil, nil, err
			}
			return g.Memo, g, nil
		}
	case has("candidates") && (f.named || has("groups")) || f.named && has("version") && has("groups"):
		f.whole = func() (*memo.Memo, *egraph.Graph, error) {
			m, err := memofile.Read(f.path, text)
			return m, nil, err
		}
	}
	return f.whole != nil
}
