package promql

// joinSizes adds the least sizes that serve several readers, where none of
// theirs does. Only Count-Min has more than one parameter. The rest of the sizes
// rule needs no candidate: an estimate accepts any sketch that is large enough.
func joinSizes(sp *space) {
	largest := func(a, b sizing) sizing {
		return sizing{Size: Size{Width: max(a.Width, b.Width), Depth: max(a.Depth, b.Depth), Heap: max(a.Heap, b.Heap)}}
	}
	for _, s := range sp.states.all() {
		if s.family == CountMin {
			for _, size := range joins(s.sizes.items, itself, largest, maxJoins) {
				s.sizes.add(size)
			}
		}
	}
}
