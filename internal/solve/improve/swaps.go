package improve

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/gap"
)

// coreFactor is the size of the core, over the number of items that the
// relaxation or the best solution uses.
const coreFactor = 3.0

// core returns the relaxation of the items that are in use or have the least reduced costs.
func core(r *costshare.Relaxation, a attempt) *costshare.Relaxation {
	uses := slices.DeleteFunc(slices.Clone(a.uses), func(u costshare.Use) bool { return u.Level > 0 || a.has(u.Item) })
	inUse := len(a.uses) - len(uses)
	slices.SortStableFunc(uses, func(u, v costshare.Use) int { return cmp.Compare(u.ReducedCost, v.ReducedCost) })
	var bans []costshare.Ruling
	for _, u := range uses[min(len(uses), int((coreFactor-1)*float64(inUse))):] {
		bans = append(bans, costshare.Ruling{Item: u.Item, Decision: costshare.Banned})
	}
	return r.Restrict(a.fixing, bans)
}

// swapper is a tabu search over the bought items (Glover, 1989). A step buys
// the item that gains most for its price, and sells those that lose least, until
// the basket fits the budget and could beat the best solution. So a step is a
// flip, or a swap of one item for several.
//
// Roots that stay short gain weight, as in the row weighting of Gao, Yao, Weise
// and Li (2015) for set covers. That drives the search out of local optima.
type swapper struct {
	*costshare.Basket
	random *rand.Rand
	// size is by item: its cost with its bytes at the relaxation's price.
	size []float64
	// freeAt is by item: the step from which it may be flipped again.
	freeAt []int
	step   int
	best   costshare.Solution
}

// swap searches the core for a given amount of work.
func swap(ctx context.Context, r *costshare.Relaxation, a attempt) result {
	r = core(r, a)
	if r == nil || r.Problem().Items() == 0 {
		return result{best: costshare.NoSolution(), work: a.allowance}
	}
	b := r.Problem().NewBasket(a.best)
	s := &swapper{Basket: b, random: a.random, size: make([]float64, len(b.Items)), freeAt: make([]int, len(b.Items)), best: a.best}
	for i, it := range b.Items {
		s.size[i] = it.Cost + r.BytePrice()*it.Held
	}
	for ; b.Work < a.allowance && ctx.Err() == nil; s.step++ {
		s.takeStep()
	}
	return result{best: s.best, work: b.Work + r.TakeWork()}
}

func (s *swapper) takeStep() {
	switch {
	case len(s.Short) > 0:
		s.flip(s.pickAmong(s.ItemsOf(s.Short[s.random.IntN(len(s.Short))])))
	case s.random.IntN(2) == 0:
		s.flip(s.pick(false))
	default:
		s.flip(s.pick(true))
		if i := s.pick(false); i >= 0 && s.pays(i) {
			s.flip(i)
		}
	}
	for {
		i := s.pick(true)
		forced := s.Held > s.Budget() || s.Least >= s.best.Cost*(1-gap.Tolerance)
		if i < 0 || !forced && (len(s.Short) > 0 || !s.pays(i)) {
			break
		}
		s.flip(i)
	}
	s.Stress()
}

// pays reports whether flipping an item lowers the cost, as far as the tables know.
func (s *swapper) pays(i int) bool {
	it := &s.Items[i]
	if it.Bought {
		return it.Change < it.Cost
	}
	return it.Change < -it.Cost
}

// pick returns the best item to sell or to buy that is not tabu, or −1.
func (s *swapper) pick(bought bool) int {
	best := -1
	for i := range s.Items {
		if s.Items[i].Bought == bought && s.better(i, best) {
			best = i
		}
	}
	s.Work += len(s.Items)/4 + 1
	return best
}

// pickAmong returns the best of some items to buy, or −1.
func (s *swapper) pickAmong(items []int32) int {
	best := -1
	for _, i := range items {
		if !s.Items[i].Bought && s.better(int(i), best) {
			best = int(i)
		}
	}
	return best
}

// better compares changes per size. Of two equals it takes the one left alone longer.
func (s *swapper) better(i, than int) bool {
	if s.freeAt[i] > s.step || than < 0 {
		return s.freeAt[i] <= s.step
	}
	a, b := s.Items[i].Change*s.size[than], s.Items[than].Change*s.size[i]
	return a < b || a == b && s.freeAt[i] < s.freeAt[than]
}

// An item that was just bought or sold is tabu for up to this many further steps.
const (
	keptSteps = 2
	soldSteps = 3
)

// flip flips an item, unless it is −1, and keeps the basket if it is the best so far.
func (s *swapper) flip(i int) {
	if i < 0 {
		return
	}
	s.Flip(i)
	if s.Items[i].Bought {
		s.freeAt[i] = s.step + 1 + s.random.IntN(keptSteps)
	} else {
		s.freeAt[i] = s.step + 2 + s.random.IntN(soldSteps)
	}
	if s.Cost < s.best.Cost*(1-gap.Tolerance) && s.Held <= s.Budget() {
		if found := s.Solution(); found.Cost < s.best.Cost {
			s.best = found
		}
	}
}
