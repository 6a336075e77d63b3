package yamledit

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
)

// insertion writes the mappings that go in front of item, in its list's style.
func (e *Editor) insertion(item *yaml.Node) splice {
	if e.inFlow[item] {
		return e.flowItems(item)
	}
	// The dash can stand on a line of its own.
	line := item.Line - 1
	indent, first := e.indentOf(line)
	for first != '-' && line > 0 {
		line--
		indent, first = e.indentOf(line)
	}
	// A deeper line that looks like a comment can be the end of a block scalar.
	for ; line > 0; line-- {
		if above, first := e.indentOf(line - 1); first != '#' || above > indent {
			break
		}
	}
	var text strings.Builder
	lineBreak := e.breakBefore(line)
	for _, fields := range e.inserted[item] {
		lead := "- "
		for _, f := range fields {
			value := orQuoted(f.Value, f.Value)
			if value != f.Value {
				value = indented("|-\n"+strings.TrimSpace(f.Value), lineBreak, indent+4)
			}
			text.WriteString(strings.Repeat(" ", indent) + lead + f.Key + ": " + value + lineBreak)
			lead = "  "
		}
	}
	return splice{e.lines[line], e.lines[line], text.String()}
}

func (e *Editor) flowItems(item *yaml.Node) splice {
	start, line := e.offset(item), item.Line-1
	separator := ", "
	if before := e.file.Text[e.lines[line]:start]; len(bytes.TrimLeft(before, " \t")) == 0 {
		separator = "," + e.breakBefore(line) + string(before)
	}
	var text strings.Builder
	for _, fields := range e.inserted[item] {
		entries := make([]string, len(fields))
		for i, f := range fields {
			entries[i] = quote(f.Key) + ": " + quote(f.Value)
		}
		text.WriteString("{" + strings.Join(entries, ", ") + "}" + separator)
	}
	return splice{start, start, text.String()}
}
