package extract

import (
	"iter"
	"slices"
)

type node struct {
	class int32
	// origin indexes the caller's nodes.
	origin int32
	cost   float64
	// children has no repeats.
	children []int32
	dropped  bool
}

// graph is a problem that reductions change in place.
type graph struct {
	nodes []node
	// members and parents list, for each class, the nodes that compute it and
	// those that read it. They may name dropped nodes until the next prune.
	members, parents [][]int32
	root             []bool
}

func newGraph(from *Graph) *graph {
	g := &graph{nodes: make([]node, len(from.Nodes)), root: make([]bool, from.Classes)}
	for i, n := range from.Nodes {
		children := slices.Clone(n.Children)
		slices.Sort(children)
		g.nodes[i] = node{class: n.Class, origin: int32(i), cost: n.Cost, children: slices.Compact(children)}
	}
	for _, c := range from.Roots {
		g.root[c] = true
	}
	g.index()
	return g
}

func (g *graph) classes() int { return len(g.root) }

func (g *graph) roots() []int32 { return marked(g.root) }

func (g *graph) origins(nodes []int32) []int32 {
	origins := make([]int32, len(nodes))
	for i, n := range nodes {
		origins[i] = g.nodes[n].origin
	}
	return origins
}

// byClass cuts a sorted list of a pruned graph's nodes into those of each class.
func (g *graph) byClass(nodes []int32) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for first, end := 0, 0; first < len(nodes); first = end {
			for end < len(nodes) && g.nodes[nodes[end]].class == g.nodes[nodes[first]].class {
				end++
			}
			if !yield(nodes[first:end]) {
				return
			}
		}
	}
}

func (g *graph) costs() []float64 {
	costs := make([]float64, len(g.nodes))
	for i := range g.nodes {
		costs[i] = g.nodes[i].cost
	}
	return costs
}

// size counts nodes and edges.
func (g *graph) size() int {
	size := len(g.nodes)
	for i := range g.nodes {
		size += len(g.nodes[i].children)
	}
	return size
}

// live removes the dropped nodes from a list of members or parents.
func (g *graph) live(list *[]int32) []int32 {
	*list = slices.DeleteFunc(*list, func(n int32) bool { return g.nodes[n].dropped })
	return *list
}

// index rebuilds members and parents, in one array.
func (g *graph) index() {
	classes := int32(g.classes())
	counts := make([]int32, 2*classes)
	for i := range g.nodes {
		counts[g.nodes[i].class]++
		for _, k := range g.nodes[i].children {
			counts[classes+k]++
		}
	}
	lists, space := make([][]int32, 2*classes), make([]int32, g.size())
	for i, count := range counts {
		lists[i], space = space[:0:count], space[count:]
	}
	g.members, g.parents = lists[:classes], lists[classes:]
	for i := range g.nodes {
		n := &g.nodes[i]
		g.members[n.class] = append(g.members[n.class], int32(i))
		for _, k := range n.children {
			g.parents[k] = append(g.parents[k], int32(i))
		}
	}
}

// prune removes the nodes that are dropped, cannot be computed or are out of
// the roots' reach. It reports whether the roots can be computed.
func (g *graph) prune() bool {
	if !g.dropUngrounded() {
		return false
	}
	g.keepReachable()
	return true
}

// keepReachable numbers the classes that the roots reach in depth-first
// postorder, and removes the others.
func (g *graph) keepReachable() {
	g.nodes, g.root = g.copyClasses(g.postorder(), make([]int32, g.classes()))
	g.index()
}

// ground finds the classes that can be computed without the excluded nodes, and
// counts for each node the children that cannot.
func (g *graph) ground(excluded func(n int32) bool) (waiting []int32, grounded []bool) {
	waiting, grounded = make([]int32, len(g.nodes)), make([]bool, g.classes())
	var ready []int32
	for i := range g.nodes {
		waiting[i] = int32(len(g.nodes[i].children))
		if waiting[i] == 0 {
			ready = append(ready, int32(i))
		}
	}
	for len(ready) > 0 {
		n := pop(&ready)
		c := g.nodes[n].class
		if grounded[c] || excluded(n) {
			continue
		}
		grounded[c] = true
		for _, p := range g.parents[c] {
			waiting[p]--
			if waiting[p] == 0 {
				ready = append(ready, p)
			}
		}
	}
	return waiting, grounded
}

func (g *graph) dropUngrounded() bool {
	waiting, grounded := g.ground(func(n int32) bool { return g.nodes[n].dropped })
	for i := range g.nodes {
		if n := &g.nodes[i]; waiting[i] > 0 || slices.Contains(n.children, n.class) {
			n.dropped = true
		}
	}
	return !slices.ContainsFunc(g.roots(), func(c int32) bool { return !grounded[c] })
}

func (g *graph) postorder() []int32 {
	order, seen := make([]int32, 0, g.classes()), make([]bool, g.classes())
	// On the stack, ^c marks the return to class c.
	for stack := g.roots(); len(stack) > 0; {
		c := pop(&stack)
		switch {
		case c < 0:
			order = append(order, ^c)
		case !seen[c]:
			seen[c] = true
			stack = append(stack, ^c)
			for _, n := range g.live(&g.members[c]) {
				stack = append(stack, g.nodes[n].children...)
			}
		}
	}
	return order
}

// copyClasses copies classes that are closed under children, numbering them in
// the order given. It leaves the new numbers in renamed.
func (g *graph) copyClasses(classes, renamed []int32) (nodes []node, root []bool) {
	root = make([]bool, len(classes))
	count, edges := 0, 0
	for i, c := range classes {
		renamed[c], root[i] = int32(i), g.root[c]
		for _, n := range g.members[c] {
			count, edges = count+1, edges+len(g.nodes[n].children)
		}
	}
	nodes = make([]node, 0, count)
	space := make([]int32, 0, edges)
	for _, c := range classes {
		for _, i := range g.members[c] {
			n, start := g.nodes[i], len(space)
			for _, k := range n.children {
				space = append(space, renamed[k])
			}
			n.class, n.children = renamed[c], slices.Clip(space[start:])
			nodes = append(nodes, n)
		}
	}
	return nodes, root
}
