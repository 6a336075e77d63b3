package extract

import (
	"context"
	"slices"
)

// lanes has a bit for each zone of a batch.
type lanes uint64

const (
	maxLanes = 64
	// checkEvery is the work between two looks at the context.
	checkEvery = 1 << 16
)

// tightener turns zones into cuts with few entries, and dear ones. A cut with a
// needless entry is weak, and the next solution steps round one with a cheap entry.
//
// It allows one node after another, unless a class of the zone could then be
// computed. The nodes that it had to refuse are the entries. This is the greedy
// minimal landmark of Haslum, Slaney and Thiébaux (ICAPS 2012). It takes a pass
// over the whole graph, so one pass serves 64 zones, each in a bit of a word.
type tightener struct {
	g *graph
	// By node: where it is allowed, and where it is refused from the start.
	allowed, barred []lanes
	// watched holds, by node, a position among its children.
	watched []int32
	// By class: where the allowed nodes compute it, and where they must not.
	reached, doomed []lanes
	trail           []arrival
	inside          *set
	zone            zone
	// work counts the nodes visited.
	work int
}

// arrival records that a class became reached in some lanes.
type arrival struct {
	class int32
	lanes lanes
}

func newTightener(g *graph) *tightener {
	return &tightener{
		g:       g,
		allowed: make([]lanes, len(g.nodes)),
		barred:  make([]lanes, len(g.nodes)),
		watched: make([]int32, len(g.nodes)),
		reached: make([]lanes, g.classes()),
		doomed:  make([]lanes, g.classes()),
		inside:  newSet(g.classes()),
	}
}

// tighten returns a cut for each of up to maxLanes zones, with the same head, or
// nothing if ctx ends.
// The order lists all nodes; late ones are the likeliest to become entries.
//
// If values is not nil, the order must start with the nodes whose value is above
// negligible. Of those, only entries of the zone can be entries of its cut, so
// the values break the cut as much as they break the zone's.
func (t *tightener) tighten(ctx context.Context, zones []zone, order []int32, values []float64) []cut {
	all := t.reset(zones, values)
	nextCheck := t.work
	for _, n := range order {
		t.work++
		if t.work >= nextCheck {
			if ctx.Err() != nil {
				return nil
			}
			nextCheck = t.work + checkEvery
		}
		open := all &^ t.barred[n]
		if ready := t.ready(n, open); ready != 0 {
			open &^= t.reach(t.g.nodes[n].class, ready)
		}
		t.allowed[n] = open
	}
	cuts := make([]cut, len(zones))
	for lane, z := range zones {
		cuts[lane] = t.cutAt(z.head(), 1<<lane)
	}
	return cuts
}

func (t *tightener) reset(zones []zone, values []float64) (all lanes) {
	clear(t.allowed)
	clear(t.barred)
	clear(t.reached)
	clear(t.doomed)
	for i, z := range zones {
		lane := lanes(1) << i
		all |= lane
		t.inside.clear()
		t.inside.addAll(z)
		for _, c := range z {
			t.doomed[c] |= lane
			for _, n := range t.g.members[c] {
				if values != nil && values[n] > negligible && !t.inside.hasAny(t.g.nodes[n].children) {
					t.barred[n] |= lane
				}
			}
		}
	}
	return all
}

// ready returns those of the lanes in which n would newly compute its class. It
// starts at the child that last stood in the way, as a watched literal of a SAT
// solver does, so that a node of many children is not scanned for each of them.
func (t *tightener) ready(n int32, in lanes) lanes {
	node := &t.g.nodes[n]
	in &^= t.reached[node.class]
	if in == 0 {
		return 0
	}
	at := int(t.watched[n])
	for range node.children {
		t.work++
		in &= t.reached[node.children[at]]
		if in == 0 {
			t.watched[n] = int32(at)
			break
		}
		at++
		if at == len(node.children) {
			at = 0
		}
	}
	return in
}

// reach computes a class, and all that the allowed nodes make of it. In the
// lanes where that includes a doomed class it is undone, and the class is doomed
// too. It returns those lanes.
func (t *tightener) reach(class int32, in lanes) (refused lanes) {
	refused = in & t.doomed[class]
	if refused == in {
		return refused
	}
	t.reached[class] |= in
	t.trail = append(t.trail[:0], arrival{class, in})
	for i := 0; i < len(t.trail) && refused != in; i++ {
		from := t.trail[i]
		t.work += len(t.g.parents[from.class])
		for _, p := range t.g.parents[from.class] {
			live := from.lanes & t.allowed[p] &^ refused
			if live == 0 {
				continue
			}
			if ready := t.ready(p, live); ready != 0 {
				above := t.g.nodes[p].class
				refused |= ready & t.doomed[above]
				t.reached[above] |= ready
				t.trail = append(t.trail, arrival{above, ready})
			}
		}
	}
	if refused != 0 {
		for _, a := range t.trail {
			t.reached[a.class] &^= a.lanes & refused
		}
		t.doomed[class] |= refused
	}
	return refused
}

// cutAt grows a zone of unreached classes from head, until each of its entries
// has every child reached, and so is a node that was refused.
func (t *tightener) cutAt(head int32, lane lanes) cut {
	c := cut{head: head}
	t.inside.clear()
	t.inside.add(head)
	t.zone = append(t.zone[:0], head)
	for i := 0; i < len(t.zone); i++ {
		t.work += len(t.g.members[t.zone[i]])
		for _, n := range t.g.members[t.zone[i]] {
			switch k := t.unreachedChild(n, lane); {
			case k == none:
				c.entries = append(c.entries, n)
			case !t.inside.has(k):
				t.inside.add(k)
				t.zone = append(t.zone, k)
			}
		}
	}
	slices.Sort(c.entries)
	return c
}

// unreachedChild prefers a child that is in the zone already.
func (t *tightener) unreachedChild(n int32, lane lanes) int32 {
	child := none
	t.work += len(t.g.nodes[n].children)
	for _, k := range t.g.nodes[n].children {
		if t.inside.has(k) {
			return k
		}
		if child == none && t.reached[k]&lane == 0 {
			child = k
		}
	}
	return child
}
