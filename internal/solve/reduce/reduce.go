// Package reduce shrinks a run graph without changing its optimum.
//
// Each pass only removes edges, clears a requirement that cannot bind, or
// settles a run that every plan holds. So a plan for what is left is a plan
// for the whole, and needs no translation.
package reduce

import (
	"context"
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Name names a reduction, so that a test can switch it off.
type Name string

// The reductions. The first four act while the graph is built, and the last
// three in the search; the rest are this package's passes.
const (
	Dominance    Name = "dominance"
	LoneSharing  Name = "lone-sharing"
	FreeSharing  Name = "free-sharing"
	OrNodes      Name = "or-nodes"
	Accuracy     Name = "accuracy"
	TooSlow      Name = "too-slow"
	Required     Name = "required"
	Detour       Name = "detour"
	Outpriced    Name = "outpriced"
	Unprofitable Name = "unprofitable"
	Forced       Name = "forced"
	ReducedCost  Name = "reduced-cost"
	Relaxation   Name = "relaxation"
	BytePrice    Name = "byte-price"
)

// All lists every reduction.
var All = Off{Dominance, LoneSharing, FreeSharing, OrNodes, Accuracy, TooSlow, Required, Detour, Outpriced, Unprofitable, Forced, ReducedCost, Relaxation, BytePrice}

// Off lists the reductions that are switched off.
type Off []Name

// Runs reports whether a reduction is on.
func (o Off) Runs(name Name) bool { return !slices.Contains(o, name) }

// BuildOptions returns the options that apply the reductions of the build.
func (o Off) BuildOptions() rungraph.Options {
	return rungraph.Options{SkipDominated: o.Runs(Dominance), SkipLoneSharing: o.Runs(LoneSharing), SkipFreeTwins: o.Runs(FreeSharing), OrNodes: o.Runs(OrNodes)}
}

// A pass returns its argument if it finds nothing, and nil if there is no plan.
var passes = []struct {
	name Name
	run  func(*rungraph.Graph) *rungraph.Graph
}{
	{Accuracy, resolveAccuracy},
	{TooSlow, dropTooSlow},
	{Required, steerToRequired},
	{Detour, dropDetours},
	{Forced, settleForced},
	{Outpriced, dropOutpriced},
	{Unprofitable, dropUnprofitable},
}

// Graph applies the passes until a round removes under a twentieth of the
// edges, or ctx ends. It returns nil if they show that there is no plan.
func Graph(ctx context.Context, g *rungraph.Graph, off Off) *rungraph.Graph {
	for {
		before := len(g.Edges)
		for _, pass := range passes {
			if ctx.Err() != nil {
				return g
			}
			if off.Runs(pass.name) {
				if g = pass.run(g); g == nil {
					return nil
				}
			}
		}
		if before-len(g.Edges) <= before/20 {
			return g
		}
	}
}

func without(g *rungraph.Graph, dropped []bool) *rungraph.Graph {
	if !slices.Contains(dropped, true) {
		return g
	}
	return g.Without(dropped)
}
