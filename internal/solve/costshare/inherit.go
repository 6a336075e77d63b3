package costshare

// inherit takes the shares, penalties and trees that survive a restriction.
func (r *Relaxation) inherit(parent *Relaxation, x *restriction) {
	if r.p.budgeted() {
		r.bytePrice = parent.bytePrice
	}
	for s, from := range x.stakeFrom {
		r.stakes[s].share, r.stakes[s].penalty = parent.stakes[from].share, parent.stakes[from].penalty
	}
	h := heir{restriction: x}
	for i, from := range x.rootFrom {
		r.mixes[i].pays = parent.mixes[from].pays
		r.mixes[i].trees = h.treesOf(&r.p.roots[i], &parent.p.roots[from], parent.mixes[from].trees)
	}
}

// heir carries trees over to a restricted problem.
type heir struct {
	*restriction
	// moved is by stake of the old root: its term in the new one, or noTerm.
	moved  []term
	trees  slab[weightedTree]
	stakes slab[term]
}

// treesOf returns the trees that are still possible, with weights that add up to 1.
func (h *heir) treesOf(now, old *root, trees []weightedTree) []weightedTree {
	h.moved = resized(h.moved, old.stakes.len())
	for t := range h.moved {
		h.moved[t] = noTerm
	}
	for t, s := range h.stakeFrom[now.stakes.first:now.stakes.end] {
		h.moved[s-old.stakes.first] = term(t)
	}
	const roomToGrow = 2
	kept, total := h.trees.take(len(trees)+roomToGrow), 0.0
	for _, t := range trees {
		if carried := h.carry(old, t); carried.cost < infinity {
			kept = append(kept, carried)
			total += t.weight
		}
	}
	for i := range kept {
		kept[i].weight /= total
	}
	return kept
}

// carry returns a tree in the new root's terms. Its cost is +Inf if it has lost a stake.
func (h *heir) carry(old *root, t weightedTree) weightedTree {
	carried := weightedTree{weight: t.weight, cost: t.cost, stakes: h.stakes.take(len(t.stakes))}
	for _, s := range t.stakes {
		switch item := h.from.stakesOf(old)[s]; {
		case h.moved[s] != noTerm:
			carried.stakes = append(carried.stakes, h.moved[s])
		case h.open[item]:
			carried.cost = infinity
		default:
			carried.cost += h.price[item]
		}
	}
	return carried
}

// slab cuts many small slices from a few large ones.
type slab[T any] struct {
	free []T
	// taken counts the elements handed out, and sizes the next large slice.
	taken int
}

// take returns an empty slice with room for n.
func (s *slab[T]) take(n int) []T {
	const least, most = 32, 2048
	if len(s.free) < n {
		s.free = make([]T, max(n, min(max(s.taken, least), most)))
	}
	piece := s.free[:0:n]
	s.free = s.free[n:]
	s.taken += n
	return piece
}
