// Package egraph reads e-graphs in the egraph-serialize JSON of egg and egglog
// as memos: a class is a group, a node is a candidate, and one query asks for
// all the roots.
package egraph

import (
	"fmt"

	"github.com/planselect/planselect/memo"
)

// Graph is an e-graph as a memo. The payload of a candidate is the id of its
// node, a string, and the name of a group is the id of its class.
type Graph struct {
	Memo *memo.Memo
}

// Parse reads an e-graph. Errors have the form "name:line: cause".
func Parse(name string, data []byte) (*Graph, error) {
	doc, err := decode(name, data)
	if err != nil {
		return nil, err
	}
	m, err := doc.memo()
	if err != nil {
		return nil, err
	}
	return &Graph{Memo: m}, nil
}

func (d *document) memo() (*memo.Memo, error) {
	var (
		b       memo.Builder
		groups  = map[string]memo.GroupID{}
		groupOf = make(map[string]memo.GroupID, len(d.nodes))
	)
	for i := range d.nodes {
		n := &d.nodes[i]
		group, ok := groups[n.class]
		if !ok {
			group = b.Group(memo.Group{Key: "class " + n.class, Kind: "class", Name: n.class})
			groups[n.class] = group
		}
		if groupOf[n.id.text] = group; len(groupOf) == i {
			return nil, d.errorAt(n.id.offset, "node %q is defined twice", n.id.text)
		}
	}
	if err := b.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", d.name, err)
	}

	filled := make([]bool, len(groups))
	var inputs []memo.Input
	for i := range d.nodes {
		n := &d.nodes[i]
		inputs = inputs[:0]
		for _, child := range n.children {
			group, ok := groupOf[child.text]
			if !ok {
				return nil, d.errorAt(child.offset, "node %q has the child %q, which is not the id of a node", n.id.text, child.text)
			}
			inputs = append(inputs, memo.Input{Group: group})
		}
		if !n.subsumed {
			// The id keeps apart nodes that differ in cost alone.
			op := n.op + " (node " + n.id.text + ")"
			b.Add(memo.Candidate{Group: groups[n.class], Op: op, Inputs: inputs, Cost: n.cost, Payload: n.id.text})
			filled[groups[n.class]] = true
		}
	}
	for group, ok := range filled {
		if g := memo.GroupID(group); !ok {
			// A group may not be empty, so it gets a candidate that nothing can supply.
			b.Add(memo.Candidate{Group: g, Op: "subsumed", Inputs: []memo.Input{{Group: g}}})
		}
	}

	inputs = inputs[:0]
	listed := make([]bool, len(groups))
	for _, root := range d.roots {
		group, ok := groups[root.text]
		if !ok {
			return nil, d.errorAt(root.offset, "the root %q is not the id of a class", root.text)
		}
		if !listed[group] {
			listed[group] = true
			inputs = append(inputs, memo.Input{Group: group})
		}
	}
	top := b.Group(memo.Group{Key: "roots", Kind: "roots"})
	b.Add(memo.Candidate{Group: top, Op: "roots", Inputs: inputs})
	b.AddQuery(memo.Query{Name: "roots", Source: d.name, Root: top})
	m, err := b.Freeze()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.name, err)
	}
	return m, nil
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
