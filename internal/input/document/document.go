// Package document turns a YAML or JSON file into trees whose values know
// their file and line.
//
// A parsed [File] is within the limits below, so a reader may walk it with
// plain recursion and follow every alias.
package document

import (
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
	// in every two bytes. In YAML it bounds the marks that can start one.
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
	// Path names the file on disk, which for an embedded file is its host's.
	Path string
	// Text is what was parsed. The lines and columns of nodes refer to it.
	Text []byte
	// JSON reports that Text is JSON. Its nodes are those YAML would give.
	JSON bool
	// Documents holds a [yaml.DocumentNode] for each document.
	Documents []*yaml.Node
	// Host is the string that holds an embedded file, and is absent otherwise.
	Host Value

	aliasBytes *int // shared with embedded files
}

// Parse parses the documents in text.
func Parse(path string, text []byte) (*File, error) {
	f := &File{Path: path, Text: text, aliasBytes: new(int)}
	if err := f.parse(path); err != nil {
		return nil, err
	}
	return f, nil
}

// Embedded parses the file that the string v holds under the given name.
func (v Value) Embedded(name string) (*File, error) {
	f := &File{Path: v.File.Path, Text: []byte(v.Text()), Host: v, aliasBytes: v.File.aliasBytes}
	if err := f.parse(name); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) parse(name string) error {
	if len(f.Text) > MaxTreeBytes {
		return tooLarge(f.Path, MaxTreeBytes, "a file that is no memo or e-graph in JSON")
	}
	if Ext(name) == ".json" {
		return f.parseJSON()
	}
	if startsLikeJSON(f.Text) {
		// YAML's flow style starts in the same way.
		if err := f.parseJSON(); !errors.Is(err, errNotJSON) {
			return err
		}
	}
	return f.parseYAML()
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
	if host.Style&yaml.LiteralStyle == 0 {
		line = 0
	}
	return f.Host.File.position(host.Line + line)
}

func (f *File) tooDeep(line int) error {
	return f.position(line).Errorf("nested too deeply: the limit is %d levels", MaxDepth)
}
