package outdir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/document"
)

// Stray is a file of rules that lies in a folder of the PATHs and was not read
// with it: it is hidden, has another extension, lies behind a link or does not
// parse. A server may load it or not. So it is copied as it is, and no rule comes
// to depend on it.
type Stray struct {
	File
	Reason string
	// Input is what it holds, or nil if it cannot be read.
	Input *input.Input
}

// maxEntries bounds the search, as a link can lead to all of a disk.
const maxEntries = 200_000

// ruleKey is found in any text that holds a rule.
var ruleKey = regexp.MustCompile(`\b(record|alert)\\?["']?\s*:`)

type finder struct {
	ctx context.Context
	// read holds the paths that are written anyway, and known their real paths.
	read, known map[string]bool
	entries     int
	strays      []Stray
}

// FindStrays searches the folders among the paths that in was loaded from.
func FindStrays(ctx context.Context, paths []string, in *input.Input) ([]Stray, error) {
	f := &finder{ctx: ctx, read: map[string]bool{}, known: map[string]bool{}}
	for _, file := range in.RuleFiles {
		f.read[absolute(file.Path)] = true
		f.known[realPath(file.Path)] = true
	}
	for _, root := range paths {
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			if err := f.visit(root, "", map[string]bool{}); err != nil {
				return nil, err
			}
		}
	}
	return f.strays, nil
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return absolute(path)
}

// visit searches one folder. Open holds the folders that it lies in.
func (f *finder) visit(root, folder string, open map[string]bool) error {
	path := filepath.Join(root, folder)
	identity := realPath(path)
	if open[identity] {
		return nil
	}
	open[identity] = true
	defer delete(open, identity)
	entries, err := os.ReadDir(path)
	if err != nil {
		return cannotTell(path, err)
	}
	if f.entries += len(entries); f.entries > maxEntries {
		return fmt.Errorf("%s: the folders hold more than %d files: name those with rules", path, maxEntries)
	}
	for _, entry := range entries {
		if err := f.ctx.Err(); err != nil {
			return err
		}
		relative := filepath.Join(folder, entry.Name())
		info, err := os.Stat(filepath.Join(root, relative))
		switch {
		case err != nil, entry.Name() == ".git":
			// No server loads a broken link either.
			continue
		case info.IsDir():
			err = f.visit(root, relative, open)
		case info.Mode().IsRegular() && info.Size() <= document.MaxTreeBytes:
			err = f.consider(filepath.Join(root, relative), relative)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func cannotTell(path string, err error) error {
	return fmt.Errorf("%s: %w, so the output could lack rules that it holds", path, cause(err))
}

func (f *finder) consider(path, relative string) error {
	// A mounted ConfigMap shows each file again in two hidden folders.
	hidden := strings.Contains(string(filepath.Separator)+relative, string(filepath.Separator)+".")
	if f.read[absolute(path)] || hidden && f.known[realPath(path)] {
		return nil
	}
	f.read[absolute(path)] = true
	data, err := os.ReadFile(path)
	if err != nil {
		return cannotTell(path, err)
	}
	in, err := input.Load(f.ctx, []string{absolute(path)}, nil)
	if empty, ok := errors.AsType[*input.NoQueriesError](err); ok {
		in, err = empty.Input, nil
	}
	stray := Stray{File: File{Source: path, Relative: relative, Data: data}}
	switch {
	case err == nil && len(in.RuleFiles) > 0:
		stray.Input, stray.Reason = in, "name it as a PATH to have its rules considered"
	case err != nil && ruleKey.Match(data):
		stray.Reason = "it seems to hold rules, but cannot be read"
	default:
		return f.ctx.Err()
	}
	f.strays = append(f.strays, stray)
	return nil
}
