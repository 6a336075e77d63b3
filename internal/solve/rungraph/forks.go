package rungraph

import "slices"

// Two slots of a node overlap if they can reach one node, as in a / a. A node
// with overlapping slots is a fork.

// WithExactForks returns the graph with its forks worked out again. Dropping
// edges and settling runs leaves forks marked that no longer are any.
func (g *Graph) WithExactForks() *Graph {
	if !g.HasForks() {
		return g
	}
	marked := *g
	marked.Nodes, marked.Slots = slices.Clone(g.Nodes), slices.Clone(g.Slots)
	marked.colourSlots()
	return &marked
}

// markForks sets [Node.Fork] and [Slot.Branch] in a new graph.
func (g *Graph) markForks() {
	for v := range g.Nodes {
		g.Nodes[v].Fork = g.Nodes[v].End-g.Nodes[v].First > 1
	}
	if g.HasForks() {
		g.colourSlots()
	}
}

// HasForks reports whether some node is a fork.
func (g *Graph) HasForks() bool {
	for v := range g.Nodes {
		if g.Nodes[v].Fork {
			return true
		}
	}
	return false
}

// colourSlots colours the slots of each node that is marked as a fork, greedily,
// so that slots of one colour do not overlap. A node with one colour is no fork.
func (g *Graph) colourSlots() {
	// Trying every colour would be quadratic on a node with thousands of inputs.
	const coloursTried = 4
	reach := newLandmarks(g)
	under, taken := make(bitset, reach.words), make([]bitset, coloursTried)
	for i := range taken {
		taken[i] = make(bitset, reach.words)
	}
	for v := range g.Nodes {
		n := &g.Nodes[v]
		if !n.Fork {
			continue
		}
		colours := 0
		for s := n.First; s < n.End; s++ {
			slot := &g.Slots[s]
			clear(under)
			reach.addUnder(under, g.Edges[slot.First:slot.End])
			colour := slices.IndexFunc(taken[:min(colours, coloursTried)], under.disjoint)
			switch {
			case colour >= 0:
				taken[colour].add(under)
			case colours < coloursTried:
				copy(taken[colours], under)
				fallthrough
			default:
				colour = colours
				colours++
			}
			slot.Branch = int32(colour)
		}
		n.Fork = colours > 1
	}
}

// landmarks says which slots overlap, in far less memory than a set of all
// nodes under each node would take.
//
// Routes can meet only at a node that several edges enter, and whatever reaches
// such a node reaches a lowest one too. Those lowest ones are the landmarks, and
// each node has the set of the landmarks under it. If the sets would be too
// large, landmarks far apart get one bit, and a clash marks a fork too many.
type landmarks struct {
	words int
	// setOf is by node. Set 0 is empty, and equal sets are often stored once.
	setOf []int32
	sets  []uint64
	g     *Graph
}

// passedThrough is the set of a node with one reader, which is not worth storing:
// the reader adds the sets of the node's producers instead.
const passedThrough = -1

// maxLandmarkWords bounds the words of all sets, at 32 MB.
const maxLandmarkWords = 1 << 22

func newLandmarks(g *Graph) *landmarks {
	entering, nodes := g.InDegrees(), g.underForks()
	bit, count := numberLandmarks(g, nodes, entering)
	l := &landmarks{words: max(1, min((count+63)/64, maxLandmarkWords/len(nodes))), setOf: make([]int32, len(g.Nodes)), g: g}
	l.sets = make([]uint64, l.words)
	set := make(bitset, l.words)
	g.BottomUp(nodes, func(v NodeID) bool {
		edges := g.EdgesOf(v)
		isPassedThrough := func(e Edge) bool { return l.setOf[e.To] == passedThrough }
		if entering[v] == 1 && g.Nodes[v].Cycle == 0 && !slices.ContainsFunc(edges, isPassedThrough) {
			l.setOf[v] = passedThrough
			return false
		}
		clear(set)
		if bit[v] != None {
			set.set(int(bit[v]) % (64 * l.words))
		}
		l.addUnder(set, edges)
		switch {
		case slices.Equal(set, l.of(v)):
			return false
		case len(edges) > 0 && !isPassedThrough(edges[0]) && slices.Equal(set, l.of(edges[0].To)):
			l.setOf[v] = l.setOf[edges[0].To]
		default:
			l.setOf[v] = int32(len(l.sets) / l.words)
			if len(l.sets)+l.words > cap(l.sets) {
				l.sets = slices.Grow(l.sets, len(l.sets))
			}
			l.sets = append(l.sets, set...)
		}
		return true
	})
	return l
}

func (l *landmarks) of(v NodeID) bitset { return l.sets[int(l.setOf[v])*l.words:][:l.words] }

func (l *landmarks) addUnder(set bitset, edges []Edge) {
	for i := range edges {
		switch to := edges[i].To; l.setOf[to] {
		case 0:
		case passedThrough:
			l.addUnder(set, l.g.EdgesOf(to))
		default:
			set.add(l.of(to))
		}
	}
}

// numberLandmarks returns each listed node's number as a landmark, or None. A cycle
// has no lowest node, so there each node that several edges enter is one.
func numberLandmarks(g *Graph, nodes []NodeID, entering []int32) (number []int32, count int) {
	number = slices.Repeat([]int32{None}, len(g.Nodes))
	above := make([]bool, len(g.Nodes)) // at or above a landmark
	for _, v := range slices.Backward(nodes) {
		n := &g.Nodes[v]
		above[v] = slices.ContainsFunc(g.EdgesOf(v), func(e Edge) bool { return above[e.To] })
		if entering[v] > 1 && n.Kind != Settled && (n.Cycle != 0 || !above[v]) {
			number[v], above[v] = int32(count), true
			count++
		}
	}
	return number, count
}

// underForks lists the nodes that a fork can reach.
func (g *Graph) underForks() []NodeID {
	all, under := g.AllNodes(), make([]bool, len(g.Nodes))
	g.TopDown(all, func(v NodeID) (changed bool) {
		if under[v] || g.Nodes[v].Fork {
			for _, e := range g.EdgesOf(v) {
				changed = changed || !under[e.To]
				under[e.To] = true
			}
		}
		return changed
	})
	return slices.DeleteFunc(all, func(v NodeID) bool { return !under[v] })
}

type bitset []uint64

func (b bitset) set(i int) { b[i/64] |= 1 << (i % 64) }

func (b bitset) add(other bitset) {
	for i, word := range other {
		b[i] |= word
	}
}

func (b bitset) disjoint(other bitset) bool {
	for i, word := range other {
		if b[i]&word != 0 {
			return false
		}
	}
	return true
}
