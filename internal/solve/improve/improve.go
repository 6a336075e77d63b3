// Package improve looks for cheaper solutions of a [costshare.Problem].
package improve

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/planselect/planselect/internal/solve/branch"
	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/workers"
)

// Search is the state of a plan search.
type Search struct {
	pool   *workers.Pool
	rounds uint64
	Work   int
	Last   string
}

// New returns a search.
func New(pool *workers.Pool) *Search { return &Search{pool: pool} }

const roundWidth = 2

// Round tries a few times to beat the best solution.
func (s *Search) Round(ctx context.Context, r *costshare.Relaxation, best costshare.Solution, goal branch.Goal) costshare.Solution {
	goal.Cost = min(goal.Cost, best.Cost)
	probes := make([]branch.Probe, roundWidth)
	names := make([]string, roundWidth)
	uses := r.Uses(nil)
	bought := slices.Sorted(slices.Values(best.Bought))
	s.pool.Each(len(probes), func(i int) {
		random := rand.New(rand.NewPCG(s.rounds, uint64(i)))
		keep := keepLow + (keepHigh-keepLow)*random.Float64()
		if s.rounds == 0 {
			keep = 0
		}
		var rulings []costshare.Ruling
		for _, u := range uses {
			_, has := slices.BinarySearch(bought, u.Item)
			switch {
			case has && random.Float64() < keep*(1-bias+2*bias*u.Level):
				rulings = append(rulings, costshare.Ruling{Item: u.Item, Decision: costshare.Bought})
			case !has && u.Level == 0 && (s.rounds == 0 && i == 0 || s.rounds > 0 && random.Float64() < banChance):
				rulings = append(rulings, costshare.Ruling{Item: u.Item, Decision: costshare.Banned})
			}
		}
		names[i] = fmt.Sprintf("round %d keep %.2f", s.rounds, keep)
		probes[i] = branch.Dive(ctx, r, rulings, goal, random)
	})
	s.rounds++
	for i, p := range probes {
		s.Work += p.Work
		if p.Best.Cost < best.Cost {
			best, s.Last = p.Best, names[i]
		}
	}
	return best
}

const (
	keepLow   = 0.3
	keepHigh  = 0.8
	bias      = 0.3
	banChance = 0.0
)
