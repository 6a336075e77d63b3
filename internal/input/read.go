package input

import (
	"cmp"
	"context"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/planselect/planselect/internal/input/dashboard"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/input/querylog"
	"github.com/planselect/planselect/internal/input/rulefile"
	"github.com/planselect/planselect/promql"
)

// contents is what one file holds.
type contents struct {
	workloads []document.Value
	rules     []*rulefile.File
	// azureGroups are in no rule file, as no ruler loads a template.
	azureGroups []rulefile.Group
	configs     []rulefile.Config
	dashboards  []*dashboard.Dashboard
	logs        []*querylog.Log
	skipped     []promql.Skipped
	notes       []Remark
	// whole is set for a memo or an e-graph, which is parsed only if it is used.
	whole *whole
	// size is that of the text and the tree, which stay in memory if any of the
	// above points into them.
	size document.Size
}

// trees counts what points into the file's trees.
func (c *contents) trees() int {
	return len(c.workloads) + len(c.rules) + len(c.azureGroups) + len(c.dashboards)
}

// setAside lists a file that cannot be read. There is no telling what it holds.
func (c *contents) setAside(err error) {
	r := remark(err)
	c.skipped = append(c.skipped, promql.Skipped{Source: r.Source, Reason: "the whole file is left out: " + r.Reason})
}

// maxReaders bounds the trees that are being built at once.
const maxReaders = 2

// readAll reads the files in parallel, and returns the error of the first.
func (l *loader) readAll() error {
	errs := make([]error, len(l.files))
	var held total
	readers, ctx := errgroup.WithContext(l.ctx)
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for i, f := range l.files {
		readers.Go(func() error {
			if ctx.Err() != nil || f.fixture != nil {
				return ctx.Err()
			}
			errs[i] = f.read(ctx)
			if f.whole == nil && f.trees()+len(f.logs) == 0 {
				return nil
			}
			return held.add(f.path, f.size)
		})
	}
	pastTotal := readers.Wait()
	return cmp.Or(context.Cause(l.ctx), pastTotal, cmp.Or(errs...))
}

// read fills the file's contents. Only a named file must be readable.
func (f *file) read(ctx context.Context) error {
	err := f.readContents(ctx)
	if err == nil || f.named {
		return err
	}
	f.contents = contents{}
	f.setAside(err)
	return nil
}

func (f *file) readContents(ctx context.Context) error {
	stored := f.stdin
	if stored == nil {
		opened, err := os.Open(f.path)
		if err != nil {
			return document.FileError(f.path, err)
		}
		defer opened.Close()
		stored = opened
	}
	stream, err := document.Open(ctx, f.path, stored)
	if err != nil {
		return err
	}
	switch {
	case querylog.Is(stream):
		return f.readLog(stream)
	case !f.named && !hasKnownExtension(f.path):
		f.notes = append(f.notes, Remark{f.path, passedOver + "not a query log"})
		return nil
	}
	return f.readText(ctx, stream)
}

func (f *file) readLog(stream *document.Stream) error {
	log, err := querylog.Read(f.path, stream)
	if err == nil {
		f.logs, f.size.Bytes = []*querylog.Log{log}, log.Bytes()
	}
	return err
}

func (f *file) readText(ctx context.Context, stream *document.Stream) error {
	source, err := stream.ReadAll()
	if err != nil {
		return err
	}
	if f.whole = findWhole(source, f.named); f.whole != nil {
		f.size.Bytes = len(source.Text)
		return nil
	}
	tree, err := source.Parse(ctx)
	if err != nil {
		return err
	}
	r := reader{file: f, ctx: ctx, kinds: kinds()}
	err = r.readFile(tree)
	f.size = tree.Size()
	return err
}
