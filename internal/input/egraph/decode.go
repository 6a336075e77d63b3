package egraph

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/planselect/planselect/memo"
)

// document is a file's nodes and roots, with its ids not yet resolved.
type document struct {
	name  string
	data  []byte
	nodes []node
	roots []id
}

type node struct {
	id        id
	op, class string
	cost      float64
	children  []id
	subsumed  bool
}

// id is a name and the place in the file where it ends.
type id struct {
	text   string
	offset int64
}

func (d *document) errorAt(offset int64, format string, args ...any) error {
	line := 1 + bytes.Count(d.data[:offset], []byte("\n"))
	return fmt.Errorf("%s:%d: %w", d.name, line, fmt.Errorf(format, args...))
}

// decoder reads token by token, so that every id keeps its place for errors.
type decoder struct {
	*jsontext.Decoder
	doc *document
}

func decode(name string, data []byte) (*document, error) {
	doc := &document{name: name, data: bytes.TrimPrefix(data, []byte("\ufeff"))}
	// Repeated keys are caught below, where it costs less and the message can say more.
	d := decoder{jsontext.NewDecoder(bytes.NewBuffer(doc.data), jsontext.AllowDuplicateNames(true)), doc}
	err := d.graph()
	var syntax *jsontext.SyntacticError
	switch {
	case errors.As(err, &syntax):
		return nil, doc.errorAt(syntax.ByteOffset, "invalid JSON: %w", syntax.Err)
	case errors.Is(err, io.EOF):
		return nil, doc.errorAt(0, "the file is empty")
	case err != nil:
		return nil, doc.errorAt(d.InputOffset(), "%w", err)
	}
	return doc, nil
}

func (d decoder) graph() error {
	err := d.fields("an e-graph", func(key string) (err error) {
		switch key {
		case "nodes":
			return d.members("nodes", d.node)
		case "root_eclasses":
			d.doc.roots, err = d.ids("root_eclasses", "a root")
			return err
		default:
			return d.SkipValue()
		}
	})
	if err != nil {
		return err
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows the e-graph, but a file holds only one")
	}
	if len(d.doc.roots) == 0 {
		return errors.New("root_eclasses names no class, so there is nothing to extract")
	}
	return nil
}

func (d decoder) node(name string) error {
	if len(d.doc.nodes) >= memo.MaxCandidates {
		return fmt.Errorf("more than %d nodes", memo.MaxCandidates)
	}
	n, hasClass := node{id: id{name, d.InputOffset()}, cost: 1}, false
	err := d.fields("a node", func(key string) (err error) {
		switch key {
		case "op":
			n.op, err = d.text("op")
		case "eclass":
			n.class, err = d.text("eclass")
			hasClass = true
		case "children":
			n.children, err = d.ids("children", "a child")
		case "cost":
			n.cost, err = d.cost()
		case "subsumed":
			n.subsumed, err = d.flag("subsumed")
		default:
			err = d.SkipValue()
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("node %q: %w", name, err)
	}
	if !hasClass {
		return fmt.Errorf("node %q has no eclass", name)
	}
	d.doc.nodes = append(d.doc.nodes, n)
	return nil
}

// members reads an object, and has value read the value of each key.
func (d decoder) members(what string, value func(key string) error) error {
	if _, err := d.expect(what, "an object", '{'); err != nil {
		return err
	}
	for {
		token, err := d.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if err := value(token.String()); err != nil {
			return err
		}
	}
}

var knownKeys = []string{"op", "eclass", "children", "cost", "subsumed", "nodes", "root_eclasses"}

// fields is members for an object in which no known key may repeat.
func (d decoder) fields(what string, value func(key string) error) error {
	var seen uint
	return d.members(what, func(key string) error {
		if i := slices.Index(knownKeys, key); i >= 0 {
			if seen&(1<<i) != 0 {
				return fmt.Errorf("%s is given twice", key)
			}
			seen |= 1 << i
		}
		return value(key)
	})
}

func (d decoder) ids(list, item string) ([]id, error) {
	if _, err := d.expect(list, "a list", '['); err != nil {
		return nil, err
	}
	var ids []id
	for d.PeekKind() != ']' {
		text, err := d.text(item)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id{text, d.InputOffset()})
	}
	_, err := d.ReadToken()
	return ids, err
}

func (d decoder) text(what string) (string, error) {
	token, err := d.expect(what, "a string", '"')
	return token.String(), err
}

func (d decoder) flag(what string) (bool, error) {
	token, err := d.expect(what, "true or false", 't', 'f')
	return token.Kind() == 't', err
}

func (d decoder) cost() (float64, error) {
	token, err := d.expect("cost", "a number", '0')
	if err != nil {
		return 0, err
	}
	cost, err := strconv.ParseFloat(token.String(), 64)
	switch {
	case cost < 0:
		return 0, fmt.Errorf("the cost %s is negative", token.String())
	case err != nil || cost > memo.MaxAmount:
		return 0, fmt.Errorf("the cost %s is over the limit of %v", token.String(), memo.MaxAmount)
	}
	return cost, nil
}

func (d decoder) expect(what, want string, kinds ...jsontext.Kind) (jsontext.Token, error) {
	token, err := d.ReadToken()
	if err == nil && !slices.Contains(kinds, token.Kind()) {
		err = fmt.Errorf("%s must be %s, but found %v", what, want, token.Kind())
	}
	return token, err
}
