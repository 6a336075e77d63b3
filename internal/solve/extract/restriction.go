package extract

import (
	"slices"
)

// restriction singles out the plans that have no banned node and compute every
// required class.
type restriction struct {
	banned   []bool // by node
	required []bool // by class
}

func unrestricted(g *graph) restriction {
	return restriction{banned: make([]bool, len(g.nodes)), required: slices.Clone(g.root)}
}

func (r restriction) clone() restriction {
	return restriction{banned: slices.Clone(r.banned), required: slices.Clone(r.required)}
}

// allowed appends the nodes of a class that are not banned.
func (r restriction) allowed(to []int32, g *graph, c int32) []int32 {
	for _, n := range g.members[c] {
		if !r.banned[n] {
			to = append(to, n)
		}
	}
	return to
}

// propagate bans the nodes that cannot be computed without a banned one, and
// requires the children of a required class's last node. It reports whether a
// plan is left.
func (r restriction) propagate(g *graph) bool {
	waiting, _ := g.ground(func(n int32) bool { return r.banned[n] })
	for n := range g.nodes {
		r.banned[n] = r.banned[n] || waiting[n] > 0
	}
	var nodes []int32
	for todo := marked(r.required); len(todo) > 0; {
		nodes = r.allowed(nodes[:0], g, pop(&todo))
		if len(nodes) == 0 {
			return false
		}
		if len(nodes) > 1 {
			continue
		}
		for _, k := range g.nodes[nodes[0]].children {
			if !r.required[k] {
				r.required[k] = true
				todo = append(todo, k)
			}
		}
	}
	return true
}
