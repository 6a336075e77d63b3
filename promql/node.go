package promql

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/prom/opcost"
)

// node is a normalized PromQL expression. Equal expressions are one node.
type node struct {
	digest digest
	// name is the expression for people to read, abbreviated.
	name  string
	typ   parser.ValueType
	frame frame
	// operator is a [Scan], a [Subquery], a [Verbatim] or an [Evaluate].
	operator Operator
	inputs   []*node
	// form describes an [Evaluate].
	form form
	// reads lists the selectors of a [Verbatim].
	reads []rawRead
	// mixed is set if series of several metrics may lie under the node.
	mixed bool

	// group is nil until the node has a reader.
	*group
	targets registry[target, struct{}]
}

// digest identifies a node by its content, whatever the order of the queries.
type digest [sha256.Size]byte

// frame says at which times a node is evaluated: those of its reader's
// schedule, or the steps of the subqueries around it.
type frame struct {
	name string
	// points is the number of evaluations in one of the query's.
	points float64
	// reach is how long before the query's time the first of them lies.
	reach time.Duration
	// grid, if set, divides each time, whatever the schedule.
	grid time.Duration
	// pinned is set under a window that does not trail the query's time.
	pinned bool
}

func topFrame() frame { return frame{points: 1} }

// inside returns the frame of a subquery's input.
func (f frame) inside(s Subquery) frame {
	return frame{
		name:   " at each step of " + s.suffix() + f.name,
		points: f.points * max(float64(s.Window.Range)/float64(s.Step), 1),
		reach:  f.reach + s.Window.reach(),
		grid:   s.Step,
		pinned: f.pinned || !s.Window.trails(),
	}
}

// form is one PromQL operator, with holes for the operands that read data.
type form struct {
	class class
	// name is that of the function or aggregation, or the operator's symbol.
	name string
	// parts is the text before, between and after the holes.
	parts    []string
	grouping Grouping
	matching *parser.VectorMatching
	// parameter is the first operand, if that is a number.
	parameter *float64
	// signed is set if an operand that reads no data may be negative.
	signed bool
}

type class uint8

const (
	constant class = iota
	call
	aggregation
	unary
	binary
)

func (f form) is(c class, names ...string) bool {
	return f.class == c && slices.Contains(names, f.name)
}

func (f form) fill(operand func(i int) string) string {
	var text strings.Builder
	for i, part := range f.parts {
		if i > 0 {
			text.WriteString(operand(i - 1))
		}
		text.WriteString(part)
	}
	return text.String()
}

// intern returns the one node equal to n. The text tells n's operator apart from
// any other.
func (p *planner) intern(n node, text string) *node {
	identity := make([]byte, 0, 512)
	for _, part := range []string{text, n.frame.name} {
		identity = append(append(strconv.AppendInt(identity, int64(len(part)), 10), ' '), part...)
	}
	for _, in := range n.inputs {
		identity = append(identity, in.digest[:]...)
		n.mixed = n.mixed || in.mixed
	}
	if n.digest = sha256.Sum256(identity); p.nodes[n.digest] == nil {
		n.name = abbreviate(n.name)
		p.nodes[n.digest] = new(n)
	}
	return p.nodes[n.digest]
}

func (p *planner) scanNode(s Scan, f frame) *node {
	typ := parser.ValueTypeVector
	if s.Window.Range > 0 {
		typ = parser.ValueTypeMatrix
	}
	name := s.subject()
	return p.intern(node{name: name, typ: typ, frame: f, operator: s, mixed: !s.Selector.named()}, "scan "+name)
}

func (p *planner) formNode(f form, typ parser.ValueType, at frame, inputs ...*node) *node {
	name := f.fill(func(i int) string { return inputs[i].operandName(f.class >= unary) })
	expr := f.fill(func(i int) string { return inputs[i].placeholder(i) })
	return p.intern(node{name: name, typ: typ, frame: at, operator: Evaluate{Expr: expr}, inputs: inputs, form: f}, expr)
}

// operandName returns the node's name as it is written inside another's.
func (n *node) operandName(tight bool) string {
	if s, ok := n.operator.(Scan); ok {
		return s.Selector.String() + s.Window.String()
	}
	if tight && n.form.class >= unary {
		return "(" + n.name + ")"
	}
	return n.name
}

func (n *node) placeholder(i int) string {
	switch n.typ {
	case parser.ValueTypeScalar:
		return "scalar(" + Placeholder(i) + ")"
	case parser.ValueTypeMatrix:
		return Placeholder(i) + n.window().String()
	default:
		return Placeholder(i)
	}
}

// window returns the window of a scan or a subquery.
func (n *node) window() Window {
	switch o := n.operator.(type) {
	case Scan:
		return o.Window
	case Subquery:
		return o.Window
	}
	return Window{}
}

// scan returns the operator of a node that is a scan.
func (n *node) scan() Scan {
	s, _ := n.operator.(Scan)
	return s
}

func (n *node) isScan() bool {
	_, ok := n.operator.(Scan)
	return ok
}

// scans returns the scans that read samples for n: itself, or those inside it.
func (n *node) scans() []*node {
	if n.isScan() {
		return []*node{n}
	}
	return n.operands()[len(n.inputs):]
}

// trails reports whether a scan can be computed as samples arrive.
func (n *node) trails() bool { return !n.frame.pinned && n.window().trails() }

// keep returns how far back a scan reads.
func (n *node) keep() time.Duration { return n.frame.reach + n.window().reach() }

// rescan returns the scan of the same window with another selector and labels.
func (p *planner) rescan(n *node, v view) *node {
	return p.scanNode(Scan{Selector: v.selector, Window: n.window(), Labels: v.labels}, n.frame)
}

// use gives a node and what it is computed from a group, and a reader.
func (p *planner) use(n *node, r reader) {
	if n.group == nil {
		kind := KindResult
		if n.isScan() {
			kind = KindScan
		}
		n.group = p.newGroup(kind, hex.EncodeToString(n.digest[:16]), n.name, n.frame, p.shape(n).Series, p.outputBytes(n))
		p.used = append(p.used, n)
	}
	// A function with a state reads its scan through that state, if at all.
	if n.read(r) && p.seriesFamily(n) == "" {
		for _, in := range n.inputs {
			p.use(in, r)
		}
	}
}

func (p *planner) outputBytes(n *node) float64 {
	kept := allLabels()
	if n.isScan() {
		kept = n.scan().Labels
	} else if n.form.class == aggregation && !n.form.picksRows() {
		kept = n.form.grouping
	}
	s := p.shape(n)
	return s.Series * (kept.width()*opcost.LabelBytes + s.samples*opcost.SampleBytes)
}

// picksRows reports whether an aggregation returns some of its input's rows.
func (f form) picksRows() bool { return f.is(aggregation, "topk", "bottomk", "limitk", "limit_ratio") }

// maxName is the most bytes in a name.
const maxName = 240

func abbreviate(text string) string {
	if len(text) <= maxName {
		return text
	}
	end := maxName - len("…")
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}
