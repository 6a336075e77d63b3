package extract

import (
	"context"
	"math"
)

const (
	// batchSize is the number of subproblems evaluated side by side. It is fixed, so
	// that the tree does not depend on the number of workers.
	batchSize = 4
	// A subproblem is branched on after a round that closes less than this share of its gap.
	subproblemStall = 0.3
)

// branching is the last stage, branch and cut (Padberg and Rinaldi, SIAM Review
// 33, 1991). Given time it solves any part.
type branching struct {
	tree
	pseudoCosts
	// searchers has one for each place in a batch.
	searchers [batchSize]*searcher
	// nextDetour is the part's work at which a neighbourhood is searched again.
	nextDetour int
}

// outcome is what the evaluation of a subproblem found.
type outcome struct {
	// relaxation is nil if no plan of interest is left in the subproblem.
	relaxation *relaxation
	bound      float64
	work       int
}

func (*branching) name() string { return "branch and cut" }

func newBranching(p *part, root *relaxation) *branching {
	b := &branching{pseudoCosts: newPseudoCosts(p.g), nextDetour: 2 * p.work}
	for i := range b.searchers {
		b.searchers[i] = newSearcher(p.g, uint64(i+1))
	}
	if root.propagate(p.g) {
		b.branch(p, root, p.bound)
	}
	return b
}

func (b *branching) step(ctx context.Context, p *part) stage {
	if p.steinerIsDue() {
		return &steiner{}
	}
	batch := b.nextBatch(p)
	outcomes := make([]outcome, len(batch))
	p.together(
		func() {
			p.pool.Each(len(batch), func(i int) { outcomes[i] = p.evaluate(ctx, batch[i], b.searchers[i]) })
		},
		func() { p.search(ctx, len(batch)) },
	)
	for _, s := range b.searchers {
		p.offer(p.searcher.consider(s.best))
	}
	var latest *relaxation
	for i, o := range outcomes {
		p.work += o.work
		b.learn(batch[i].decision, min(o.bound, p.limit())-batch[i].bound)
		if !p.rulesOut(o.bound) {
			latest = o.relaxation
			b.branch(p, o.relaxation, o.bound)
		}
	}
	p.raise(b.bound())

	if latest == nil || p.work < b.nextDetour || !p.open(ctx) {
		return b
	}
	b.nextDetour = p.work + p.work/2
	return p.searchNear(latest.values(), p.work/8, b)
}

func (b *branching) nextBatch(p *part) []*subproblem {
	var batch []*subproblem
	for len(batch) < batchSize && b.size() > 0 {
		if s := b.take(); !p.rulesOut(s.bound) {
			batch = append(batch, s)
		}
	}
	return batch
}

// branch splits the plans of a relaxation in two. If it has only one, it offers that.
func (b *branching) branch(p *part, r *relaxation, bound float64) {
	d, ok := b.choose(r)
	if !ok {
		p.offer(p.searcher.prefer(func(n int32) bool { return !r.banned[n] }))
		return
	}
	p.branches.Add(1)
	for _, side := range []decision{d.opposite(), d} {
		b.add(&subproblem{parent: r, decision: side, bound: bound, rank: p.grain.RoundUp(bound, p.cost)})
	}
}

// evaluate runs the cutting-plane method on a subproblem, and leaves the plans
// that it finds with the searcher. It does not change p.
func (p *part) evaluate(ctx context.Context, s *subproblem, searcher *searcher) outcome {
	o := outcome{bound: math.Inf(1)}
	r := s.parent.clone()
	s.decision.apply(p.g, r.restriction)
	bounds := history{s.bound}
	for r.propagate(p.g) {
		if bounds.stalled(p.limit(), 1, subproblemStall) || ctx.Err() != nil {
			searcher.round(ctx, r.values())
			o.relaxation, o.bound = r, bounds.best()
			break
		}
		o.work += r.iterate(ctx, roundIterations)
		d := r.dual()
		if p.rulesOut(d.bound) {
			break
		}
		bounds.add(d.bound)
		p.fixByReducedCost(d, r.banned)
		r.deleteIdleCuts()
		r.addCuts(r.separate(ctx, p.pool, d.reduced))
	}
	return o
}
