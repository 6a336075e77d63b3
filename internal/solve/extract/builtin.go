package extract

import (
	"context"
	"math"
)

// Rounds of local search: between other steps, and when no stage follows.
const (
	quickRounds = 10
	longRounds  = 500
)

// searchAndAscend is the first stage, which needs no solver. It repeats while
// reduced costs rule out a tenth of the nodes.
func (p *part) searchAndAscend(ctx context.Context) error {
	for again := true; again && p.open(ctx); {
		p.search(ctx, 1)
		if p.passes.has(DualAscent) && p.open(ctx) {
			p.dual = ascend(ctx, p.g)
			p.raise(p.dual.bound)
			p.offer(p.searcher.follow(ctx, p.dual.reduced))
		}
		p.search(ctx, quickRounds)
		if !p.open(ctx) {
			break
		}
		hopeless := p.hopelessNodes()
		if again = 10*len(hopeless) >= len(p.g.nodes); again {
			p.drop(ctx, hopeless)
		}
	}
	if p.highs == nil {
		p.search(ctx, longRounds)
	}
	return nil
}

func (p *part) search(ctx context.Context, rounds int) {
	for ; rounds > 0 && p.passes.has(LocalSearch) && p.open(ctx); rounds-- {
		p.offer(p.searcher.perturb(ctx))
	}
}

// drop removes hopeless nodes and reduces what is left.
func (p *part) drop(ctx context.Context, nodes []int32) {
	for _, n := range nodes {
		p.g.nodes[n].dropped = true
	}
	if p.g.reduce(ctx, p.passes) {
		p.restart()
	} else {
		p.raise(math.Inf(1))
	}
}
