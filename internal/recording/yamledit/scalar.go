package yamledit

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

var (
	// properties matches the anchor and the tag in front of a scalar.
	properties   = regexp.MustCompile(`^(?:[&!]\S*(?:\s+(?:#[^\r\n]*)?)+)*`)
	doubleQuoted = regexp.MustCompile(`^"(?s:[^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^'(?:[^']|'')*'`)
	keyAtStart   = regexp.MustCompile(`^([ -]*)\w+: +$`)
	// fitsInBlock matches several lines with no character that needs an escape.
	fitsInBlock = regexp.MustCompile(`^[ -~\pL]+(\n[ -~\pL]*)+$`)
)

// replacement writes a scalar's new value in the style of its old one. If that
// cannot hold it, it takes a literal block where one fits, and else double quotes.
func (e *Editor) replacement(n *yaml.Node) splice {
	text, value := e.file.Text, e.values[n]
	start := e.offset(n)
	start += len(properties.Find(text[start:]))
	var s splice
	switch {
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return e.block(n, start)
	case n.Style&yaml.DoubleQuotedStyle != 0:
		s = splice{start, start + len(doubleQuoted.Find(text[start:])), quote(value)}
	case n.Style&yaml.SingleQuotedStyle != 0:
		written := "'" + strings.ReplaceAll(value, "'", "''") + "'"
		s = splice{start, start + len(singleQuoted.Find(text[start:])), orQuoted(written, value)}
	case e.inFlow[n]:
		s = splice{start, e.endOf(n, start), quote(value)}
	default:
		s = splice{start, e.endOf(n, start), orQuoted(value, value)}
	}
	if indent, fits := e.blockIndent(s); fits && !e.inFlow[n] && !e.file.JSON && fitsInBlock.MatchString(value) {
		s.text = indented("|-\n"+strings.TrimSpace(value), e.breakBefore(e.lineAt(start)), indent)
	}
	return s
}

// blockIndent reports whether a literal block can replace a value: that follows
// its key, and neither a comment nor anything indented follows it.
func (e *Editor) blockIndent(s splice) (indent int, fits bool) {
	key := keyAtStart.FindSubmatch(e.file.Text[e.lines[e.lineAt(s.start)]:s.start])
	if key == nil {
		return 0, false
	}
	rest := e.file.Text[s.end:]
	gap := rest[:len(rest)-len(bytes.TrimLeft(rest, " \r\n"))]
	lastBreak := bytes.LastIndexAny(gap, "\r\n")
	nextIndent := len(gap) - lastBreak - 1
	return len(key[1]) + 2, lastBreak >= 0 && nextIndent <= len(key[1])
}

// block keeps the header at start, with its comment. A folded block becomes a
// literal one, as the value has been folded already.
func (e *Editor) block(n *yaml.Node, start int) splice {
	text := e.file.Text
	body := e.lines[e.lineAt(start)+1]
	first := len(text) - len(bytes.TrimLeft(text[body:], " \t\r\n"))
	line := e.lineAt(first)
	// White space that starts the value's first line is no part of the indent.
	lead := n.Value[:len(n.Value)-len(strings.TrimLeft(n.Value, " \t\n"))]
	indent := first - e.lines[line] - len(lead[strings.LastIndex(lead, "\n")+1:])
	value := indented(strings.TrimSpace(e.values[n]), e.breakBefore(line), indent)
	return splice{start, e.endOf(n, first), "|" + string(text[start+1:first]) + value}
}

// indented indents each line but the first.
func indented(value, lineBreak string, indent int) string {
	lines := strings.Split(value, "\n")
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = strings.Repeat(" ", indent) + lines[i]
		}
	}
	return strings.Join(lines, lineBreak)
}

// endOf returns where a scalar without escapes ends. Whatever was folded or
// indented, its other characters stand in the text one for one.
func (e *Editor) endOf(n *yaml.Node, offset int) int {
	text := e.file.Text
	for _, r := range n.Value {
		if !unicode.IsSpace(r) {
			offset = len(text) - len(bytes.TrimLeftFunc(text[offset:], unicode.IsSpace))
			offset = min(offset+utf8.RuneLen(r), len(text))
		}
	}
	return offset
}

// orQuoted returns written if it is one line that reads as value.
func orQuoted(written, value string) string {
	var read map[string]yaml.Node
	if yamlBreak.MatchString(written) || yaml.Unmarshal([]byte("key: "+written), &read) != nil {
		return quote(value)
	}
	if n := read["key"]; n.Value != value || n.ShortTag() != "!!str" {
		return quote(value)
	}
	return written
}

// quote returns a string as JSON writes it, which YAML reads in the same way.
func quote(value string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // no string fails
	return strings.TrimSuffix(quoted.String(), "\n")
}
