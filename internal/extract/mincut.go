package extract

import (
	"context"
	"slices"
)

// network finds zones whose rows a solution breaks. Finding the worst is hard,
// but once each node is left with one child, it is an arc whose capacity is its
// value, and the worst zone is a minimum cut.
type network struct {
	*support
	// next is the child that each node's arc leads to. With none it leads out.
	next []int32
	// share is, per class, the part of its use that leads on to the target.
	share []float64

	flow    []float64
	visited *set
	// via is the node by which the search for a path came to each class.
	via []int32
}

func newNetwork(s *support) *network {
	nodes, classes := len(s.nodes), s.classes()
	return &network{support: s, next: make([]int32, nodes), share: make([]float64, classes),
		flow: make([]float64, nodes), visited: newSet(classes), via: make([]int32, classes)}
}

// aim points each node at the child most likely to lead to target. It returns
// the class that then sends most there, if that is more than target's own use.
func (w *network) aim(ctx context.Context, target int32) (sender int32) {
	clear(w.share)
	w.share[target] = 1
	for spread := true; spread && ctx.Err() == nil; {
		spread = false
		for c, members := range w.members {
			sent := 0.0
			for _, n := range members {
				sent += w.value[n] * w.point(n)
			}
			if int32(c) != target && sent > 0 {
				spread = spread || w.share[c] == 0
				w.share[c] = sent / w.use[c]
			}
		}
	}
	sender, most := none, w.use[target]+minViolation
	for c, share := range w.share {
		if sent := share * w.use[c]; sent > most {
			sender, most = int32(c), sent
		}
	}
	return sender
}

// point leads a node to its child of greatest share, and returns that share.
func (w *network) point(n int32) (share float64) {
	w.next[n] = none
	for _, k := range w.nodes[n].children {
		if w.share[k] > share {
			w.next[n], share = k, w.share[k]
		}
	}
	return share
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
