package document

import (
	"bytes"
	"errors"
	"io"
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

// JSONKeys returns the first hundred keys of the JSON object that text starts
// with, up to its first fault, without building a tree.
func JSONKeys(text []byte) []string {
	decoder := newJSONDecoder(text)
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	var keys []string
	for {
		key, err := decoder.ReadToken()
		if err != nil || key.Kind() != '"' {
			return keys
		}
		keys = append(keys, key.String())
		if len(keys) == 100 || decoder.SkipValue() != nil {
			return keys
		}
	}
}

// JSONCause returns the offset and the cause of a JSON syntax error.
func JSONCause(err error) (offset int64, cause error) {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && syntax.Err != nil {
		return syntax.ByteOffset, syntax.Err
	}
	return 0, err
}

// parseJSON builds the nodes itself, because the YAML parser is several times
// slower and refuses some JSON, such as escaped emoji.
func (f *File) parseJSON() error {
	decoder := newJSONDecoder(f.Text)
	at := cursor{text: f.Text, line: 1, column: 1}
	var documents, open []*yaml.Node
	values := 0
	for {
		at.skipToToken(int(decoder.InputOffset()))
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			f.JSON, f.Documents = true, documents
			return nil
		} else if err != nil {
			offset, cause := JSONCause(err)
			return f.position(PositionAt(f.Path, f.Text, offset).Line).Errorf("%w: %w", errNotJSON, cause)
		}
		if kind := token.Kind(); kind == '}' || kind == ']' {
			open = open[:len(open)-1]
			continue
		}
		if len(open) >= MaxDepth {
			return f.tooDeep(at.line)
		}
		if values++; values > MaxValues {
			return f.position(at.line).Errorf("too many keys and values: the limit is %d", MaxValues)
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
