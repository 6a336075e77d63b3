package selection

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/gap"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/search"
	"github.com/planselect/planselect/memo"
)

// A pinned kept candidate is a root of the run graph. Any other runs only if some
// root depends on it, and the graph cannot say "some". So the search first ignores
// such a loose pin. If its plan lacks it, each root in turn is made to require it.

// solve searches a graph for a plan that has every pin.
func (j *job) solve(ctx context.Context, g *rungraph.Graph, o search.Options) (search.Outcome, error) {
	if len(j.loosePins()) == 0 {
		return j.solveGraph(ctx, g, o)
	}
	o.Progress = nil // it would tell of plans without the pins
	half, cancel := shareTime(ctx, 2)
	defer cancel()
	relaxed, err := j.solveGraph(half, g, o)
	if err != nil || !relaxed.Found() {
		return relaxed, err
	}
	pin, lacks := j.lackingPin(g, g.ChoiceOf(relaxed.Edges))
	if !lacks {
		return relaxed, nil
	}
	best, bound := search.Outcome{Cost: math.Inf(1)}, math.Inf(1)
	o.Start = relaxed.Edges
	ways := waysToRun(g, pin)
	for i, way := range ways {
		if gap.Within(best.Cost, relaxed.Bound, o.Gap) || ctx.Err() != nil {
			bound = relaxed.Bound
			break
		}
		share, cancel := shareTime(ctx, len(ways)-i)
		outcome, err := j.solve(share, way.required(g), o)
		cancel()
		if err != nil {
			return outcome, err
		}
		if outcome.Cost < best.Cost {
			best = outcome
			if o.Cutoff == 0 || best.Cost < o.Cutoff {
				o.Cutoff = best.Cost
			}
		}
		bound = min(bound, outcome.Bound)
	}
	best.Bound = min(max(bound, relaxed.Bound), best.Cost)
	return best, nil
}

func (j *job) loosePins() []memo.CandidateID {
	return slices.DeleteFunc(slices.Clone(j.m.Pinned()), func(id memo.CandidateID) bool {
		return j.m.Candidate(id).Placement.Materialization == memo.Kept
	})
}

// lackingPin returns a loose pin that a plan does not run, if there is one.
func (j *job) lackingPin(g *rungraph.Graph, plan rungraph.Choice) (memo.CandidateID, bool) {
	for _, pin := range j.loosePins() {
		nodes, _ := g.Selected(plan)
		if !slices.ContainsFunc(nodes, func(v rungraph.NodeID) bool { return runsPin(g, v, pin) }) {
			return pin, true
		}
	}
	return -1, false
}

// runsPin reports whether a node is a run of a pin, or of a copy that passes tags on.
func runsPin(g *rungraph.Graph, v rungraph.NodeID, pin memo.CandidateID) bool {
	n := &g.Nodes[v]
	return n.Kind == rungraph.Run && (n.Candidate == pin || g.Memo.Origin(n.Candidate) == pin)
}

// way is a root, by its index, and a candidate that it can depend on.
type way struct {
	root      int
	candidate memo.CandidateID
}

func waysToRun(g *rungraph.Graph, pin memo.CandidateID) []way {
	var ways []way
	walker := rungraph.NewWalker(g)
	for i, r := range g.Roots {
		first := len(ways)
		for _, v := range walker.Reach(r.Node, func(rungraph.NodeID) bool { return true }) {
			if w := (way{i, g.Nodes[v].Candidate}); runsPin(g, v, pin) && !slices.Contains(ways[first:], w) {
				ways = append(ways, w)
			}
		}
	}
	return ways
}

// required returns g with the root made to depend on the candidate.
func (w way) required(g *rungraph.Graph) *rungraph.Graph {
	roots := slices.Clone(g.Roots)
	roots[w.root].Required = append(slices.Clip(roots[w.root].Required), w.candidate)
	return g.WithRoots(roots, g.MaxHeld)
}

// conflict explains why an unreduced graph has no plan.
func (j *job) conflict(ctx context.Context, g *rungraph.Graph) *Conflict {
	o, loose := j.searchOptions(), j.loosePins()
	if len(loose) == 0 {
		return explainConflict(ctx, g, o)
	}
	o.Effort, o.Progress = search.AnyPlan, nil
	if without, err := search.Solve(ctx, g, o); err == nil && without.Infeasible() {
		return explainConflict(ctx, g, o)
	}
	conflict := new(Conflict)
	for _, pin := range loose {
		d := Demand{Kind: Pinned, Query: -1, Candidate: pin}
		d.Description = "no plan for the queries and their requirements meets " + describe(j.m, d, "")
		if len(conflict.Demands) > 0 {
			d.Description = "together with " + describe(j.m, d, "")
		}
		conflict.Demands = append(conflict.Demands, d)
	}
	return conflict
}
