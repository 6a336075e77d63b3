package reduce

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// dropTooSlow drops an edge if the fastest path through it is over the latency
// bound of every query that reaches it.
func dropTooSlow(g *rungraph.Graph) *rungraph.Graph {
	if !g.HasLatencyBounds() {
		return g
	}
	const forever = time.Duration(math.MaxInt64)
	all, fastest := g.AllNodes(), slices.Repeat([]time.Duration{forever}, len(g.Nodes))
	through := func(e rungraph.Edge) time.Duration { return rungraph.AddLatency(e.Latency, fastest[e.To]) }
	g.BottomUp(all, func(v rungraph.NodeID) bool {
		// Slots may read the same runs, so only the slowest is sure to count.
		var slowest time.Duration
		for _, s := range g.SlotsOf(v) {
			least := forever
			for _, e := range g.Edges[s.First:s.End] {
				least = min(least, through(e))
			}
			slowest = max(slowest, least)
		}
		was := fastest[v]
		fastest[v] = rungraph.AddLatency(g.Nodes[v].Latency, slowest)
		return fastest[v] < was
	})

	left := slices.Repeat([]time.Duration{-1}, len(g.Nodes))
	for _, r := range g.Roots {
		left[r.Node] = cmp.Or(r.MaxLatency, forever)
	}
	dropped := make([]bool, len(g.Edges))
	g.TopDown(all, func(v rungraph.NodeID) (changed bool) {
		for _, s := range g.SlotsOf(v) {
			for e := s.First; e < s.End; e++ {
				edge, after := g.Edges[e], forever
				if left[v] != forever {
					after = left[v] - g.Nodes[v].Latency
				}
				dropped[e] = through(edge) > after
				if dropped[e] {
					continue
				}
				if after != forever {
					after -= edge.Latency
				}
				if after > left[edge.To] {
					left[edge.To], changed = after, true
				}
			}
		}
		return changed
	})
	return without(g, dropped)
}
