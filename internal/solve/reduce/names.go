package reduce

import (
	"slices"

	"github.com/planselect/planselect/internal/solve/rungraph"
)

// Name names a step that only makes the search quicker, so that a test can
// switch it off. Each of this package's passes has one too.
type Name string

// The reductions that act while the graph is built.
const (
	Dominance   Name = "dominance"
	LoneSharing Name = "lone-sharing"
	FreeSharing Name = "free-sharing"
	OrNodes     Name = "or-nodes"
)

// The methods of the search.
const (
	CostShares  Name = "cost-shares"
	ReducedCost Name = "reduced-cost"
	Grain       Name = "grain"
	Branching   Name = "branching"
	PlanSearch  Name = "plan-search"
	Splitting   Name = "splitting"
	Extraction  Name = "extraction"
	SlackBudget Name = "slack-budget"
)

// Off lists the steps that are switched off.
type Off []Name

// Reductions returns the names of all reductions.
func Reductions() []Name {
	names := []Name{Dominance, LoneSharing, FreeSharing, OrNodes}
	for _, pass := range passes {
		names = append(names, pass.name)
	}
	return names
}

// Methods returns the names of all methods of the search.
func Methods() []Name {
	return []Name{CostShares, ReducedCost, Grain, Branching, PlanSearch, Splitting, Extraction, SlackBudget}
}

// Runs reports whether a step is on.
func (o Off) Runs(name Name) bool { return !slices.Contains(o, name) }

// BuildOptions returns the options that apply the reductions of the build.
func (o Off) BuildOptions() rungraph.Options {
	return rungraph.Options{
		SkipDominated: o.Runs(Dominance), SkipLoneSharing: o.Runs(LoneSharing),
		SkipFreeTwins: o.Runs(FreeSharing), OrNodes: o.Runs(OrNodes),
	}
}
