package yamledit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input/document"
)

func edit(t *testing.T, text string, change func(*Editor, document.Value)) (string, error) {
	t.Helper()
	file, err := document.Parse("f", []byte(text))
	require.NoError(t, err)
	e, roots := New(file), file.Roots()
	change(e, roots[len(roots)-1])
	edited, err := e.Text()
	return string(edited), err
}

// requireEdit checks an edit under each kind of line ending.
func requireEdit(t *testing.T, before, after string, change func(*Editor, document.Value)) {
	t.Helper()
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		if ending == "\r" && strings.HasPrefix(before, "[") {
			continue // JSON has no such lines
		}
		edited, err := edit(t, strings.ReplaceAll(before, "\n", ending), change)
		require.NoError(t, err, "%q", ending)
		require.Equal(t, strings.ReplaceAll(after, "\n", ending), edited)
	}
}

func TestAScalarKeepsItsStyleAndItsSurroundings(t *testing.T) {
	for name, c := range map[string]struct{ before, value, after string }{
		"plain":                 {"k:   a + b  # why\nz: 1\n", "c", "k:   c  # why\nz: 1\n"},
		"plain, on three lines": {"k:\n  a\n\n  + b\nz: 1\n", "c", "k:\n  c\nz: 1\n"},
		"no longer plain":       {"k: a\n", `c{d=": #"}`, "k: \"c{d=\\\": #\\\"}\"\n"},
		"plain, to two lines":   {"k: a\nz: 1\n", "# c\nd", "k: |-\n  # c\n  d\nz: 1\n"},
		"before a deep comment": {"k: a\n   # why\n", "c\nd", "k: \"c\\nd\"\n   # why\n"},
		"a keyword":             {"k: a\n", "null", "k: \"null\"\n"},
		"plain, in braces":      {"{é: ü, k: a b, z: 1}", "c(d, e)", `{é: ü, k: "c(d, e)", z: 1}`},
		"single quotes":         {"k: 'a''\n  b' # it's\n", "c'd", "k: 'c''d' # it's\n"},
		"double quotes":         {"k: \"a\\\"\\\n  b\\\\\" # \"\n", "c\n> d", "k: \"c\\n> d\" # \"\n"},
		"literal":               {"k: |+ # why\n\n    a\n    # b  \n\n# next\nz: 1\n", "c\n\n  d\n", "k: |+ # why\n\n    c\n\n      d  \n\n# next\nz: 1\n"},
		"literal, at the end":   {"k: |\n  a", "c\nd", "k: |\n  c\n  d"},
		"stated indent":         {"k: |2\n      a\n  b\n", "    c\nd\n", "k: |2\n      c\n  d\n"},
		"folded":                {"k: >-\n  a\n  b\nz: 1\n", "# c\nd", "k: |-\n  # c\n  d\nz: 1\n"},
		"anchor and tag":        {"k: &x !!str # why\n  a\n", "c", "k: &x !!str # why\n  c\n"},
		"second document":       {"k: \"\u2028\"\n---\nk: a\n...\n", "c", "k: \"\u2028\"\n---\nk: c\n...\n"},
		"JSON":                  {"{\"z\": \"\u2028\",\n\t\"k\":\"a\\u0062\"}", "c > d", "{\"z\": \"\u2028\",\n\t\"k\":\"c > d\"}"},
	} {
		t.Run(name, func(t *testing.T) {
			requireEdit(t, c.before, c.after, func(e *Editor, root document.Value) { e.Set(root.Get("k").Node, c.value) })
		})
	}
}

func TestAnItemGoesInFrontOfAnotherAndItsComment(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"comment": {
			"  - a: |\n      # text\n  # why\n# and why\n  - a: 2\n",
			"  - a: |\n      # text\n  - k: v\n    l: |-\n      w\n       x\n  # why\n# and why\n  - a: 2\n",
		},
		"lone dash": {"- a: 1\n\n-\n  # why\n    a: 2\n", "- a: 1\n\n- k: v\n  l: |-\n    w\n     x\n-\n  # why\n    a: 2\n"},
		"one line":  {"[{a: 1},{a: 2}]", `[{a: 1},{"k": "v", "l": "w\n x"}, {a: 2}]`},
		"JSON":      {"[\n\t{},\n\t{\n\t}\n]", "[\n\t{},\n\t{\"k\": \"v\", \"l\": \"w\\n x\"},\n\t{\n\t}\n]"},
	} {
		t.Run(name, func(t *testing.T) {
			requireEdit(t, c.before, c.after, func(e *Editor, root document.Value) {
				e.InsertBefore(root.Items()[1].Node, Field{Key: "k", Value: "v"}, Field{Key: "l", Value: "w\n x"})
			})
		})
	}
}

func TestAnItemCanHoldAList(t *testing.T) {
	for before, after := range map[string]string{
		"- a: 1\n": "- l:\n  - k: v\n  - k: w\n- a: 1\n",
		"[{}]":     `[{"l": [{"k": "v"}, {"k": "w"}]}, {}]`,
	} {
		requireEdit(t, before, after, func(e *Editor, root document.Value) {
			e.InsertBefore(root.Items()[0].Node, Field{Key: "l", Items: [][]Field{{{Key: "k", Value: "v"}}, {{Key: "k", Value: "w"}}}})
		})
	}
}

func TestAnEditThatWouldChangeSomethingElseIsRefused(t *testing.T) {
	_, err := edit(t, "- - a: 1\n", func(e *Editor, root document.Value) {
		e.InsertBefore(root.Items()[0].Items()[0].Node, Field{Key: "k", Value: "v"})
	})
	require.ErrorContains(t, err, "f: its layout cannot be edited")
}

func TestAllThatAnAliasRepeatsIsKnown(t *testing.T) {
	_, err := edit(t, "a: &a {k: v}\nb: &b {k: v}\nc: {<<: *a}\n", func(e *Editor, root document.Value) {
		require.True(t, e.Aliased(root.Get("a", "k").Node))
		require.True(t, e.Aliased(root.Get("c", "k").Node))
		require.False(t, e.Aliased(root.Get("b", "k").Node))
	})
	require.NoError(t, err)
}
