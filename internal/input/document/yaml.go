package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

func (f *File) parseYAML() error {
	// The library builds a whole document at once, so it cannot be stopped midway.
	marks := 0
	for _, mark := range []string{"\n", ",", "- ", "[", "{"} {
		marks += bytes.Count(f.Text, []byte(mark))
	}
	if marks > MaxValues {
		return f.position(0).Errorf("too many lines, list entries and brackets: the limit is %d", MaxValues)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(f.Text))
	anchors := map[*yaml.Node]extent{}
	for {
		doc := new(yaml.Node)
		if err := decoder.Decode(doc); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return f.yamlError(err)
		}
		if _, err := f.measure(doc, 0, anchors); err != nil {
			return err
		}
		f.Documents = append(f.Documents, doc)
	}
}

// The YAML library gives a line only within its message. It gives none for the
// first line, an unknown anchor or a control character. For a fault of grammar
// it gives the start of the mapping or list, counted from 0.
var (
	yamlMessage   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	grammarFault  = regexp.MustCompile(`^did not find expected (key|node content|<document start>|'[-,]')`)
)

func (f *File) yamlError(err error) error {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	message, offset := parts[2], 0
	if anchor := unknownAnchor.FindStringSubmatch(message); anchor != nil {
		offset = bytes.Index(f.Text, []byte("*"+anchor[1]))
	} else if strings.HasPrefix(message, "control characters") {
		offset = bytes.IndexFunc(f.Text, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) })
	}
	line, err := strconv.Atoi(parts[1])
	if err != nil {
		line = PositionAt(f.Path, f.Text, int64(offset)).Line
	} else if grammarFault.MatchString(message) {
		line, message = line+1, message+", on this line or below"
	}
	if strings.HasPrefix(message, "exceeded max depth") {
		return f.tooDeep(line)
	}
	return f.position(line).Errorf("not valid YAML: %s%s", message, f.invisibleCause(line))
}

// invisibleCause names what an editor does not show, on a line or the one before.
func (f *File) invisibleCause(line int) string {
	n := 0
	for text := range bytes.Lines(f.Text) {
		switch n++; {
		case n < line-1 || n > line:
		case bytes.HasPrefix(bytes.TrimLeft(text, " "), []byte("\t")):
			return " (indent with spaces, not tabs)"
		case bytes.ContainsRune(text, '\u00a0'):
			return " (there is a no-break space)"
		}
	}
	return ""
}

// extent is the size of a tree with its aliases expanded.
type extent struct{ bytes, height int }

// nodeBytes is what a node counts for beside its text.
const nodeBytes = 16

// measure checks a tree against the limits without expanding its aliases.
func (f *File) measure(n *yaml.Node, depth int, anchors map[*yaml.Node]extent) (extent, error) {
	size := extent{bytes: nodeBytes + len(n.Value)}
	if n.Kind == yaml.AliasNode {
		var complete bool
		if size, complete = anchors[n.Alias]; !complete {
			return size, f.position(n.Line).Errorf("the alias *%s is inside its own anchor", n.Value)
		}
		if *f.aliasBytes += size.bytes; *f.aliasBytes > MaxAliasBytes {
			return size, f.position(n.Line).Errorf("aliases expand too far: the limit is %d MiB", MaxAliasBytes>>20)
		}
	}
	if depth+size.height > MaxDepth {
		return size, f.tooDeep(n.Line)
	}
	for _, child := range n.Content {
		inner, err := f.measure(child, depth+1, anchors)
		if err != nil {
			return size, err
		}
		size = extent{size.bytes + inner.bytes, max(size.height, inner.height+1)}
	}
	if n.Anchor != "" {
		anchors[n] = size
	}
	return size, nil
}
