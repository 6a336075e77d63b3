package costshare

import (
	"math"
	"slices"
)

// buyer is a root in the market. Its unit of flow is a mix of trees.
type buyer struct {
	trees []tree
	// stirred is set if its prices have changed since its last turn.
	stirred bool
}

type tree struct {
	// arcs is in order.
	arcs   []int32
	weight float64
}

// shiftsPerTurn bounds the pairwise Frank-Wolfe steps for each new tree.
const shiftsPerTurn = 6

// respond moves a root's flow from its dearest trees to its cheapest.
func (s *Sharing) respond(root int) {
	b := &s.market.buyers[root]
	b.stirred = false
	s.measure(root, s.market.price)
	arcs := s.cheapestTree(root)
	if !slices.ContainsFunc(b.trees, func(t tree) bool { return slices.Equal(t.arcs, arcs) }) {
		b.trees = append(b.trees, tree{arcs: arcs})
	}
	for range shiftsPerTurn {
		if !s.shift(b) {
			break
		}
	}
	s.listItems(root)
	b.trees = slices.DeleteFunc(b.trees, func(t tree) bool { return t.weight == 0 })
}

// cheapestTree returns the arcs of the tree that measure has just priced.
func (s *Sharing) cheapestTree(root int) []int32 {
	var arcs []int32
	for stack := []int32{s.start[root]}; len(stack) > 0; {
		i := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; i != 0 {
			arcs, stack = append(arcs, s.best[i]), append(stack, s.steps[i].sibling, s.next[s.best[i]])
		}
	}
	slices.Sort(arcs)
	return arcs
}

// shift moves flow from the dearest tree in use to the cheapest, until their
// prices meet. It reports false if they already do.
func (s *Sharing) shift(b *buyer) bool {
	var cheapest, dearest *tree
	least, most := math.Inf(1), -1.0
	for i := range b.trees {
		t, price := &b.trees[i], 0.0
		for _, a := range t.arcs {
			price += s.market.price[a]
		}
		if price < least {
			cheapest, least = t, price
		}
		if price > most && t.weight > 0 {
			dearest, most = t, price
		}
	}
	if most-least <= rounding*most {
		return false
	}
	weight := min(dearest.weight, (most-least)/s.stiffnessBetween(cheapest.arcs, dearest.arcs))
	cheapest.weight, dearest.weight, b.stirred = cheapest.weight+weight, dearest.weight-weight, true
	s.addFlow(dearest.arcs, -weight)
	s.addFlow(cheapest.arcs, weight)
	return true
}

// stiffnessBetween sums over the arcs that only one of two trees has.
func (s *Sharing) stiffnessBetween(p, q []int32) (total float64) {
	for len(p) > 0 || len(q) > 0 {
		switch {
		case len(q) == 0 || len(p) > 0 && p[0] < q[0]:
			total, p = total+s.market.stakes[p[0]].stiffness, p[1:]
		case len(p) == 0 || q[0] < p[0]:
			total, q = total+s.market.stakes[q[0]].stiffness, q[1:]
		default:
			p, q = p[1:], q[1:]
		}
	}
	return total
}

func (s *Sharing) addFlow(arcs []int32, weight float64) {
	for _, a := range arcs {
		s.market.stakes[a].flow += weight
		s.reprice(a)
	}
}
