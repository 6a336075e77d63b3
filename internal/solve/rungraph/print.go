package rungraph

import (
	"fmt"
	"strings"

	"github.com/planselect/planselect/memo"
)

// String lists the nodes, readers first, each with what it can read. Bars part
// the edges of a slot, and each slot is in brackets:
//
//	0 query short ← [1 | 2]
//	1 build, cost 2 ← [3 +0.5]
//
// A slot that starts a flow of its own is marked with its branch, as in 1:[4].
func (g *Graph) String() string {
	var out strings.Builder
	if g.Budgeted() {
		fmt.Fprintf(&out, "budget %g\n", g.MaxHeld)
	}
	for v := range NodeID(len(g.Nodes)) {
		fmt.Fprintf(&out, "%d %s", v, g.describe(v))
		for i, s := range g.SlotsOf(v) {
			if i == 0 {
				out.WriteString(" ←")
			}
			out.WriteString(" " + g.describeSlot(s))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// Name returns a node's operator, or else what kind of node it is.
func (g *Graph) Name(v NodeID) string {
	switch n := &g.Nodes[v]; n.Kind {
	case Run:
		return g.Memo.Candidate(n.Candidate).Op
	case Query:
		return "query " + g.Memo.Query(g.Contexts[n.Context].Query).Name
	default:
		return map[Kind]string{Level: "level", Or: "or", Setup: "set-up", Pin: "pin", Settled: "settled"}[n.Kind]
	}
}

func (g *Graph) describe(v NodeID) string {
	n, words := &g.Nodes[v], []string{g.Name(v)}
	addIf := func(applies bool, word string) {
		if applies {
			words = append(words, word)
		}
	}
	if n.Kind == Run {
		kind := g.Contexts[n.Context].Kind
		addIf(kind != memo.QueryContext, kind.String())
	}
	addIf(n.Cost > 0, fmt.Sprintf("cost %g", n.Cost))
	addIf(n.Held > 0, fmt.Sprintf("holds %g", n.Held))
	addIf(n.Latency > 0, "takes "+n.Latency.String())
	addIf(n.Approximate, "approximate")
	addIf(n.Guarded, "guarded")
	addIf(n.Cycle != 0, "in a cycle")
	return strings.Join(words, ", ")
}

func (g *Graph) describeSlot(s Slot) string {
	var edges []string
	for _, e := range g.Edges[s.First:s.End] {
		text := fmt.Sprint(e.To)
		if e.Cost > 0 {
			text += fmt.Sprintf(" +%g", e.Cost)
		}
		edges = append(edges, text)
	}
	text := "[" + strings.Join(edges, " | ") + "]"
	if s.Branch != 0 {
		return fmt.Sprint(s.Branch, ":", text)
	}
	return text
}
