// Package improve is the plan search: it looks for cheaper sets of bought items
// for a [costshare.Problem], and proves nothing.
//
// It has two kinds of move. Swaps are quick, and suit flat problems such as
// covers and facilities. A dive keeps a part of the best solution and solves for
// the rest by cost shares, which also suits nested runs, keeps and latency bounds.
// The kind that has found better solutions for less work gets more turns.
package improve

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/planselect/planselect/internal/solve/branch"
	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/workers"
)

// Search is the state of a plan search.
type Search struct {
	pool  *workers.Pool
	moves []move
	// attempts counts those made, and seeds the next.
	attempts int
	// Work counts the steps taken. Finder names the move that found the best solution.
	Work   int
	Finder string
}

type move struct {
	name string
	run  func(context.Context, *costshare.Relaxation, attempt) result
	// tries counts its attempts. debt is the work spent on it, of which each success forgives most.
	tries, debt int
}

// attempt is what one run of a move is given.
type attempt struct {
	goal branch.Goal
	// best has its items in order.
	best   costshare.Solution
	fixing *costshare.Fixing
	uses   []costshare.Use
	random *rand.Rand
	// first is set for a move's first attempt. allowance is the work that it should take.
	first     bool
	allowance int
}

func (a attempt) has(item costshare.Item) bool {
	_, ok := slices.BinarySearch(a.best.Bought, item)
	return ok
}

type result struct {
	best costshare.Solution
	work int
}

// New returns a search for a problem and its restrictions.
func New(p *costshare.Problem, pool *workers.Pool) *Search {
	s := &Search{pool: pool, moves: []move{{name: "dive", run: dive}}}
	if p.SuitsBasket() {
		s.moves = append(s.moves, move{name: "swaps", run: swap})
	}
	return s
}

const (
	// roundWidth is the number of attempts in a round, which can run at once.
	roundWidth = 2
	// An attempt should take about as long as this many passes over the problem.
	passesPerAttempt = 100
)

// Round makes a few attempts to beat the best solution, and returns the best.
func (s *Search) Round(ctx context.Context, r *costshare.Relaxation, best costshare.Solution, goal branch.Goal) costshare.Solution {
	goal.Cost = min(goal.Cost, best.Cost)
	best.Bought = slices.Sorted(slices.Values(best.Bought))
	common := attempt{goal: goal, best: best, fixing: r.FixByReducedCost(goal.Most()), allowance: passesPerAttempt * r.Problem().Size()}
	common.uses = r.Uses(common.fixing)
	s.Work += r.Problem().Size()

	var chosen [roundWidth]*move
	var attempts [roundWidth]attempt
	for i := range chosen {
		chosen[i] = s.next(best)
		attempts[i] = common
		attempts[i].random, attempts[i].first = rand.New(rand.NewPCG(uint64(s.attempts), 0)), chosen[i].tries == 0
		s.attempts++
		chosen[i].tries++
		chosen[i].debt += common.allowance
	}
	var results [roundWidth]result
	s.pool.Each(roundWidth, func(i int) { results[i] = chosen[i].run(ctx, r, attempts[i]) })

	for i, found := range results {
		s.Work += found.work
		chosen[i].debt += found.work - common.allowance
		if found.best.Cost < goal.Cost {
			chosen[i].debt /= forgiveness
		}
		if found.best.Cost < best.Cost {
			best, s.Finder = found.best, chosen[i].name
		}
	}
	return best
}

// forgiveness divides a move's debt when it succeeds.
const forgiveness = 4

// next returns the move with the least debt. Only a dive can start from no solution.
func (s *Search) next(best costshare.Solution) *move {
	least := &s.moves[0]
	for i := range s.moves {
		if m := &s.moves[i]; m.debt < least.debt && !math.IsInf(best.Cost, 1) {
			least = m
		}
	}
	return least
}
