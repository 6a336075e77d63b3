package egraph

import (
	"bytes"
	"fmt"
)

// document is a file's nodes and roots, with its ids not yet resolved.
type document struct {
	name  string
	data  []byte
	nodes []node
	// children holds the children of all nodes, one node after another.
	children []mention
	roots    []mention
	// lets maps each name that an egglog program bound with let to its class.
	lets map[string]symbol
	// numericChild is set if a child is written as a number.
	numericChild bool

	// texts holds each distinct id, of a node or of a class, once.
	texts   []string
	symbols map[string]symbol
}

// symbol is an index into document.texts.
type symbol int32

// mention is an id and the place in the file where it ends.
type mention struct {
	symbol symbol
	offset int64
}

type node struct {
	id    mention
	class symbol
	op    string
	cost  float64
	// The node's children are those from firstChild up to endChild.
	firstChild, endChild int
	subsumed             bool
	// omitted marks egglog's placeholder for the nodes that it left out.
	omitted bool
}

func (d *document) intern(text []byte) symbol {
	s, ok := d.symbols[string(text)]
	if !ok {
		s = symbol(len(d.texts))
		d.texts = append(d.texts, string(text))
		d.symbols[d.texts[s]] = s
	}
	return s
}

func (d *document) errorAt(offset int64, format string, args ...any) error {
	return fmt.Errorf("%s: %w", d.place(offset), fmt.Errorf(format, args...))
}

// place returns "name:line".
func (d *document) place(offset int64) string {
	return fmt.Sprintf("%s:%d", d.name, 1+bytes.Count(d.data[:offset], []byte("\n")))
}
