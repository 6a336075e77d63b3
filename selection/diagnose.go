package selection

import (
	"context"
	"math"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/internal/solve/search"
	"github.com/planselect/planselect/memo"
)

func unanswerable(m *memo.Memo, q memo.QueryID) *Conflict {
	return &Conflict{Irreducible: true, Demands: []Demand{{
		Kind: Answer, Query: q, Candidate: -1,
		Description: rungraph.Unanswerable(m, q).Error(),
	}}}
}

// diagnosis asks whether subsets of an infeasible graph's demands have a plan.
//
// Where a constraint counts readers, the queries that are left out still run,
// with none of their requirements. So leaving a demand out never loses a plan.
type diagnosis struct {
	g       *rungraph.Graph
	options search.Options
	// undecided is set once a question has been left open.
	undecided bool
}

// explainConflict narrows the demands of an infeasible graph to an irreducible set.
func explainConflict(ctx context.Context, g *rungraph.Graph, o search.Options) *Conflict {
	o = search.Options{UseHiGHS: o.UseHiGHS, Effort: search.AnyPlan, Off: o.Off, Workers: o.Workers}
	d := &diagnosis{g: g, options: o}
	demands := d.narrow(ctx, nil, demandsOf(g), false)
	conflict := &Conflict{Irreducible: !d.undecided}
	within := d.graph(demands)
	for _, demand := range demands {
		var scope scope
		demand.Nearest, scope = d.nearest(ctx, within, demand)
		demand.Description = describe(g.Memo, demand, scope.words(len(demands) == 1))
		conflict.Demands = append(conflict.Demands, demand)
	}
	return conflict
}

func demandsOf(g *rungraph.Graph) []Demand {
	var demands []Demand
	for _, r := range g.Roots {
		add := func(kind DemandKind, id memo.CandidateID) {
			demands = append(demands, Demand{Kind: kind, Query: r.Query, Candidate: id})
		}
		if r.Query == rungraph.None {
			add(Pinned, g.Nodes[r.Node].Candidate)
			continue
		}
		add(Answer, -1)
		if r.Accuracy.Metric != memo.Exact {
			add(Accuracy, -1)
		}
		if r.MaxLatency > 0 {
			add(MaxLatency, -1)
		}
		for _, id := range r.Required {
			add(Required, id)
		}
	}
	for id := range memo.CandidateID(g.Memo.NumCandidates()) {
		if !g.Memo.Candidate(id).Readers.IsZero() {
			demands = append(demands, Demand{Kind: Readers, Query: -1, Candidate: id})
		}
	}
	if g.Budgeted() {
		demands = append(demands, Demand{Kind: HeldBytes, Query: -1, Candidate: -1})
	}
	return demands
}

// narrow returns an irreducible subset of suspects that conflicts with the
// kept demands, by halving: Junker's QuickXplain.
func (d *diagnosis) narrow(ctx context.Context, kept, suspects []Demand, keptChanged bool) []Demand {
	if keptChanged {
		if _, o := d.try(ctx, d.graph(kept)); o.Infeasible() {
			return nil
		}
	}
	if len(suspects) <= 1 || ctx.Err() != nil {
		d.undecided = d.undecided || len(suspects) > 1
		return suspects
	}
	first, second := suspects[:len(suspects)/2], suspects[len(suspects)/2:]
	second = d.narrow(ctx, slices.Concat(kept, first), second, true)
	first = d.narrow(ctx, slices.Concat(kept, second), first, len(second) > 0)
	return slices.Concat(first, second)
}

// try returns a plan for g if it finds one.
func (d *diagnosis) try(ctx context.Context, g *rungraph.Graph) (rungraph.Choice, search.Outcome) {
	if len(g.Roots) == 0 {
		return g.NewChoice(), search.Outcome{}
	}
	o, err := search.Solve(ctx, g, d.options)
	if err != nil || !o.Found() {
		d.undecided = d.undecided || !o.Infeasible()
		return nil, o
	}
	return g.ChoiceOf(o.Edges), o
}

// graph returns the problem with only these demands. A requirement of a query
// implies that the query is answered.
func (d *diagnosis) graph(demands []Demand) *rungraph.Graph {
	g := d.g
	roots, asked := make([]rungraph.Root, len(g.Roots)), make([]bool, len(g.Roots))
	for q, r := range g.Roots {
		roots[q] = rungraph.Root{Node: r.Node, Query: r.Query}
		if r.Accuracy.Metric != memo.Exact {
			roots[q].Accuracy = memo.Accuracy{Metric: r.Accuracy.Metric, Epsilon: memo.MaxAmount, Delta: memo.MaxAmount}
		}
	}
	maxHeld, countsReaders := math.Inf(1), false
	constrained, required, pinned := map[memo.CandidateID]bool{}, map[memo.CandidateID]bool{}, map[memo.CandidateID]bool{}
	for _, demand := range demands {
		q, id := demand.Query, demand.Candidate
		switch demand.Kind {
		case Accuracy:
			roots[q].Accuracy = g.Roots[q].Accuracy
		case MaxLatency:
			roots[q].MaxLatency = g.Roots[q].MaxLatency
		case Required:
			roots[q].Required, required[id] = append(roots[q].Required, id), true
		case Readers:
			constrained[id], countsReaders = true, countsReaders || g.Memo.Candidate(id).Readers.AtLeast > 1
		case Pinned:
			pinned[id] = true
		case HeldBytes:
			maxHeld = g.MaxHeld
		}
		if q >= 0 {
			asked[q] = true
		}
	}
	roots = slices.DeleteFunc(roots, func(r rungraph.Root) bool {
		if r.Query == rungraph.None {
			return !pinned[g.Nodes[r.Node].Candidate]
		}
		return !asked[r.Query] && !countsReaders
	})
	return g.WithRoots(roots, maxHeld).WithNodes(func(_ rungraph.NodeID, n *rungraph.Node) {
		n.Constrained = n.Constrained && constrained[n.Candidate]
		n.Guarded = n.Guarded && (n.Constrained || required[n.Candidate])
	})
}
