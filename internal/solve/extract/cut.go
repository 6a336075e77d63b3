package extract

// A zone is a set of classes, the first of which is its head. Whichever of them
// a plan computes first reads none of the others. So a plan that uses the head
// has one of the zone's entries: the nodes of its classes with no child in it.
type zone []int32

func (z zone) head() int32 { return z[0] }

// A cut is what a zone says of every plan, with x for what is chosen or used:
//
//	Σ x[n] over the entries  ≥  x[head]
//
// If the head is a root, every plan has one of the entries, and they are what
// AI planning calls a landmark.
type cut struct {
	head int32
	// entries is sorted, so the nodes of one class stand together.
	entries []int32
}

// violation returns by how much the values of the nodes break the cut.
func (g *graph) violation(c cut, values []float64) float64 {
	return sumAt(values, g.members[c.head]) - sumAt(values, c.entries)
}
