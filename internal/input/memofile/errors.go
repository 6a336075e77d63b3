package memofile

import (
	"bytes"
	"cmp"
	"errors"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/planselect/planselect/internal/input/document"
)

// source finds lines only once there is an error, so that reading stays quick.
type source struct {
	path string
	text []byte
}

func (s source) position(offset int64) document.Position {
	return document.PositionAt(s.path, s.text, offset)
}

// locate returns the position of an entry of a top-level list, or with a
// negative index that of the key.
func (s source) locate(key string, index int) document.Position {
	d := jsontext.NewDecoder(bytes.NewBuffer(s.text))
	_, err := d.ReadToken()
	for err == nil {
		var name jsontext.Token
		if name, err = d.ReadToken(); err == nil && name.String() == key {
			break
		}
		err = cmp.Or(err, d.SkipValue())
	}
	if err == nil && index >= 0 {
		_, err = d.ReadToken()
		for ; index > 0 && err == nil; index-- {
			err = d.SkipValue()
		}
		if err == nil {
			_, err = d.ReadToken()
		}
	}
	if err != nil {
		return s.position(0)
	}
	return s.position(d.InputOffset())
}

// checkVersion returns nil if the version is right, or if the JSON is too
// broken to tell.
func (s source) checkVersion() error {
	var head struct {
		Version jsontext.Value `json:"version"`
	}
	switch readable := json.Unmarshal(s.text, &head) == nil; {
	case !readable || string(head.Version) == strconv.Itoa(Version):
		return nil
	case head.Version == nil:
		return s.position(0).Errorf("a memo file needs \"version\": %d", Version)
	}
	return s.locate("version", -1).Errorf("the memo's version is %.20s, but this program reads version %d", head.Version, Version)
}

// explain restates an error of the JSON library in terms of the file.
func (s source) explain(err error) error {
	fault, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		offset, cause := document.JSONCause(err)
		return s.position(offset).Errorf("not valid JSON: %w", cause)
	}
	at, name := s.position(fault.ByteOffset), pathName(fault.JSONPointer)
	switch kind := fault.GoType; {
	case errors.Is(fault.Err, json.ErrUnknownName):
		key := fault.JSONPointer.LastToken()
		return at.Errorf("unknown key %s in %s; did you mean %q?",
			document.Quote(key), pathName(fault.JSONPointer.Parent()), document.Nearest(key, keysOf(kind)))
	case fault.Err != nil && strings.HasPrefix(fault.Err.Error(), "is "):
		return at.Errorf("%s %w", name, fault.Err)
	case kind == reflect.TypeFor[duration]():
		return at.Errorf("%s must be a duration in quotes, such as \"30s\"", name)
	default:
		return at.Errorf("%s must be %s", name, shapeOf(kind))
	}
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

func shapeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice:
		return "a list"
	case reflect.Array:
		return "a pair"
	case reflect.Int, reflect.Int32:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	default:
		return "a string"
	}
}
