package document

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

func (f *File) parseYAML(ctx context.Context) error {
	// The library builds a whole document before its values can be counted.
	if countMarks(f.Text) > MaxValues {
		return f.position(0).Errorf("too many lines, keys, list entries and brackets: the limit is %d", MaxValues)
	}
	documents, err := decodeYAML(ctx, f.Text)
	if err != nil {
		return f.yamlError(ctx, err)
	}
	anchors := map[*yaml.Node]extent{}
	for _, doc := range documents {
		if _, err := f.measure(doc, 0, anchors); err != nil {
			return err
		}
	}
	f.Documents = documents
	return nil
}

// countMarks counts what can start an entry: YAML's line breaks, and its indicators.
func countMarks(text []byte) int {
	count := -bytes.Count(text, []byte("\r\n"))
	for _, mark := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029", ",", "- ", "? ", ": ", "[", "{"} {
		count += bytes.Count(text, []byte(mark))
	}
	return count
}

func decodeYAML(ctx context.Context, text []byte) ([]*yaml.Node, error) {
	decoder := yaml.NewDecoder(contextReader{ctx, bytes.NewReader(text)})
	var documents []*yaml.Node
	for {
		doc := new(yaml.Node)
		switch err := decoder.Decode(doc); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		}
		documents = append(documents, doc)
	}
}

// yamlPrefix matches what the YAML library puts before a cause.
var yamlPrefix = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)

// maxBisectedBytes bounds a text that is parsed many times to find a fault.
const maxBisectedBytes = 1 << 20

// yamlError gives a fault its line. The library's own is often that of the
// enclosing mapping, or is missing, so it serves only for a large file.
func (f *File) yamlError(ctx context.Context, err error) error {
	prefix := yamlPrefix.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(prefix[1])
	if len(f.Text) <= maxBisectedBytes {
		line = firstFaultyLine(ctx, f.Text, err)
	}
	cause := strings.TrimPrefix(err.Error(), prefix[0])
	return cmp.Or(ctx.Err(), f.position(line).Errorf("not valid YAML: %s%s", cause, f.invisibleCause(line)))
}

// firstFaultyLine returns the fewest lines of text that have the whole text's fault.
func firstFaultyLine(ctx context.Context, text []byte, fault error) int {
	ends := []int{0}
	for line := range bytes.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(line))
	}
	return sort.Search(len(ends)-1, func(lines int) bool {
		_, err := decodeYAML(ctx, text[:ends[lines]])
		return err != nil && err.Error() == fault.Error()
	})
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
	if err := f.count(n.Line); err != nil {
		return size, err
	}
	if n.Kind == yaml.AliasNode {
		var complete bool
		if size, complete = anchors[n.Alias]; !complete {
			return size, f.position(n.Line).Errorf("the alias *%s is inside its own anchor", n.Value)
		}
		f.size.AliasBytes += size.bytes
		if f.size.AliasBytes > MaxAliasBytes {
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
