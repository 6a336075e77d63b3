// Package document turns a YAML or JSON file into trees whose values know
// their file and line.
//
// A parsed [File] is within the limits below, so a reader may walk it with
// plain recursion and follow every alias.
package document

import (
	"context"
	"encoding/base64"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Limits on a file.
const (
	// MaxFileBytes bounds every file.
	MaxFileBytes = 256 << 20
	// MaxTreeBytes bounds a file that is parsed into a tree, which takes many
	// times the memory of its text.
	MaxTreeBytes = 32 << 20
	// MaxValues bounds the keys and values of such a file, which can have one
	// in every two bytes. In YAML it also bounds the marks that can start one.
	MaxValues = 2_000_000
	// MaxAliasBytes bounds what expanding a file's aliases would add to it.
	MaxAliasBytes = 32 << 20
	// MaxDepth bounds the nesting of mappings and lists.
	MaxDepth = 200
	// MaxDuration is the longest that package promql takes.
	MaxDuration = 20 * 365 * 24 * time.Hour
)

// File is a parsed file, or a file held in a string of another.
type File struct {
	// Source holds the text, to which the lines and columns of nodes refer.
	Source
	// JSON reports that Text is JSON. Its nodes are those YAML would give.
	JSON bool
	// Documents holds a [yaml.DocumentNode] for each document.
	Documents []*yaml.Node
	// Host is the string that holds an embedded file, and is absent otherwise.
	Host Value

	size *Size // shared with embedded files
}

// Size measures a file together with the files in its strings.
type Size struct {
	// Bytes is the length of the text, and AliasBytes what aliases would add.
	Bytes, AliasBytes int
	// Values counts keys and values.
	Values int
}

// Size returns the size of what has been parsed so far.
func (f *File) Size() Size { return *f.size }

// Parse parses the documents in the text.
func (s Source) Parse(ctx context.Context) (*File, error) {
	f := &File{Source: s, size: new(Size)}
	return f, f.parse(ctx, s.Path)
}

// Parse parses the documents in a text that was not read from a file.
func Parse(path string, text []byte) (*File, error) {
	return Source{Path: path, Text: text}.Parse(context.Background())
}

// Embedded parses the file that the string v holds under the given name.
func (v Value) Embedded(ctx context.Context, name string) (*File, error) {
	return v.embed(ctx, name, Source{Path: v.File.Path, Text: []byte(v.Text())})
}

// Unpacked is [Value.Embedded] for a string in base64, whose bytes are read as
// [Open] reads a file's.
func (v Value) Unpacked(ctx context.Context, name string) (*File, error) {
	stream, err := Open(ctx, v.File.Path, base64.NewDecoder(base64.StdEncoding, strings.NewReader(v.Text())))
	var source Source
	if err == nil {
		source, err = stream.ReadAll()
	}
	if err != nil {
		return nil, v.Errorf("%w", errors.Unwrap(err))
	}
	source.Encoding.base64 = true
	return v.embed(ctx, name, source)
}

func (v Value) embed(ctx context.Context, name string, source Source) (*File, error) {
	if v.File.Host.Exists() {
		return nil, v.Errorf("a file within a file within a file")
	}
	f := &File{Source: source, Host: v, size: v.File.size}
	return f, f.parse(ctx, name)
}

func (f *File) parse(ctx context.Context, name string) error {
	f.size.Bytes += len(f.Text)
	if len(f.Text) > MaxTreeBytes || f.size.Bytes > MaxFileBytes {
		return tooLarge(f.Path, MaxTreeBytes, "a file that is no memo, e-graph or query log")
	}
	if Ext(name) == ".json" {
		return f.parseJSON(ctx)
	}
	if startsLikeJSON(f.Text) {
		// YAML's flow style starts in the same way.
		if err := f.parseJSON(ctx); !errors.Is(err, errNotJSON) {
			return err
		}
	}
	return f.parseYAML(ctx)
}

// count adds a key or a value to the file's size.
func (f *File) count(line int) error {
	f.size.Values++
	if f.size.Values > MaxValues {
		return f.position(line).Errorf("too many keys and values: the limit is %d", MaxValues)
	}
	return nil
}

// Ext returns the extension of a file's name in lower case. That of a.json.gz
// is .json.
func Ext(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// Roots returns the top value of each document that is not empty.
func (f *File) Roots() []Value {
	var roots []Value
	for _, doc := range f.Documents {
		for _, node := range doc.Content {
			if root := f.value(node); root.Exists() {
				roots = append(roots, root)
			}
		}
	}
	return roots
}

// position maps a line of Text to the file on disk.
func (f *File) position(line int) Position {
	if !f.Host.Exists() {
		return Position{f.Path, line}
	}
	// Only a literal block keeps the lines of the text that it holds.
	host := f.Host.Node
	if host.Style&yaml.LiteralStyle == 0 || f.Encoding.base64 {
		line = 0
	}
	return f.Host.File.position(host.Line + line)
}

func (f *File) tooDeep(line int) error {
	return f.position(line).Errorf("nested too deeply: the limit is %d levels", MaxDepth)
}
