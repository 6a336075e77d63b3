package yamledit

import (
	"bytes"
	"regexp"
	"sort"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/planselect/planselect/internal/input/document"
)

// What each parser counts as the end of a line.
var (
	yamlBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	jsonBreak = regexp.MustCompile(`\n`)
)

func lineStarts(file *document.File) []int {
	lineBreak := yamlBreak
	if file.JSON {
		lineBreak = jsonBreak
	}
	starts := []int{0}
	for _, found := range lineBreak.FindAllIndex(file.Text, -1) {
		starts = append(starts, found[1])
	}
	return starts
}

// cursor is a place whose offset is known. It keeps a file of one long line
// from being counted again for every change.
type cursor struct{ line, column, offset int }

// offset returns where a node starts. Columns count characters.
func (e *Editor) offset(n *yaml.Node) int {
	if e.last.line != n.Line || e.last.column > n.Column {
		e.last = cursor{n.Line, 1, e.lines[n.Line-1]}
	}
	for ; e.last.column < n.Column; e.last.column++ {
		_, size := utf8.DecodeRune(e.file.Text[e.last.offset:])
		e.last.offset += size
	}
	return e.last.offset
}

// lineAt returns the index of the line that holds an offset.
func (e *Editor) lineAt(offset int) int { return sort.SearchInts(e.lines, offset+1) - 1 }

// indentOf returns how many spaces a line starts with, and the byte after them.
func (e *Editor) indentOf(line int) (int, byte) {
	text := e.file.Text[e.lines[line]:]
	rest := bytes.TrimLeft(text, " ")
	if len(rest) == 0 {
		return len(text), 0
	}
	return len(text) - len(rest), rest[0]
}

// breakBefore returns the line ending in use where a line starts.
func (e *Editor) breakBefore(line int) string {
	// The first line has only the ending after it to go by.
	line = min(max(line, 1), len(e.lines)-1)
	for _, ending := range []string{"\r\n", "\r"} {
		if bytes.HasSuffix(e.file.Text[:e.lines[line]], []byte(ending)) {
			return ending
		}
	}
	return "\n"
}
