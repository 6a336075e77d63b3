package memo

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/planselect/planselect/internal/text/tree"
)

// String prints the memo's queries, and its groups with their candidates:
//
//	memo: 2 groups, 2 candidates, 1 query
//	├─ query revenue: G1 every=1m
//	├─ G1: total
//	│  └─ (sum price G2{sorted}) cost=1
//	└─ G2: orders
//	   └─ (scan orders) {sorted} cost=10
//
// Groups are numbered from the queries down, and not by ID, so the text does not
// depend on the order in which groups and candidates were added or merged.
func (m *Memo) String() string {
	p := newPrinter(m)
	root := &line{text: fmt.Sprintf("memo: %s, %s, %s",
		count(len(m.groups), "group", "groups"), count(len(m.candidates), "candidate", "candidates"), count(len(m.queries), "query", "queries"))}
	if !math.IsInf(m.budget, 1) {
		root.text += ", at most " + formatFloat(m.budget) + " bytes held"
	}
	for q := range m.queries {
		root.add(p.query(&m.queries[q]))
	}
	for _, g := range p.order {
		group := root.add(p.group(g))
		for _, id := range m.SortedMembers(g) {
			group.add(p.candidate(id))
		}
	}
	return root.String()
}

// FormatPlan prints a plan of m as a tree under each query. A run that several
// others read is numbered where it first appears, and only named after that:
//
//	plan: 3 runs
//	├─ query revenue
//	│  └─ sum price: total cost=1
//	│     └─ #1 scan orders: orders [shared] cost=10
//	└─ query count
//	   └─ count: size cost=1
//	      └─ #1 scan orders (above)
//
// Costs are the candidates' own, per execution. For a plan's cost per second, see
// costs.PlanCost. A labelled plan whose IDs mean something else in m is not
// drawn: one line says so.
func (m *Memo) FormatPlan(plan Plan) string {
	for _, run := range plan.Runs {
		if run.Key != "" && (!m.hasCandidate(run.Candidate) || m.Key(run.Candidate) != run.Key) {
			return "plan: of another memo, and not carried over\n"
		}
	}
	p := planPrinter{m: m, plan: plan, readers: make([]int, len(plan.Runs)), numbers: map[RunID]int{}}
	for _, run := range append(slices.Clip(plan.Runs), Run{Inputs: plan.Roots}) {
		for _, id := range run.Inputs {
			if p.has(id) {
				p.readers[id]++
			}
		}
	}
	root := &line{text: "plan: " + count(len(plan.Runs), "run", "runs")}
	for q, id := range plan.Roots[:min(len(plan.Roots), len(m.queries))] {
		p.addRun(root.add("query "+m.queries[q].Name), id, 0)
	}
	for id, readers := range p.readers {
		if readers == 0 && p.has(RunID(id)) {
			p.addRun(root.add("no reader"), RunID(id), 0)
		}
	}
	return root.String()
}

// line is a node of a printed tree.
type line struct {
	text  string
	under []*line
}

func (l *line) add(text string) *line {
	child := &line{text: text}
	l.under = append(l.under, child)
	return child
}

func (l *line) String() string {
	var out strings.Builder
	tree.Walk(l, func(l *line, at tree.Prefix) []*line {
		out.WriteString(at.Branch + printable(l.text) + "\n")
		return l.under
	})
	return out.String()
}

// printable escapes what would break a line or steer a terminal.
func printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

type printer struct {
	m *Memo
	// order lists the groups as they are printed, and number is by group, from 1.
	order  []GroupID
	number []int
}

// newPrinter numbers the groups breadth first from each query, and then those
// that no query reaches by key.
func newPrinter(m *Memo) *printer {
	p := &printer{m: m, number: make([]int, len(m.groups))}
	meet := func(g GroupID) {
		if p.number[g] == 0 {
			p.order = append(p.order, g)
			p.number[g] = len(p.order)
		}
	}
	for q := range m.queries {
		next := len(p.order)
		for meet(m.queries[q].Root); next < len(p.order); next++ {
			for _, id := range m.SortedMembers(p.order[next]) {
				for _, in := range m.candidates[id].Inputs {
					meet(in.Group)
				}
			}
		}
	}
	var rest []GroupID
	for g, number := range p.number {
		if number == 0 {
			rest = append(rest, GroupID(g))
		}
	}
	slices.SortFunc(rest, m.compareGroups)
	for _, g := range rest {
		meet(g)
	}
	return p
}

func (p *printer) reference(g GroupID, need Requirement) string {
	return "G" + strconv.Itoa(p.number[g]) + enclose("{", need.String(), "}")
}

func (p *printer) group(id GroupID) string {
	g := &p.m.groups[id]
	w := words{p.reference(id, Requirement{}) + ":", g.Name}
	w.add(enclose("[", g.Kind, "]"))
	return w.String()
}

func (p *printer) query(q *Query) string {
	w := words{"query " + q.Name + ":", p.reference(q.Root, q.Require)}
	w.duration("every", q.Schedule.Interval)
	w.duration("phase", q.Schedule.Phase)
	w.number("steps", float64(q.Schedule.Steps))
	w.duration("step", q.Schedule.Step)
	w.number("weight", q.Weight)
	w.accuracy(q.Accuracy)
	if bound, ok := q.LatencyBound(); ok {
		w.add("max-latency=" + formatDuration(bound))
	}
	return w.String()
}

func (p *printer) candidate(id CandidateID) string {
	c := p.m.candidates[id]
	expression := words{c.Op}
	for i := range c.Inputs {
		expression.add(p.input(&c.Inputs[i]))
	}
	w := words{"(" + expression.String() + ")"}
	w.offer(c)
	w.number("setup", c.Setup)
	w.duration("latency", c.Latency)
	w.number("bytes", c.Bytes)
	w.number("holds", c.Storage.Bytes)
	w.number("holds/s", c.Storage.BytesPerSecond)
	w.number("price", c.Storage.Price)
	w.duration("aligned", c.Alignment)
	for _, g := range c.Guarantees {
		w.accuracy(g)
	}
	p.addReaders(&w, c.Readers)
	if c.Pinned {
		w.add("pinned")
	}
	if p.m.Origin(id) != id {
		w.add("(copy)")
	}
	return w.String()
}

func (p *printer) input(in *Input) string {
	var w words
	w.duration("keep", in.Keep)
	w.number("times", in.Times)
	if in.PassesTags {
		w.add("passes=tags")
	}
	for _, metric := range in.Passes {
		w.add("passes=" + metric.String())
	}
	w.edge(in.Edge)
	for _, o := range in.Overrides {
		var price words
		price.edge(o.Price)
		w.add("when{" + o.When.String() + "}(" + price.String() + ")")
	}
	return p.reference(in.Group, in.Require) + enclose("[", w.String(), "]")
}

func (p *printer) addReaders(w *words, r Readers) {
	names := func(ids []QueryID) string {
		var names []string
		for _, q := range ids {
			names = append(names, p.m.queries[q].Name)
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	if r.Only != nil {
		w.add("only=" + names(r.Only))
	}
	for _, pair := range r.NotBoth {
		w.add("not-both=" + names(pair[:]))
	}
	w.number("least-readers", float64(r.AtLeast))
}

type planPrinter struct {
	m       *Memo
	plan    Plan
	readers []int
	// numbers holds the runs with several readers that have been printed.
	numbers map[RunID]int
}

// maxPrintedDepth keeps the indentation of a deep plan from growing quadratically.
const maxPrintedDepth = 200

func (p *planPrinter) has(id RunID) bool {
	return id >= 0 && int(id) < len(p.plan.Runs) && p.m.hasCandidate(p.plan.Runs[id].Candidate)
}

func (p *planPrinter) addRun(parent *line, id RunID, depth int) {
	if !p.has(id) {
		parent.add("(no run)")
		return
	}
	if depth == maxPrintedDepth {
		parent.add("(deeper runs are not shown)")
		return
	}
	run := &p.plan.Runs[id]
	c := p.m.candidates[run.Candidate]
	if number, seen := p.numbers[id]; seen {
		parent.add(fmt.Sprintf("#%d %s (above)", number, c.Op))
		return
	}
	var w words
	if p.readers[id] > 1 {
		p.numbers[id] = len(p.numbers) + 1
		w.add("#" + strconv.Itoa(p.numbers[id]))
	}
	w.add(c.Op + ": " + p.m.groups[c.Group].Name)
	w.offer(c)
	w.number("times", run.Context.Loop.Times)
	l := parent.add(w.String())
	for _, producer := range run.Inputs {
		p.addRun(l, producer, depth+1)
	}
}
