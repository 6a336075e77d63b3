package reduce

import (
	"math"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// liftLooseLatency lifts a latency bound that even the slowest plan meets. The
// bound would keep the other reductions away from all that the query reaches.
func liftLooseLatency(g *rungraph.Graph) *rungraph.Graph {
	if !g.HasLatencyBounds() {
		return g
	}
	slowest := make([]time.Duration, len(g.Nodes))
	for v := rungraph.NodeID(len(g.Nodes)) - 1; v >= 0; v-- {
		slowest[v] = g.Nodes[v].Latency
		if g.Nodes[v].Cycle != 0 {
			slowest[v] = math.MaxInt64
		}
		for _, s := range g.SlotsOf(v) {
			var most time.Duration
			for _, e := range g.Edges[s.First:s.End] {
				most = max(most, rungraph.AddLatency(e.Latency, slowest[e.To]))
			}
			slowest[v] = rungraph.AddLatency(slowest[v], most)
		}
	}
	roots := slices.Clone(g.Roots)
	for i, r := range roots {
		if slowest[r.Node] <= r.MaxLatency {
			roots[i].MaxLatency = 0
		}
	}
	return g.WithRoots(roots, g.MaxHeld)
}
