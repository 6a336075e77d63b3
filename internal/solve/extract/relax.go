package extract

import (
	"context"

	"github.com/planselect/planselect/internal/solve/highs"
)

// The relaxation gives way to the MIP after stallRounds rounds that together
// close less than stallShare of the gap.
const (
	stallRounds = 10
	stallShare  = 0.05
)

// relax is the second stage. It solves the linear relaxation, starting with no
// zones and adding those whose rows each solution breaks.
func (p *part) relax(ctx context.Context) error {
	if !p.passes.has(Relaxation) {
		return nil
	}
	m := newModel(p.g, p.costToBeat())
	session, err := p.highs.Open(&m.Problem)
	if err != nil {
		return err
	}
	defer session.Close()
	var bounds []float64
	for p.open(ctx) && !p.stalled(bounds) {
		s, err := session.Solve(ctx, highs.Options{})
		if err != nil || s.Status != highs.Optimal {
			return err
		}
		p.dual = m.dualOf(s.Duals)
		bounds = append(bounds, p.dual.bound)
		p.raise(p.dual.bound)
		p.round(ctx, s.Values)
		p.search(ctx, quickRounds)
		if !p.open(ctx) {
			break
		}
		used := newSupport(p.g, s.Values)
		broken := append(used.brokenEdges(), used.brokenZones(ctx, p.dual.reduced)...)
		if len(broken) == 0 {
			break
		}
		p.zones = append(p.zones, broken...)
		if err := session.AddRows(m.addZones(broken)); err != nil {
			return err
		}
	}
	return nil
}

func (p *part) stalled(bounds []float64) bool {
	last := len(bounds) - 1
	if last < stallRounds {
		return false
	}
	earlier := bounds[last-stallRounds]
	return bounds[last]-earlier < stallShare*(p.costToBeat()-earlier)
}

// round offers the plans that a solution suggests. The solution may be
// fractional, and may have cycles.
func (p *part) round(ctx context.Context, values []float64) {
	weights := p.g.costs()
	for n := range weights {
		if values[n] > 1-negligible {
			weights[n] = 0
		} else {
			// The nudge lets the solution steer among free nodes too.
			weights[n] = (weights[n] + nudge*p.cost) * (1 - values[n])
		}
	}
	// If the solution is a plan, this is that plan.
	p.offer(p.searcher.consider(p.g.planOf(newDerivation(p.g).cheapestTrees(weights).best)))
	p.offer(p.searcher.follow(ctx, weights))
}
