package search

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/planselect/planselect/internal/solve/progress"
	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// One tree for several independent parts multiplies their branches: ten parts
// that take ten nodes each take 10¹⁰ together. So a part is taken apart whenever
// reduced costs allow it, or would after a decision on a few hubs.

// maxHubs is the most hubs that are decided for the sake of a split.
const maxHubs = 3

// apart is a graph that holds every plan of interest, and falls into parts.
type apart struct {
	g *rungraph.Graph
	// hub, unless it is None, is a node that still holds g together, perhaps with a few others.
	hub rungraph.NodeID
}

// inParts returns a subgraph after the reductions, if it then falls into parts of
// which none is most of it, or if its largest part is at most a given size.
func (r *relaxed) inParts(ctx context.Context, rest *rungraph.Graph, smallEnough float64) *rungraph.Graph {
	const mostOfIt = 0.8
	if r.unfolding.Items() <= fewItems || !r.Off.Runs(reduce.Splitting) || len(rest.Edges) == len(r.g.Edges) {
		return nil
	}
	reduced := reduce.Graph(ctx, rest, r.Off, silent)
	if reduced == nil {
		return rest // its search will find that it has no plan
	}
	if reduced.LargestPart(nil) > max(mostOfIt*float64(len(reduced.Edges)), smallEnough) {
		return nil
	}
	return reduced
}

// comesApart looks for a split, with or without hubs. Its graph is nil if there is none.
func (r *relaxed) comesApart(ctx context.Context) apart {
	if r.g.Budgeted() || !r.Off.Runs(reduce.Splitting) {
		return apart{}
	}
	rest := r.pruneGraph(ctx, 1)
	if rest == nil {
		return apart{}
	}
	if parts := r.inParts(ctx, rest, 0); parts != nil {
		return apart{parts, rungraph.None}
	}
	const half = 0.5
	if hubs := mostRead(rest, maxHubs); len(hubs) > 0 && rest.LargestPart(hubs) <= half*float64(len(rest.Edges)) {
		return apart{rest, hubs[0]}
	}
	return apart{}
}

// mostRead returns up to n nodes with the most readers, of those that can be settled.
func mostRead(g *rungraph.Graph, n int) []rungraph.NodeID {
	readers, traits := g.InDegrees(), g.Traits()
	nodes := slices.DeleteFunc(g.AllNodes(), func(v rungraph.NodeID) bool {
		return readers[v] < 2 || traits[v] != 0 || g.Nodes[v].Cycle != 0 || g.Nodes[v].Kind == rungraph.Settled
	})
	slices.SortStableFunc(nodes, func(u, v rungraph.NodeID) int { return cmp.Compare(readers[v], readers[u]) })
	return nodes[:min(n, len(nodes))]
}

// searchApart searches the parts. If there is a hub, it does so once with the hub
// paid for and free to all, and once without it.
func (p *part) searchApart(ctx context.Context, a apart) error {
	if a.hub == rungraph.None {
		return p.searchWithin(ctx, a.g)
	}
	p.trace("branching on a hub", slog.String("hub", a.g.Name(a.hub)))
	settled, dropped := make([]bool, len(a.g.Nodes)), make([]bool, len(a.g.Edges))
	settled[a.hub] = true
	for e := range a.g.Edges {
		dropped[e] = a.g.Edges[e].To == a.hub
	}
	halves := []*rungraph.Graph{a.g.Settle(settled), a.g.Without(dropped)}
	if nodes, whole := a.g.Selected(a.g.ChoiceOf(p.best.Edges)); whole && !slices.Contains(nodes, a.hub) {
		slices.Reverse(halves)
	}
	return p.searchHalves(ctx, halves)
}

// searchHalves searches graphs that together hold every plan of interest. Any may be nil.
func (p *part) searchHalves(ctx context.Context, halves []*rungraph.Graph) error {
	bound := infinity
	for _, half := range halves {
		inner, err := p.searchSome(ctx, half, func(now progress.State) { p.post(now.Cost, 0) })
		if inner.Cost < p.best.Cost {
			// This prices the plan afresh, in case nothing reads a hub that was paid for.
			p.offer(p.g.ChoiceOf(inner.Edges))
		}
		if err != nil || p.done(ctx) {
			return err
		}
		bound = min(bound, inner.Bound)
	}
	p.raise(p.goal().Bound(bound))
	return nil
}
