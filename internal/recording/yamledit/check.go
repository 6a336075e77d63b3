package yamledit

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/planselect/planselect/internal/input/document"
)

func (e *Editor) check(text []byte) error {
	edited, err := document.Parse(e.file.Path, text)
	if err != nil {
		return fmt.Errorf("%s: the edited text could not be read back: %w", e.file.Path, err)
	}
	if edited.JSON != e.file.JSON || !slices.EqualFunc(e.file.Documents, edited.Documents, e.became) {
		return fmt.Errorf("%s: its layout cannot be edited without changing something else", e.file.Path)
	}
	return nil
}

// became reports whether after is before with the changes made.
func (e *Editor) became(before, after *yaml.Node) bool {
	if before.Kind != after.Kind || before.Anchor != after.Anchor {
		return false
	}
	if value, ok := e.values[before]; ok {
		return sameText(value, after)
	}
	rest := after.Content
	for _, child := range before.Content {
		added := e.inserted[child]
		if len(rest) <= len(added) || !slices.EqualFunc(added, rest[:len(added)], sameFields) || !e.became(child, rest[len(added)]) {
			return false
		}
		rest = rest[len(added)+1:]
	}
	return len(rest) == 0 && before.Value == after.Value && before.Tag == after.Tag
}

func sameFields(fields []Field, mapping *yaml.Node) bool {
	if len(mapping.Content) != 2*len(fields) {
		return false
	}
	for i, f := range fields {
		key, value := mapping.Content[2*i], mapping.Content[2*i+1]
		if !sameText(f.Key, key) || !sameText(f.Value, value) || !slices.EqualFunc(f.Items, value.Content, sameFields) {
			return false
		}
	}
	return true
}

func sameText(text string, scalar *yaml.Node) bool {
	return strings.TrimSpace(text) == strings.TrimSpace(scalar.Value)
}
