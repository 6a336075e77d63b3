// Package yamledit changes strings and adds list items in the text of a YAML or
// JSON file, and leaves every other byte as it was. Encoding the tree again
// would move comments, and change indentation and quotes.
package yamledit

import (
	"bytes"
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/planselect/planselect/internal/input/document"
)

// Field is one key of a new mapping, with a string or else a list of mappings.
type Field struct {
	Key, Value string
	Items      [][]Field
}

// Editor collects changes to one file.
type Editor struct {
	file *document.File
	// lines holds the offset at which each line starts.
	lines []int
	// aliased holds the nodes that an alias repeats, inFlow those between
	// brackets or braces, and inList the items of lists.
	aliased, inFlow, inList map[*yaml.Node]bool

	values   map[*yaml.Node]string
	inserted map[*yaml.Node][][]Field
	last     cursor
}

// New returns an editor with no changes.
func New(file *document.File) *Editor {
	e := &Editor{
		file: file, lines: lineStarts(file),
		aliased: map[*yaml.Node]bool{}, inFlow: map[*yaml.Node]bool{}, inList: map[*yaml.Node]bool{},
		values: map[*yaml.Node]string{}, inserted: map[*yaml.Node][][]Field{},
	}
	for _, doc := range file.Documents {
		e.index(doc, false)
	}
	return e
}

func (e *Editor) index(n *yaml.Node, inFlow bool) {
	if inFlow {
		e.inFlow[n] = true
	}
	if n.Kind == yaml.AliasNode {
		e.markAliased(n.Alias)
	}
	for _, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			e.inList[child] = true
		}
		e.index(child, inFlow || n.Style&yaml.FlowStyle != 0)
	}
}

func (e *Editor) markAliased(n *yaml.Node) {
	if !e.aliased[n] {
		e.aliased[n] = true
		for _, child := range n.Content {
			e.markAliased(child)
		}
	}
}

// Aliased reports whether a change to n would show in another place too.
func (e *Editor) Aliased(n *yaml.Node) bool { return e.aliased[n] }

// InList reports whether n is an item of a list.
func (e *Editor) InList(n *yaml.Node) bool { return e.inList[n] }

// Set gives a scalar a new value. White space around the value may not survive.
func (e *Editor) Set(scalar *yaml.Node, value string) { e.values[scalar] = value }

// InsertBefore adds a mapping to a list, in front of item and of its comment.
func (e *Editor) InsertBefore(item *yaml.Node, fields ...Field) {
	e.inserted[item] = append(e.inserted[item], fields)
}

// Changed reports whether any change was asked for.
func (e *Editor) Changed() bool { return len(e.values)+len(e.inserted) > 0 }

// splice replaces the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

// Text returns the changed file. It parses the result, and fails unless that
// differs from the original by the changes alone.
func (e *Editor) Text() ([]byte, error) {
	if !e.Changed() {
		return e.file.Text, nil
	}
	var splices []splice
	for _, item := range inOrder(e.inserted) {
		splices = append(splices, e.insertion(item))
	}
	for _, scalar := range inOrder(e.values) {
		splices = append(splices, e.replacement(scalar))
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var text bytes.Buffer
	done := 0
	for _, s := range splices {
		text.Write(e.file.Text[done:max(s.start, done)])
		text.WriteString(s.text)
		done = max(s.end, done)
	}
	text.Write(e.file.Text[done:])
	return text.Bytes(), e.check(text.Bytes())
}

func inOrder[V any](byNode map[*yaml.Node]V) []*yaml.Node {
	nodes := make([]*yaml.Node, 0, len(byNode))
	for n := range byNode {
		nodes = append(nodes, n)
	}
	slices.SortFunc(nodes, func(a, b *yaml.Node) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return nodes
}
