package main

import "github.com/planselect/planselect/memo"

// A rule rewrites the join of left and right, a candidate of group g. It reports
// whether the memo has changed.
type rule func(o *optimizer, g, left, right memo.GroupID) bool

var rules = []rule{commute, associate}

// commute says that A ⋈ B = B ⋈ A.
func commute(o *optimizer, g, left, right memo.GroupID) bool { return o.equate(g, right, left) }

// associate says that (A ⋈ B) ⋈ C = A ⋈ (B ⋈ C).
func associate(o *optimizer, g, left, c memo.GroupID) bool {
	changed := false
	for _, inner := range o.b.Members(left) {
		if inner.Op != "join" {
			continue
		}
		a, b := inner.Inputs[0].Group, inner.Inputs[1].Group
		if linked(o.tables[b], o.tables[c]) && o.equate(g, a, o.join(b, c)) {
			changed = true
		}
	}
	return changed
}

// equate records that group g is the join of two others, and reports whether that is news.
func (o *optimizer) equate(g, probe, build memo.GroupID) bool {
	other, known := o.b.Lookup("join", probe, build)
	switch {
	case !known:
		o.addJoin(g, probe, build)
	case o.b.Find(other) != o.b.Find(g):
		o.b.Merge(g, other)
		o.merges++
	default:
		return false
	}
	return true
}

// explore applies every rule to every join, until none finds anything new.
func (o *optimizer) explore() {
	for changed := true; changed && o.b.Err() == nil; {
		changed = false
		for _, g := range o.distinctJoins() {
			for _, join := range o.b.Members(g) {
				for _, apply := range rules {
					if apply(o, g, join.Inputs[0].Group, join.Inputs[1].Group) {
						changed = true
					}
				}
			}
		}
	}
}
