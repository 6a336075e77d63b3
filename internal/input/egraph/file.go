package egraph

import (
	"bytes"
	"fmt"
)

// file is an e-graph's nodes and roots, with its ids not yet resolved.
type file struct {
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

// symbol is an index into file.texts.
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

func (f *file) intern(text []byte) symbol {
	s, ok := f.symbols[string(text)]
	if !ok {
		s = symbol(len(f.texts))
		f.texts = append(f.texts, string(text))
		f.symbols[f.texts[s]] = s
	}
	return s
}

func (f *file) errorAt(offset int64, format string, args ...any) error {
	return fmt.Errorf("%s: %w", f.place(offset), fmt.Errorf(format, args...))
}

// place returns "name:line".
func (f *file) place(offset int64) string {
	return fmt.Sprintf("%s:%d", f.name, 1+bytes.Count(f.data[:offset], []byte("\n")))
}
