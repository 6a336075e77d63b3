package egraph

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/memo"
)

// decoder reads value by value, so that every id keeps its place for errors. The
// bytes that its methods return are valid until the next read.
type decoder struct {
	*jsontext.Decoder
	doc *file
}

func decode(name string, data []byte) (*file, error) {
	doc := &file{name: name, data: data, symbols: map[string]symbol{}, lets: map[string]symbol{}}
	// Repeated keys are caught below, where it costs less and the message can say more.
	d := decoder{jsontext.NewDecoder(bytes.NewBuffer(doc.data), jsontext.AllowDuplicateNames(true)), doc}
	err := d.graph()
	switch syntax := document.JSONError(name, data, err); {
	case syntax != nil:
		return nil, syntax
	case errors.Is(err, io.EOF):
		return nil, doc.errorAt(0, "the file is empty")
	case err != nil:
		return nil, doc.errorAt(d.InputOffset(), "%w", err)
	}
	return doc, nil
}

var graphKeys = []string{"nodes", "root_eclasses", "class_data"}

func (d decoder) graph() error {
	err := d.fields("an e-graph", graphKeys, func(key string) (err error) {
		switch key {
		case "nodes":
			err = d.members("nodes", d.node)
		case "root_eclasses":
			d.doc.roots, _, err = d.appendIDs(nil, "root_eclasses", "a root")
		case "class_data":
			err = d.classData()
		}
		return err
	})
	if err != nil {
		return err
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows the e-graph, but a file holds only one")
	}
	return nil
}

var nodeKeys = []string{"op", "eclass", "children", "cost", "subsumed"}

const noClass symbol = -1

func (d decoder) node(name []byte) error {
	doc := d.doc
	if len(doc.nodes) >= memo.MaxCandidates {
		return fmt.Errorf("more than %d nodes", memo.MaxCandidates)
	}
	n := node{id: mention{doc.intern(name), d.InputOffset()}, class: noClass, cost: 1, firstChild: len(doc.children)}
	if err := d.fields("a node", nodeKeys, func(key string) error { return d.nodeField(&n, key) }); err != nil {
		return fmt.Errorf("node %q: %w", doc.texts[n.id.symbol], err)
	}
	if n.class == noClass {
		return fmt.Errorf("node %q has no eclass", doc.texts[n.id.symbol])
	}
	n.endChild = len(doc.children)
	doc.nodes = append(doc.nodes, n)
	return nil
}

func (d decoder) nodeField(n *node, key string) (err error) {
	var value []byte
	switch key {
	case "op":
		value, err = d.scalar("op", "a string", '"')
		n.op = string(value)
	case "eclass":
		n.class, err = d.id("eclass")
	case "children":
		var numeric bool
		d.doc.children, numeric, err = d.appendIDs(d.doc.children, "children", "a child")
		d.doc.numericChild = d.doc.numericChild || numeric
	case "cost":
		// JSON has no infinity, so egglog's infinite cost arrives as null.
		if d.PeekKind() == 'n' {
			n.omitted = true
			return d.SkipValue()
		}
		n.cost, err = d.cost()
	case "subsumed":
		value, err = d.scalar("subsumed", "true or false", 't', 'f')
		n.subsumed = string(value) == "true"
	}
	return err
}

var classKeys = []string{"let"}

// classData reads the let names, which egglog joins with commas. Other programs
// keep other things there, and those are passed over.
func (d decoder) classData() error {
	if d.PeekKind() != '{' {
		return d.SkipValue()
	}
	return d.members("class_data", func(name []byte) error {
		class := d.doc.intern(name)
		if d.PeekKind() != '{' {
			return d.SkipValue()
		}
		return d.fields("a class", classKeys, func(string) error {
			if d.PeekKind() != '"' {
				return d.SkipValue()
			}
			names, err := d.scalar("let", "a string", '"')
			for let := range strings.SplitSeq(string(names), ", ") {
				d.doc.lets[let] = class
			}
			return err
		})
	})
}

// members reads an object, and has value read the value of each key.
func (d decoder) members(what string, value func(key []byte) error) error {
	if err := d.open(what, "an object", '{'); err != nil {
		return err
	}
	for d.PeekKind() != '}' {
		key, err := d.scalar("a key", "a string", '"')
		if err != nil {
			return err
		}
		if err := value(key); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

// fields is members for the known keys, none of which may repeat. It skips the rest.
func (d decoder) fields(what string, known []string, value func(key string) error) error {
	var seen uint
	return d.members(what, func(key []byte) error {
		i := slices.IndexFunc(known, func(name string) bool { return name == string(key) })
		if i < 0 {
			return d.SkipValue()
		}
		if seen&(1<<i) != 0 {
			return fmt.Errorf("%s is given twice", known[i])
		}
		seen |= 1 << i
		return value(known[i])
	})
}

// appendIDs reads a list of ids, and reports whether any is written as a number.
func (d decoder) appendIDs(ids []mention, list, item string) (_ []mention, numeric bool, err error) {
	if err := d.open(list, "a list", '['); err != nil {
		return nil, false, err
	}
	for kind := d.PeekKind(); kind != ']'; kind = d.PeekKind() {
		id, err := d.id(item)
		if err != nil {
			return nil, false, err
		}
		ids = append(ids, mention{id, d.InputOffset()})
		numeric = numeric || kind == '0'
	}
	_, err = d.ReadToken()
	return ids, numeric, err
}

// id reads 7 and "7" as the same id.
func (d decoder) id(what string) (symbol, error) {
	text, err := d.scalar(what, "a string or a number", '"', '0')
	return d.doc.intern(text), err
}

func (d decoder) cost() (float64, error) {
	text, err := d.scalar("cost", "a number", '0')
	if err != nil {
		return 0, err
	}
	cost, err := strconv.ParseFloat(string(text), 64)
	switch {
	case cost < 0:
		return 0, fmt.Errorf("the cost %s is negative", text)
	case err != nil || cost > memo.MaxAmount:
		return 0, fmt.Errorf("the cost %s is over the limit of %v", text, memo.MaxAmount)
	}
	return cost, nil
}

// scalar returns the text of a value of one of the kinds, a string unquoted.
func (d decoder) scalar(what, want string, kinds ...jsontext.Kind) ([]byte, error) {
	value, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	switch kind := value.Kind(); {
	case !slices.Contains(kinds, kind):
		return nil, mismatch(what, want, kind)
	case kind != '"':
		return value, nil
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1], nil
	default:
		return jsontext.AppendUnquote(nil, value)
	}
}

func (d decoder) open(what, want string, kind jsontext.Kind) error {
	token, err := d.ReadToken()
	if err == nil && token.Kind() != kind {
		return mismatch(what, want, token.Kind())
	}
	return err
}

func mismatch(what, want string, found jsontext.Kind) error {
	return fmt.Errorf("%s must be %s, but found %v", what, want, found)
}
