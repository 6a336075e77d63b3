package extract

import "slices"

// A zone is a set of classes. The first of them that a plan computes reads none
// of the others. So a plan that uses the zone's head has one of its entries:
// the nodes of the zone's classes with no child in the zone. If the head is a
// root, every plan has one, and the entries are what planners call a landmark.
type zone []int32

func (z zone) head() int32 { return z[0] }

// entries appends the entries of z, whose classes must be those in inside.
func (g *graph) entries(to []int32, z zone, inside *set) []int32 {
	for _, c := range z {
		for _, n := range g.members[c] {
			if !inside.hasAny(g.nodes[n].children) {
				to = append(to, n)
			}
		}
	}
	return to
}

// edgeZones returns the zone {c, k} for each class k that c reads. Its row says
// that the nodes of c that read k are, together, at most x[k].
func (g *graph) edgeZones(c int32) []zone {
	var children []int32
	for _, n := range g.members[c] {
		children = append(children, g.nodes[n].children...)
	}
	slices.Sort(children)
	var zones []zone
	for _, k := range slices.Compact(children) {
		zones = append(zones, zone{c, k})
	}
	return zones
}
