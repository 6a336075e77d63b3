package extract

// network finds zones whose cuts a solution breaks. Finding the worst is hard,
// but once each node is left with one child, it is an arc whose capacity is its
// value, and the worst zone is a minimum cut.
type network struct {
	*support
	// pull is how strongly each class draws the arcs to itself. A node's arc leads
	// to its child of greatest pull, or out of the network if none has any.
	pull []float64
	// next holds the end of each arc that has been looked at: a class, or none.
	next []int32

	flow []float64
	// flowing lists the nodes whose flow may not be 0.
	flowing []int32
	visited *set
	reached zone
	// via is the arc by which the search for a path came to each class.
	via  []arc
	path []arc
	// work counts the nodes visited.
	work int
}

// arc is a node taken forwards or, against its flow, backwards.
type arc struct {
	node      int32
	backwards bool
}

// noRoom is the spare capacity below which an arc counts as full.
const noRoom = 1e-9

func newNetwork(s *support) *network {
	return &network{
		support: s,
		pull:    make([]float64, s.classes()),
		next:    make([]int32, len(s.nodes)),
		flow:    make([]float64, len(s.nodes)),
		visited: newSet(s.classes()),
		via:     make([]arc, s.classes()),
	}
}

// strongestChild returns where a node's arc leads, and the pull there.
func (w *network) strongestChild(n int32) (child int32, pull float64) {
	child = none
	for _, k := range w.nodes[n].children {
		if w.pull[k] > pull {
			child, pull = k, w.pull[k]
		}
	}
	return child, pull
}

// minCut sends the use of head out of the network along shortest paths (Edmonds
// and Karp, J. ACM 19, 1972). If not all of it gets out, it returns the classes
// that head still reaches: a zone whose cut is broken. Otherwise it returns nil.
// The zone is valid until the next call.
func (w *network) minCut(head int32) zone {
	for _, n := range w.flowing {
		w.flow[n] = 0
	}
	w.flowing = w.flowing[:0]
	for left := w.use[head]; left > minViolation; {
		exit := w.findExit(head)
		if exit == none {
			return w.reached
		}
		left -= w.augment(head, exit, left)
	}
	return nil
}

func (w *network) room(a arc) float64 {
	if a.backwards {
		return w.flow[a.node]
	}
	return w.value[a.node] - w.flow[a.node]
}

// findExit follows the arcs that have room, until it finds one that leads out.
func (w *network) findExit(head int32) int32 {
	w.visited.clear()
	w.reached = w.reached[:0]
	w.visit(head, arc{})
	for i := 0; i < len(w.reached); i++ {
		c := w.reached[i]
		w.work += len(w.members[c]) + len(w.parents[c])
		for _, n := range w.members[c] {
			if w.room(arc{node: n}) <= noRoom {
				continue
			}
			w.next[n], _ = w.strongestChild(n)
			if w.next[n] == none {
				return n
			}
			w.visit(w.next[n], arc{node: n})
		}
		for _, p := range w.parents[c] {
			if w.flow[p] > noRoom && w.next[p] == c {
				w.visit(w.nodes[p].class, arc{node: p, backwards: true})
			}
		}
	}
	return none
}

func (w *network) visit(c int32, via arc) {
	if !w.visited.has(c) {
		w.visited.add(c)
		w.via[c] = via
		w.reached = append(w.reached, c)
	}
}

// augment sends up to most along the path that was found, and returns how much.
func (w *network) augment(head, exit int32, most float64) float64 {
	w.path = append(w.path[:0], arc{node: exit})
	for c := w.nodes[exit].class; c != head; {
		a := w.via[c]
		w.path = append(w.path, a)
		c = w.nodes[a.node].class
		if a.backwards {
			c = w.next[a.node]
		}
	}
	for _, a := range w.path {
		most = min(most, w.room(a))
	}
	for _, a := range w.path {
		if a.backwards {
			w.flow[a.node] -= most
		} else {
			w.flow[a.node] += most
			w.flowing = append(w.flowing, a.node)
		}
	}
	return most
}
