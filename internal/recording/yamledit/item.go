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
	return splice{e.lines[line], e.lines[line], BlockList(e.inserted[item], indent, e.breakBefore(line))}
}

// BlockList writes mappings as a list in YAML's block style.
func BlockList(items [][]Field, indent int, lineBreak string) string {
	var text strings.Builder
	for _, fields := range items {
		lead := "- "
		for _, f := range fields {
			text.WriteString(strings.Repeat(" ", indent) + lead + f.Key + ":")
			switch {
			case f.Items != nil:
				text.WriteString(lineBreak + BlockList(f.Items, indent+2, lineBreak))
			case orQuoted(f.Value, f.Value) == f.Value:
				text.WriteString(" " + f.Value + lineBreak)
			default:
				text.WriteString(" " + indented("|-\n"+strings.TrimSpace(f.Value), lineBreak, indent+4) + lineBreak)
			}
			lead = "  "
		}
	}
	return text.String()
}

func (e *Editor) flowItems(item *yaml.Node) splice {
	start, line := e.offset(item), item.Line-1
	separator := ", "
	if before := e.file.Text[e.lines[line]:start]; len(bytes.TrimLeft(before, " \t")) == 0 {
		separator = "," + e.breakBefore(line) + string(before)
	}
	var text strings.Builder
	for _, fields := range e.inserted[item] {
		text.WriteString(flowMapping(fields) + separator)
	}
	return splice{start, start, text.String()}
}

func flowMapping(fields []Field) string {
	entries := make([]string, len(fields))
	for i, f := range fields {
		value := quote(f.Value)
		if f.Items != nil {
			items := make([]string, len(f.Items))
			for j, item := range f.Items {
				items[j] = flowMapping(item)
			}
			value = "[" + strings.Join(items, ", ") + "]"
		}
		entries[i] = quote(f.Key) + ": " + value
	}
	return "{" + strings.Join(entries, ", ") + "}"
}
