package document

import (
	"iter"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Value is a node of a file, with aliases followed. The zero value is absent,
// and every method accepts it.
type Value struct {
	File *File
	Node *yaml.Node
}

// Field is an entry of a mapping.
type Field struct {
	Key, Value Value
}

func (f *File) value(n *yaml.Node) Value {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return Value{f, n}
}

// Exists reports whether v is present and not null.
func (v Value) Exists() bool { return v.Node != nil && v.Node.ShortTag() != "!!null" }

// IsMapping reports whether v is a mapping.
func (v Value) IsMapping() bool { return v.Node != nil && v.Node.Kind == yaml.MappingNode }

// IsList reports whether v is a list.
func (v Value) IsList() bool { return v.Node != nil && v.Node.Kind == yaml.SequenceNode }

// IsScalar reports whether v is a string, a number or a boolean.
func (v Value) IsScalar() bool { return v.Exists() && v.Node.Kind == yaml.ScalarNode }

// Text returns a scalar as it is written, and "" for anything else.
func (v Value) Text() string {
	if !v.IsScalar() {
		return ""
	}
	return v.Node.Value
}

// Position returns where v starts in the file on disk.
func (v Value) Position() Position {
	if v.Node == nil {
		return Position{}
	}
	return v.File.position(v.Node.Line)
}

// Errorf returns an [*Error] at v.
func (v Value) Errorf(format string, args ...any) error { return v.Position().Errorf(format, args...) }

// Want returns the error that v, which is called name, is not what it must be.
func (v Value) Want(name, what string) error {
	found := "empty"
	switch {
	case v.IsMapping():
		found = "a mapping"
	case v.IsList():
		found = "a list"
	case v.IsScalar():
		found = Quote(v.Text())
	}
	return v.Errorf("%s is %s, but must be %s", name, found, what)
}

// Quote quotes text for a message, cutting it short if it is long.
func Quote(text string) string { return QuoteUpTo(text, 80) }

// QuoteUpTo quotes at most that many bytes of text.
func QuoteUpTo(text string, most int) string {
	if len(text) > most {
		return strconv.Quote(strings.ToValidUTF8(text[:most], "")) + "..."
	}
	return strconv.Quote(text)
}

// Items returns the entries of a list, and nil for anything else.
func (v Value) Items() []Value {
	if !v.IsList() {
		return nil
	}
	items := make([]Value, len(v.Node.Content))
	for i, n := range v.Node.Content {
		items[i] = v.File.value(n)
	}
	return items
}

// Children returns the entries of a list or the values of a mapping, but for
// aliases, so that a walk sees what is written once.
func (v Value) Children() []Value {
	var children []Value
	for _, child := range v.Entries() {
		children = append(children, child)
	}
	return children
}

// Entries yields the [Value.Children], each with its key, which is "" in a list.
func (v Value) Entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Node == nil {
			return
		}
		key := ""
		for i, n := range v.Node.Content {
			if !v.IsList() && i%2 == 0 {
				key = n.Value
			} else if n.Kind != yaml.AliasNode && !yield(key, Value{v.File, n}) {
				return
			}
		}
	}
}

// Get follows keys down through mappings. Of a repeated key it takes the last,
// as JSON parsers do; [Value.Fields] refuses one.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		v = v.get(key)
	}
	return v
}

// Has reports whether v is a mapping with the key, whatever its value.
func (v Value) Has(key string) bool { return v.get(key).Node != nil }

func (v Value) get(key string) Value {
	for layer := range v.layers() {
		for i := len(layer.Content) - 2; i >= 0; i -= 2 {
			if v.File.value(layer.Content[i]).Node.Value == key {
				return v.File.value(layer.Content[i+1])
			}
		}
	}
	return Value{}
}

// Fields returns the entries of a mapping, those from merge keys last, and nil
// for anything else. A repeated key is an error, since one value would be lost.
func (v Value) Fields() ([]Field, error) {
	type origin struct{ layer, line int }
	var fields []Field
	seen := map[string]origin{}
	n := 0
	for layer := range v.layers() {
		n++
		for i := 0; i+1 < len(layer.Content); i += 2 {
			key := v.File.value(layer.Content[i])
			first, repeated := seen[key.Text()]
			switch {
			case isMergeKey(key.Node):
			case !repeated:
				seen[key.Text()] = origin{n, key.Position().Line}
				fields = append(fields, Field{key, v.File.value(layer.Content[i+1])})
			case first.layer == n:
				return nil, key.Errorf("the key %s is already on line %d", Quote(key.Text()), first.line)
			}
		}
	}
	return fields, nil
}

// layers yields a mapping and those merged into it, in order of precedence.
func (v Value) layers() iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) { v.eachLayer(yield) }
}

func (v Value) eachLayer(yield func(*yaml.Node) bool) bool {
	if !v.IsMapping() {
		return true
	}
	if !yield(v.Node) {
		return false
	}
	for i := 0; i+1 < len(v.Node.Content); i += 2 {
		if !isMergeKey(v.Node.Content[i]) {
			continue
		}
		merged := v.File.value(v.Node.Content[i+1])
		for _, layer := range append(merged.Items(), merged) {
			if !layer.eachLayer(yield) {
				return false
			}
		}
	}
	return true
}

func isMergeKey(n *yaml.Node) bool { return n.Tag == "!!merge" }
