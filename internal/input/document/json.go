package document

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

const jsonSpace = " \t\r\n"

var errNotJSON = errors.New("not valid JSON")

func startsLikeJSON(text []byte) bool {
	text = bytes.TrimLeft(text, jsonSpace)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

// newJSONDecoder leaves repeated keys to the readers, and takes half a
// surrogate pair as browsers do.
func newJSONDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Member is a key of a JSON object, with a glimpse of its value.
type Member struct {
	Key string
	// EntryKeys holds the keys of the first object within the value, which is a
	// list or an object.
	EntryKeys []string
}

// Members yields the members of the JSON object that text starts with, up to its
// first fault. It builds no tree, and passes over a value only on its way to the
// next member, so a large file can be known by its first bytes.
func Members(text []byte) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		for key, value := range objectKeys(text) {
			if !yield(Member{key, entryKeys(value)}) {
				return
			}
		}
	}
}

func entryKeys(value []byte) []string {
	entry, isList := bytes.CutPrefix(value, []byte("["))
	if !isList {
		entry = nil
		for _, entry = range objectKeys(value) {
			break
		}
	}
	var keys []string
	for key := range objectKeys(entry) {
		keys = append(keys, key)
	}
	return keys
}

// objectKeys yields the first keys of the object that text starts with, each with
// the text from its value on.
func objectKeys(text []byte) iter.Seq2[string, []byte] {
	const most = 100
	return func(yield func(string, []byte) bool) {
		decoder := newJSONDecoder(text)
		if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
			return
		}
		for range most {
			key, err := decoder.ReadToken()
			if err != nil || key.Kind() != '"' {
				return
			}
			value := bytes.TrimLeft(text[decoder.InputOffset():], jsonSpace+":")
			if !yield(key.String(), value) || decoder.SkipValue() != nil {
				return
			}
		}
	}
}

// JSONError returns a syntax error that the JSON library found in text as an
// [*Error] with its line. It returns nil for an error of any other kind.
func JSONError(path string, text []byte, err error) *Error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return nil
	}
	return &Error{PositionAt(path, text, syntax.ByteOffset), fmt.Errorf("%w: %w", errNotJSON, cmp.Or(syntax.Err, err))}
}

// parseJSON builds the nodes itself, because the YAML parser is several times
// slower and refuses some JSON, such as escaped emoji.
func (f *File) parseJSON(ctx context.Context) error {
	decoder := newJSONDecoder(f.Text)
	at := cursor{text: f.Text, line: 1, column: 1}
	var documents, open []*yaml.Node
	for {
		at.skipToToken(int(decoder.InputOffset()))
		token, err := decoder.ReadToken()
		if fault := JSONError(f.Path, f.Text, err); fault != nil {
			return &Error{f.position(fault.At.Line), fault.Cause}
		}
		if errors.Is(err, io.EOF) {
			f.JSON, f.Documents = true, documents
			return nil
		}
		if kind := token.Kind(); kind == '}' || kind == ']' {
			open = open[:len(open)-1]
			continue
		}
		if len(open) >= MaxDepth {
			return f.tooDeep(at.line)
		}
		if err := cmp.Or(err, f.count(at.line), ctx.Err()); err != nil {
			return err
		}
		node := jsonNode(token)
		node.Line, node.Column = at.line, at.column
		if len(open) == 0 {
			documents = append(documents, &yaml.Node{Kind: yaml.DocumentNode, Line: at.line, Column: at.column, Content: []*yaml.Node{node}})
		} else {
			parent := open[len(open)-1]
			parent.Content = append(parent.Content, node)
		}
		if node.Kind != yaml.ScalarNode {
			open = append(open, node)
		}
	}
}

func jsonNode(token jsontext.Token) *yaml.Node {
	switch token.Kind() {
	case '{':
		return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Style: yaml.FlowStyle}
	case '[':
		return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Style: yaml.FlowStyle}
	case '"':
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: token.String()}
	default:
		// With no tag, YAML resolves JSON's numbers, booleans and null.
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	}
}

// cursor tracks a line and a column, in characters as the YAML library does.
type cursor struct {
	text                 []byte
	offset, line, column int
}

// skipToToken moves to the first token at or after offset.
func (c *cursor) skipToToken(offset int) {
	offset = len(c.text) - len(bytes.TrimLeft(c.text[offset:], jsonSpace+",:"))
	for _, b := range c.text[c.offset:offset] {
		if b == '\n' {
			c.line, c.column = c.line+1, 1
		} else if utf8.RuneStart(b) {
			c.column++
		}
	}
	c.offset = offset
}
