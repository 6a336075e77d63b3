// Package egraph reads e-graphs in the egraph-serialize JSON of egg and egglog
// as memos: a class is a group, a node is a candidate, and one query asks for
// all the roots.
package egraph

import (
	"fmt"
	"slices"

	"github.com/planselect/planselect/memo"
)

// Graph is an e-graph as a memo. The payload of a candidate is the id of its
// node, a string, and the name of a group is the id of its class.
type Graph struct {
	Memo *memo.Memo
	// Warnings holds sentences that start with "name:line".
	Warnings []string
}

// Parse reads an e-graph. If roots are given, as ids of classes or let names,
// they replace the file's. Errors have the form "name:line: cause", with no line
// if the cause lies in the file as a whole.
func Parse(name string, data []byte, roots ...string) (*Graph, error) {
	doc, err := decode(name, data)
	if err != nil {
		return nil, err
	}
	m, err := doc.memo(roots)
	if err != nil {
		return nil, err
	}
	return &Graph{Memo: m, Warnings: doc.warnings()}, nil
}

func (f *file) memo(namedRoots []string) (*memo.Memo, error) {
	var b memo.Builder
	classes, nodes, err := f.addGroups(&b)
	if err != nil {
		return nil, err
	}
	children, err := f.childNamespace(classes, nodes)
	if err != nil {
		return nil, err
	}
	roots, err := f.rootGroups(classes, namedRoots)
	if err != nil {
		return nil, err
	}
	f.addCandidates(&b, classes, children)
	f.addQuery(&b, roots)
	m, err := b.Freeze()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return m, nil
}

func (f *file) addCandidates(b *memo.Builder, classes, children namespace) {
	filled := make([]bool, len(classes))
	var inputs []memo.Input
	for i := range f.nodes {
		n := &f.nodes[i]
		if n.subsumed || n.omitted {
			continue
		}
		inputs = inputs[:0]
		for _, child := range f.children[n.firstChild:n.endChild] {
			inputs = append(inputs, memo.Input{Group: children[child.symbol]})
		}
		// The id keeps apart nodes that differ in cost alone.
		id := f.texts[n.id.symbol]
		b.Add(memo.Candidate{Group: classes[n.class], Op: n.op + " (node " + id + ")", Inputs: inputs, Cost: n.cost, Payload: id})
		filled[n.class] = true
	}
	// A group may not be empty, so it gets a candidate that nothing can supply.
	for i := range f.nodes {
		if n := &f.nodes[i]; !filled[n.class] {
			op, group := "subsumed", classes[n.class]
			if n.omitted {
				op = "omitted"
			}
			b.Add(memo.Candidate{Group: group, Op: op, Inputs: []memo.Input{{Group: group}}})
			filled[n.class] = true
		}
	}
}

// addQuery adds a free candidate that reads every root, and asks for it.
func (f *file) addQuery(b *memo.Builder, roots []memo.GroupID) {
	var inputs []memo.Input
	listed := map[memo.GroupID]bool{}
	for _, group := range roots {
		if !listed[group] {
			listed[group] = true
			inputs = append(inputs, memo.Input{Group: group})
		}
	}
	top := b.Group(memo.Group{Key: "roots", Kind: "roots"})
	b.Add(memo.Candidate{Group: top, Op: "roots", Inputs: inputs})
	b.AddQuery(memo.Query{Name: "roots", Source: f.name, Root: top})
}

func (f *file) warnings() []string {
	i := slices.IndexFunc(f.nodes, func(n node) bool { return n.omitted })
	if i < 0 {
		return nil
	}
	id := f.nodes[i].id
	return []string{fmt.Sprintf("%s: the e-graph was truncated: nodes with a null cost, such as %q, stand for what egglog left out. "+
		"They are never chosen, and the whole e-graph may have a cheaper plan", f.place(id.offset), f.texts[id.symbol])}
}

// Choices maps each class that a valid plan needs to the id of one node. Of
// several runs in one class it takes the earliest, which keeps the choice free
// of cycles and no dearer than the plan.
func (g *Graph) Choices(plan memo.Plan) map[string]string {
	earliest := make(map[memo.GroupID]*memo.Candidate, len(plan.Runs))
	for _, run := range plan.Runs {
		if c := g.Memo.Candidate(run.Candidate); earliest[c.Group] == nil {
			earliest[c.Group] = c
		}
	}
	choices := map[string]string{}
	for todo := []memo.GroupID{g.Memo.Query(0).Root}; len(todo) > 0; todo = todo[1:] {
		c := earliest[todo[0]]
		if c == nil {
			continue
		}
		delete(earliest, c.Group)
		if id, ok := c.Payload.(string); ok {
			choices[g.Memo.Group(c.Group).Name] = id
		}
		for i := range c.Inputs {
			todo = append(todo, c.Inputs[i].Group)
		}
	}
	return choices
}
