// Package reduce shrinks a run graph without changing its optimum.
//
// Each pass only removes edges, clears a requirement that cannot bind, or
// settles a run that every plan holds. So a plan for what is left is a plan
// for the whole, and needs no translation. docs/architecture.md has an example
// of each, and says how to add one.
package reduce

import (
	"context"
	"log/slog"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// A pass returns its argument if it finds nothing, and nil if there is no plan.
type pass struct {
	name Name
	run  func(*rungraph.Graph) *rungraph.Graph
}

var passes = []pass{
	{"accuracy", resolveAccuracy},
	{"too-slow", dropTooSlow},
	{"loose-latency", liftLooseLatency},
	{"too-large", dropTooLarge},
	{"required", steerToRequired},
	{"detour", dropDetours},
	{"forced", settleForced},
	{"false-forks", (*rungraph.Graph).WithExactForks},
	{"outpriced", dropOutpriced},
	{"unprofitable", dropUnprofitable},
}

// From largeGraph edges on, time spent on the last few reductions is noticed, and
// the search drops those edges by their reduced costs for less.
const largeGraph = 20_000

// Graph applies the passes until a round removes too few edges for another
// to pay, or ctx ends. It returns nil if they show that there is no plan.
func Graph(ctx context.Context, g *rungraph.Graph, off Off, log *slog.Logger) *rungraph.Graph {
	for {
		before := len(g.Edges)
		for _, pass := range passes {
			if ctx.Err() != nil {
				return g
			}
			if !off.Runs(pass.name) {
				continue
			}
			rest := pass.run(g)
			if rest == nil {
				log.InfoContext(ctx, "no plan", "pass", pass.name)
				return nil
			}
			if nodes, edges := len(g.Nodes)-len(rest.Nodes), len(g.Edges)-len(rest.Edges); nodes > 0 || edges > 0 {
				log.InfoContext(ctx, "removed", "pass", pass.name, "nodes", nodes, "edges", edges, "left", len(rest.Edges))
			}
			g = rest
		}
		removed := before - len(g.Edges)
		if removed <= before/10 || len(g.Edges) > largeGraph && removed <= 2*before/3 {
			return g
		}
	}
}

// withoutIfWorthIt is without, except that it does not copy a large graph for the sake of a few edges.
func withoutIfWorthIt(g *rungraph.Graph, dropped []bool) *rungraph.Graph {
	const few = 50
	count := 0
	for _, is := range dropped {
		if is {
			count++
		}
	}
	if len(dropped) > largeGraph && count < len(dropped)/few {
		return g
	}
	return without(g, dropped)
}

// without returns the graph less the marked edges.
func without(g *rungraph.Graph, dropped []bool) *rungraph.Graph {
	if !slices.Contains(dropped, true) {
		return g
	}
	return g.Without(dropped)
}
