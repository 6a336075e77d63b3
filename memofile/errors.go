package memofile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/planselect/planselect/internal/input/document"
)

// fault is what is wrong with the value or key at an offset. Its line and its
// path in the file are found only afterwards, so that reading stays quick.
type fault struct {
	offset int
	// One of the following is set.

	// must is what the value has to be. With quote, the message repeats the value.
	must  string
	quote bool
	// entry is the type of an object that has no such key.
	entry reflect.Type
	// cause is what is wrong with a whole entry.
	cause error
}

func unknownKey[Entry any](offset int) fault {
	return fault{offset: offset, entry: reflect.TypeFor[Entry]()}
}

func tooLong(offset, limit int) fault {
	return fault{offset: offset, cause: fmt.Errorf("too large: the limit is %d entries", limit)}
}

type source struct {
	path string
	text []byte
}

func (s source) position(offset int64) document.Position {
	return document.PositionAt(s.path, s.text, offset)
}

// explain puts a fault into words. The JSON library reads up to it, and so finds
// either that the syntax is wrong or the path of the value.
func (s source) explain(f *fault) error {
	d := jsontext.NewDecoder(bytes.NewBuffer(s.text))
	var token jsontext.Token
	for d.InputOffset() <= int64(f.offset) {
		var err error
		if token, err = d.ReadToken(); err != nil {
			return s.syntaxError(err)
		}
	}
	at, name := s.position(int64(f.offset)), pathName(d.StackPointer())
	switch {
	case f.cause != nil:
		return at.Errorf("%s: %w", name, f.cause)
	case f.entry != nil:
		key := token.String()
		return at.Errorf("unknown key %s in %s; did you mean %q?",
			document.Quote(key), pathName(d.StackPointer().Parent()), document.Nearest(key, keysOf(f.entry)))
	case f.quote:
		return at.Errorf("%s is %s, but must be %s", name, quoteToken(token), f.must)
	}
	return at.Errorf("%s must be %s", name, f.must)
}

func (s source) syntaxError(err error) error {
	if errors.Is(err, io.EOF) {
		err = &jsontext.SyntacticError{ByteOffset: int64(len(s.text)), Err: io.ErrUnexpectedEOF}
	}
	if fault := document.JSONError(s.path, s.text, err); fault != nil {
		return fault
	}
	return s.position(0).Errorf("%w", err)
}

func quoteToken(token jsontext.Token) string {
	if token.Kind() == '"' {
		return document.Quote(token.String())
	}
	return fmt.Sprintf("%.40s", token.String())
}

// otherVersion returns an error if the file states a version that is not ours.
// Such a file may have other keys, so that is a better cause than any of them.
func (s source) otherVersion() error {
	var head struct {
		Version jsontext.Value `json:"version"`
	}
	if json.Unmarshal(s.text, &head) != nil || head.Version == nil {
		return nil //nolint:nilerr // Text that is too broken to tell has a fault of its own.
	}
	if version, err := strconv.ParseFloat(string(head.Version), 64); err == nil && version == Version {
		return nil
	}
	at := s.position(int64(bytes.Index(s.text, []byte(`"version"`))))
	return at.Errorf("the memo's version is %.20s, but this program reads version %d", head.Version, Version)
}

// pathName turns /candidates/3/cost into candidates[3].cost.
func pathName(pointer jsontext.Pointer) string {
	var name strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			name.WriteString("[" + token + "]")
		} else {
			name.WriteString("." + token)
		}
	}
	return cmp.Or(strings.TrimPrefix(name.String(), "."), "the memo")
}

func keysOf(entry reflect.Type) []string {
	var keys []string
	for field := range entry.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}
