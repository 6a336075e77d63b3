package search

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// draft is a plan under edit. Roots are attached and detached one at a time,
// and a node is open while something reads it.
type draft struct {
	g       *rungraph.Graph
	choice  rungraph.Choice
	readers []int32
	cost    float64
	held    float64
	// journal holds the slots overwritten since the last commit.
	journal []overwrite
	stack   []rungraph.NodeID
}

type overwrite struct {
	slot rungraph.SlotID
	was  rungraph.EdgeID
}

func newDraft(g *rungraph.Graph) *draft {
	return &draft{g: g, choice: g.NewChoice(), readers: make([]int32, len(g.Nodes))}
}

func (d *draft) isOpen(v rungraph.NodeID) bool { return d.readers[v] > 0 }

// set changes a slot of a closed node.
func (d *draft) set(s rungraph.SlotID, e rungraph.EdgeID) {
	if d.choice[s] != e {
		d.journal, d.choice[s] = append(d.journal, overwrite{s, d.choice[s]}), e
	}
}

// rollBack undoes set back to a length of the journal. The nodes concerned
// must be closed.
func (d *draft) rollBack(length int) {
	for _, o := range slices.Backward(d.journal[length:]) {
		d.choice[o.slot] = o.was
	}
	d.journal = d.journal[:length]
}

// attach adds a reader to a node, and opens what its choices lead to.
func (d *draft) attach(v rungraph.NodeID) { d.count(v, 1) }

// detach takes a reader from a node, and closes what nothing reads any more.
func (d *draft) detach(v rungraph.NodeID) { d.count(v, -1) }

func (d *draft) count(v rungraph.NodeID, change int32) {
	for d.stack = append(d.stack, v); len(d.stack) > 0; {
		v, d.stack = d.stack[len(d.stack)-1], d.stack[:len(d.stack)-1]
		wasOpen := d.isOpen(v)
		if d.readers[v] += change; d.isOpen(v) == wasOpen {
			continue
		}
		n := &d.g.Nodes[v]
		cost := n.Cost
		for _, e := range d.choice[n.First:n.End] {
			cost, d.stack = cost+d.g.Edges[e].Cost, append(d.stack, d.g.Edges[e].To)
		}
		d.cost, d.held = d.cost+float64(change)*cost, d.held+float64(change)*n.Held
	}
}
