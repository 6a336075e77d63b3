package selection

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/planselect/planselect/costs"
	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/greedy"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/search"
	"github.com/planselect/planselect/memo"
)

// incumbent is the start plan as a valid plan of today's memo.
//
// It is held outside the search, whose graph keeps some optimum but may lack this
// plan. The search is asked only for a plan that is cheaper by the margin.
type incumbent struct {
	plan     memo.Plan
	cost     float64
	repaired bool
}

// carryStart takes the start plan to the memo. If it is still whole and valid, it
// is the incumbent.
func (j *job) carryStart() error {
	var err error
	if j.carried, err = j.m.Carry(j.Start); err != nil {
		return fmt.Errorf("the start plan: %w", err)
	}
	if j.m, err = withSetupPaid(j.m, j.Start); err != nil {
		return err
	}
	priced, invalid := costs.PlanCost(j.m, j.carried)
	if invalid == nil && j.meetsRequire(j.carried) {
		j.incumbent = &incumbent{plan: j.carried, cost: priced.Total}
	}
	return nil
}

// withSetupPaid waives the set-up of all that a plan of another memo runs, even
// for a query that is gone.
func withSetupPaid(m *memo.Memo, plan memo.Plan) (*memo.Memo, error) {
	for id := range memo.CandidateID(m.NumCandidates()) {
		if m.Candidate(id).Setup > 0 {
			return m.WithSetupPaid(candidatesOf(m, plan)...)
		}
	}
	return m, nil
}

// candidatesOf returns the candidates that m has of a plan of another memo.
func candidatesOf(m *memo.Memo, plan memo.Plan) []memo.CandidateID {
	var ids []memo.CandidateID
	for _, key := range keysOf(plan) {
		if id, ok := m.FindCandidate(key); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

func (j *job) meetsRequire(plan memo.Plan) bool {
	return !slices.ContainsFunc(j.Require, func(use Use) bool { return !use.holdsIn(plan) })
}

func (u Use) holdsIn(plan memo.Plan) bool {
	under := make([]bool, len(plan.Runs))
	under[plan.Roots[u.Query]] = true
	for id, run := range slices.Backward(plan.Runs) {
		if !under[id] {
			continue
		}
		if run.Candidate == u.Candidate {
			return true
		}
		for _, producer := range run.Inputs {
			under[producer] = true
		}
	}
	return false
}

// resume returns the graph and the options for a search from the start plan,
// which it repairs if need be.
func (j *job) resume(ctx context.Context, g *rungraph.Graph) (*rungraph.Graph, search.Options, error) {
	o := j.searchOptions()
	choice, faithful := choiceOf(g, j.carried)
	if !faithful && j.incumbent == nil && j.MinImprovement > 0 {
		// The repair would replace what the build left out, for however small a gain.
		var err error
		if g, err = j.build(ctx, reduce.Reductions(), nil); err != nil {
			return nil, o, err
		}
		choice, _ = choiceOf(g, j.carried)
	}
	o.Start = edgesOf(choice)
	if j.incumbent == nil {
		repaired, err := j.repair(ctx, g, choice)
		if err != nil {
			return nil, o, err
		}
		if repaired != nil {
			o.Start = g.Origins(repaired)
			j.incumbent = &incumbent{plan: g.Plan(repaired), cost: g.Cost(repaired), repaired: true}
		}
	}
	if j.incumbent != nil {
		o.Cutoff = j.cutoff()
	}
	return g, o, nil
}

// repairGap is the gap at which a repair is good enough. The search goes on from it.
const repairGap = 1e-3

// repair returns a valid plan that changes little of a broken one, or nil.
//
// It first plans the queries that have no valid plan around those that do. If
// that fails, as when the plan has outgrown the budget, it takes the best plan
// that keeps nothing new.
func (j *job) repair(ctx context.Context, g *rungraph.Graph, broken rungraph.Choice) (rungraph.Choice, error) {
	if repaired := greedy.New(g).Repair(ctx, broken); repaired != nil {
		if _, lacks := j.lackingPin(g, repaired); !lacks {
			return repaired, nil
		}
	}
	had := candidatesOf(j.m, j.Start)
	slices.Sort(had)
	within := withoutKept(g, func(id memo.CandidateID) bool {
		_, old := slices.BinarySearch(had, id)
		return !old && !j.m.Candidate(id).Pinned
	})
	if within == nil {
		return nil, nil
	}
	ctx, cancel := shareTime(ctx, 2)
	defer cancel()
	o := j.searchOptions()
	o.Start, o.Gap, o.Progress = edgesOf(broken), max(j.Gap, repairGap), nil
	outcome, err := j.solve(ctx, within, o)
	if err != nil || !outcome.Found() {
		return nil, err
	}
	return g.ChoiceOf(outcome.Edges), nil
}

// withoutKept returns the graph less some kept candidates, or nil if a query
// cannot do without them.
func withoutKept(g *rungraph.Graph, drop func(memo.CandidateID) bool) *rungraph.Graph {
	gone := make([]bool, len(g.Nodes))
	for v := range g.Nodes {
		gone[v] = isKept(g, rungraph.NodeID(v)) && drop(g.Nodes[v].Candidate)
	}
	dropped := make([]bool, len(g.Edges))
	for e := range g.Edges {
		dropped[e] = gone[g.Edges[e].To]
	}
	return g.Without(dropped)
}

func isKept(g *rungraph.Graph, v rungraph.NodeID) bool {
	n := &g.Nodes[v]
	return n.Kind == rungraph.Run && g.Memo.Candidate(n.Candidate).Placement.Materialization == memo.Kept
}

// cutoff returns the cost under which a plan replaces the incumbent.
func (j *job) cutoff() float64 { return j.incumbent.cost * (1 - j.MinImprovement) }

func (j *job) beats(cost float64) bool { return !gap.Closed(j.cutoff(), cost) }

// keepOrReplace chooses between the incumbent and what a search gave.
func (j *job) keepOrReplace(a answer, err error) (answer, error) {
	if err != nil && !errors.Is(err, ErrNoPlanFound) {
		return a, err
	}
	if err == nil && j.beats(a.objective) {
		return a, nil
	}
	if math.IsInf(a.bound, 1) {
		a.bound = j.cutoff() // the search has shown no more than that nothing beats it
	}
	return answer{plan: j.incumbent.plan, objective: j.incumbent.cost, bound: min(a.bound, j.incumbent.cost)}, nil
}

// keptForGood reports whether a result is the incumbent, with all the proof that
// the options ask for.
func (j *job) keptForGood(r *Result) bool {
	return j.incumbent != nil && j.MinImprovement > 0 && !j.beats(r.Cost) && gap.Within(j.cutoff(), r.Bound, j.Gap+tolerance)
}
