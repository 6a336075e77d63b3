package search

import (
	"context"
	"log/slog"

	"github.com/planselect/planselect/internal/solve/branch"
	"github.com/planselect/planselect/internal/solve/costshare"
	"github.com/planselect/planselect/internal/solve/extract"
	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/greedy"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// part is the search of one connected graph.
type part struct {
	*solver
	brief
	g       *rungraph.Graph
	planner *greedy.Planner
	best    Outcome
	// plan is the best plan, or nil.
	plan rungraph.Choice
	post func(cost, bound float64)
	log  *slog.Logger

	// Every plan costs a multiple of grain, and at most ceiling.
	grain   gap.Grain
	ceiling float64
}

// newPart finds a first plan and a first bound, each in about one pass.
func (s *solver) newPart(ctx context.Context, g *rungraph.Graph, b brief, post func(cost, bound float64)) *part {
	p := &part{solver: s, brief: b, g: g, planner: greedy.New(g), best: Outcome{Cost: infinity}, post: post, ceiling: infinity}
	p.log = s.loggerFor(g, b.depth)
	var hint rungraph.Choice
	if b.hint != nil {
		hint = g.ChoiceOf(b.hint)
	}
	var bound float64
	s.pool.Both(func() { p.planFirst(ctx, hint) }, func() { bound = reduce.PrivateCost(g) })
	p.raise(bound)
	return p
}

// planFirst makes the first plan. On a long cycle the greedy planner would price
// all of it again for each query, where the solver for e-graphs does so once.
func (p *part) planFirst(ctx context.Context, hint rungraph.Choice) {
	if hint == nil && p.Effort == Prove && p.isEGraph() {
		// An error will come again in the search, which reports it.
		plan, _, _ := p.runExtractor(ctx, extract.Options{Greedy: true})
		p.offer(plan)
	}
	if !p.best.Found() {
		p.offer(p.planner.Plan(ctx, hint))
	}
}

// search picks the solver for the part.
func (p *part) search(ctx context.Context) error {
	switch {
	case p.Effort == Greedy:
		return nil
	case p.Plain && p.library() != nil:
		return p.solvePlain(ctx)
	case p.done(ctx):
		return nil
	case p.isEGraph():
		return p.extract(ctx)
	case !p.Off.Runs(reduce.CostShares):
		return p.finish(ctx, costshare.Draft{Choice: p.g.NewChoice(), Disputed: rungraph.None})
	}
	return p.shareCosts(ctx)
}

// shareCosts is the search for parts with many shallow queries, a budget or
// latency bounds. Each step runs only if those before it have left a gap.
func (p *part) shareCosts(ctx context.Context) error {
	r := p.relax(ctx)
	if r == nil {
		return nil
	}

	// Bound by cost shares and search for plans, until much can be ruled out.
	rest := r.boundAndShrink(ctx)
	if !p.done(ctx) && r.budgetLooksSlack() {
		if err := r.searchWithoutBudget(ctx); err != nil {
			return err
		}
		rest = r.boundAndShrink(ctx)
	}
	if rest != nil {
		return p.searchWithin(ctx, rest)
	}

	// Where the shares have had to cut flows off, the e-graph solver may bound better.
	if !p.done(ctx) && r.unfolding.CutsFlows() && p.suitsExtraction() {
		if err := p.extract(ctx); err != nil {
			return err
		}
	}

	// Branch on the shared runs, in turns of growing length, with the plan search
	// beside it. A long search is worth a look at other ways.
	for tree := r.plantTree(ctx); tree.growing(ctx); {
		if err := tree.takeTurn(ctx); err != nil {
			return err
		}
		if a := tree.hasComeApart(ctx); a.g != nil {
			return p.searchApart(ctx, a)
		}
		// Or else a few hard parts would leave all others at their first plans.
		if tree.growing(ctx) {
			p.giveWay()
		}
	}
	if p.done(ctx) {
		return nil
	}

	// What is left of the gap comes from the requirements that the shares leave out.
	draft := r.unfolding.Draft(r.solution)
	if rest := r.pruneGraph(ctx, littleLess); rest != nil {
		return p.searchWithin(ctx, rest)
	}
	return p.finish(ctx, draft)
}

// finish solves the part as it is, with every requirement. The draft is
// where the bounds would have a plan go.
func (p *part) finish(ctx context.Context, draft costshare.Draft) error {
	if p.done(ctx) {
		return nil
	}
	p.giveWay()
	if p.library() != nil {
		if err := p.solveTuned(ctx); err != nil || p.done(ctx) {
			return err
		}
	}
	if p.forksOnShortCycle() {
		if err := p.extract(ctx); err != nil || p.done(ctx) {
			return err
		}
	}
	return p.branchOnEdges(ctx, draft)
}

// offer keeps a valid plan, which may be nil, if it is the cheapest so far.
func (p *part) offer(c rungraph.Choice) {
	if c == nil {
		return
	}
	if cost := p.g.Cost(c); cost < p.best.Cost {
		p.plan = c
		p.accept(p.g.Origins(c), cost)
	}
}

func (p *part) accept(edges []rungraph.EdgeID, cost float64) {
	p.best = Outcome{Edges: edges, Cost: cost, Bound: min(p.best.Bound, cost)}
	p.post(p.best.Cost, p.best.Bound)
}

// raise keeps a bound if it is the highest so far.
func (p *part) raise(bound float64) {
	if gap.Closed(p.best.Cost, bound) {
		bound = p.best.Cost
	}
	if bound > p.best.Bound {
		p.best.Bound = bound
		p.post(p.best.Cost, bound)
	}
}

func (p *part) toBeat() float64 { return min(p.best.Cost, p.cutoff) }

func (p *part) done(ctx context.Context) bool {
	return gap.Within(p.toBeat(), p.best.Bound, p.Gap) || p.Effort == AnyPlan && p.best.Found() || ctx.Err() != nil
}

// goal says which plans are still of interest.
func (p *part) goal() branch.Goal {
	return branch.Goal{Cost: p.toBeat(), Ceiling: p.ceiling, Gap: p.Gap, Grain: p.grain}
}

// measureCosts finds the cost of everything, which no plan exceeds, and the grain of the costs.
func (p *part) measureCosts() {
	costs := p.g.Costs()
	p.ceiling = 0
	for cost := range costs {
		p.ceiling += cost
	}
	if p.Off.Runs(reduce.Grain) && p.best.Found() {
		p.grain = gap.GrainOf(costs, p.best.Cost)
	}
}
