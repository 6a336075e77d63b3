package selection

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/search"
	"github.com/planselect/planselect/memo"
)

// NextBest returns the best plan, and after it up to k more that differ in what
// they keep. Each is the cheapest that, for every plan before it, does without
// some kept candidate of that plan. So none is an earlier plan with one more view.
// Its status and bound are about such plans only.
//
// There are fewer if no more exist, or if the time limit, which covers the whole
// call, ends first. Of a start plan, only the set-up costs that it has paid count.
// With no plan at all, the error is that of [Select].
func NextBest(ctx context.Context, m *memo.Memo, k int, o Options) ([]Result, error) {
	if k < 0 {
		return nil, fmt.Errorf("the number of next best plans is %d, which is negative", k)
	}
	ctx, cancel := limitTime(ctx, o.TimeLimit)
	defer cancel()
	j, err := newSurvey(m, o)
	if err != nil {
		return nil, err
	}
	// A dominated candidate may be the best once its better is left out.
	g, err := j.build(ctx, append(slices.Clip(j.off), reduce.Dominance), nil)
	if err != nil {
		return nil, err
	}
	r := &ranking{job: j, g: g, open: []*region{{}}, made: map[string]bool{}, floor: math.Inf(1)}
	var results []Result
	for len(results) <= k {
		best, err := r.next(ctx, k-len(results))
		if err != nil {
			return nil, err
		}
		if !best.Found() && len(results) > 0 {
			break
		}
		result, err := j.resultOf(ctx, g, best)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// ranking is a best-first search over sets of kept candidates to do without. If a
// region's best plan keeps all that a listed plan does, say a and b, the region
// splits into one that also does without a, and one without b.
type ranking struct {
	*job
	g *rungraph.Graph
	// listed holds what each plan so far keeps.
	listed         [][]memo.CandidateID
	open, searched []*region
	made           map[string]bool
	// floor is the least bound of the regions that gave no plan.
	floor float64
}

// region is the plans that do without some kept candidates.
type region struct {
	without []memo.CandidateID
	// Until the region is searched, its outcome has only a bound, and edges to start from.
	search.Outcome
	isSearched bool
	keeps      []memo.CandidateID
}

// promise is the least that the region's plan may turn out to cost.
func (r *region) promise() float64 {
	if r.isSearched {
		return r.Cost
	}
	return r.Bound
}

// next returns the next plan of the list, if there is one. More are to follow.
func (r *ranking) next(ctx context.Context, more int) (search.Outcome, error) {
	for len(r.open) > 0 {
		slices.SortStableFunc(r.open, func(a, b *region) int { return cmp.Compare(a.promise(), b.promise()) })
		first := r.open[0]
		repeated := slices.IndexFunc(r.listed, func(keeps []memo.CandidateID) bool { return isSubset(keeps, first.keeps) })
		switch {
		case !first.isSearched:
			if err := r.search(ctx, first, more); err != nil {
				return search.Outcome{}, err
			}
		case !first.Found():
			r.open, r.floor = r.open[1:], min(r.floor, first.Bound)
		case repeated >= 0:
			r.open = append(r.open[1:], r.split(first, r.listed[repeated])...)
		default:
			r.listed = append(r.listed, first.keeps)
			return search.Outcome{Edges: first.Edges, Cost: first.Cost, Bound: r.bound()}, nil
		}
	}
	return search.Outcome{Cost: math.Inf(1), Bound: r.floor}, nil
}

func (r *ranking) bound() float64 {
	bound := r.floor
	for _, region := range r.open {
		bound = min(bound, region.Bound)
	}
	return bound
}

// split returns the parts of a region that each do without one more candidate.
func (r *ranking) split(whole *region, keeps []memo.CandidateID) []*region {
	var parts []*region
	for _, id := range keeps {
		part := &region{without: append(slices.Clone(whole.without), id), Outcome: search.Outcome{Edges: whole.Edges, Bound: whole.Bound}}
		slices.Sort(part.without)
		if name := fmt.Sprint(part.without); !r.made[name] {
			r.made[name] = true
			r.learn(part)
			parts = append(parts, part)
		}
	}
	return parts
}

// learn gives a region the bounds of the searched ones that hold it, and the plan
// of one whose plan lies within it.
func (r *ranking) learn(part *region) {
	for _, whole := range r.searched {
		if !isSubset(whole.without, part.without) {
			continue
		}
		part.Bound = max(part.Bound, whole.Bound)
		isKept := func(id memo.CandidateID) bool { return slices.Contains(whole.keeps, id) }
		if whole.Infeasible() || whole.Found() && !slices.ContainsFunc(part.without, isKept) {
			part.Outcome, part.keeps, part.isSearched = whole.Outcome, whole.keeps, true
			return
		}
	}
}

// mostAwaited is the most later plans for which a search leaves time. A long list
// may end early, but must not starve the plans at its head.
const mostAwaited = 8

func (r *ranking) search(ctx context.Context, part *region, more int) error {
	waiting := min(more, mostAwaited)
	for _, other := range r.open {
		if !other.isSearched {
			waiting++
		}
	}
	share, cancel := shareTime(ctx, waiting)
	defer cancel()
	o := r.searchOptions()
	o.Start = part.Edges
	part.isSearched, part.Edges, part.Cost = true, nil, math.Inf(1)
	if ctx.Err() != nil && len(r.listed) > 0 {
		return nil
	}
	r.searched = append(r.searched, part)
	g := withoutKept(r.g, func(id memo.CandidateID) bool { return slices.Contains(part.without, id) })
	if g == nil {
		part.Bound = math.Inf(1)
		return nil
	}
	outcome, err := r.solve(share, g, o)
	outcome.Bound = min(max(outcome.Bound, part.Bound), outcome.Cost)
	part.Outcome = outcome
	if outcome.Found() {
		part.keeps = keptIn(r.g, outcome.Edges)
	}
	return err
}

// keptIn lists the kept candidates of a plan, in the graph's order.
func keptIn(g *rungraph.Graph, edges []rungraph.EdgeID) []memo.CandidateID {
	nodes, _ := g.Selected(g.ChoiceOf(edges))
	slices.Sort(nodes)
	var ids []memo.CandidateID
	for _, v := range nodes {
		if isKept(g, v) {
			ids = append(ids, g.Nodes[v].Candidate)
		}
	}
	return ids
}

func isSubset(some, all []memo.CandidateID) bool {
	return !slices.ContainsFunc(some, func(id memo.CandidateID) bool { return !slices.Contains(all, id) })
}
