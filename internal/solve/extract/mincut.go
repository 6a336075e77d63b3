package extract

import "slices"

// network finds zones whose rows a solution breaks. Finding the worst is hard,
// but once each node is left with one child, it is an arc whose capacity is its
// value, and the worst zone is a minimum cut.
type network struct {
	*support
	// next is the child that each node's arc leads to. With none it leads out.
	next []int32
	// pull is how strongly each class draws the arcs to itself.
	pull []float64
	cuts []zone

	flow    []float64
	visited *set
	// via is the node by which the search for a path came to each class.
	via []int32
}

func newNetwork(s *support) *network {
	nodes, classes := len(s.nodes), s.classes()
	return &network{support: s, next: make([]int32, nodes), pull: make([]float64, classes),
		flow: make([]float64, nodes), visited: newSet(classes), via: make([]int32, classes)}
}

// minCut sends the use of head through the network, by Edmonds and Karp. If not
// all of it gets out, the classes it still reaches are a zone whose row is broken.
func (w *network) minCut(head int32) zone {
	clear(w.flow)
	for left := w.use[head]; left > minViolation; {
		reached, exit := w.search(head)
		if exit == none {
			slices.Sort(reached[1:])
			return reached
		}
		path, amount := w.pathTo(exit, head), left
		for _, a := range path {
			amount = min(amount, w.room(a))
		}
		for _, a := range path {
			w.flow[a.node] += a.direction * amount
		}
		left -= amount
	}
	return nil
}

// arc is a node taken forwards, with direction 1, or backwards, with −1.
type arc struct {
	node      int32
	direction float64
}

func (w *network) room(a arc) float64 {
	if a.direction > 0 {
		return w.value[a.node] - w.flow[a.node]
	}
	return w.flow[a.node]
}

// search follows the arcs that have room, until it finds a node that leads out.
func (w *network) search(head int32) (reached zone, exit int32) {
	w.visited.clear()
	visit := func(c, via int32) {
		if w.visited.add(c) {
			w.via[c], reached = via, append(reached, c)
		}
	}
	visit(head, none)
	for i := 0; i < len(reached); i++ {
		c := reached[i]
		for _, n := range w.members[c] {
			if w.room(arc{n, 1}) > negligible {
				if w.next[n] == none {
					return nil, n
				}
				visit(w.next[n], n)
			}
		}
		for _, p := range w.parents[c] {
			if w.next[p] == c && w.room(arc{p, -1}) > negligible {
				visit(w.nodes[p].class, p)
			}
		}
	}
	return reached, none
}

func (w *network) pathTo(exit, head int32) []arc {
	path := []arc{{exit, 1}}
	for c := w.nodes[exit].class; c != head; {
		if n := w.via[c]; w.next[n] == c {
			path, c = append(path, arc{n, 1}), w.nodes[n].class
		} else {
			path, c = append(path, arc{n, -1}), w.next[n]
		}
	}
	return path
}
