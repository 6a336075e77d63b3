package extract

// Pass is a set of the steps that only make [Solve] faster.
type Pass uint

// The passes. Those up to DetachRoots are the reductions.
const (
	DropDominated Pass = 1 << iota
	LiftCosts
	BypassClasses
	LiftUnsharedByLeaves
	LiftUnshared
	DropCircular
	PromoteNeeded
	DropReplaceable
	DetachRoots
	Split
	LocalSearch
	DualAscent
	FixByReducedCost
	Relaxation
	ModKCuts
	NeighbourhoodSearch
	SteinerProgram

	AllPasses Pass = 1<<iota - 1
)

// passes names each pass and, for a reduction, what the trace counts of it.
var passes = map[Pass]struct{ name, effect string }{
	DropDominated:        {"DropDominated", "nodes_dropped"},
	LiftCosts:            {"LiftCosts", "classes_lifted"},
	BypassClasses:        {"BypassClasses", "classes_decided"},
	LiftUnsharedByLeaves: {"LiftUnsharedByLeaves", "classes_lifted"},
	LiftUnshared:         {"LiftUnshared", "classes_lifted"},
	DropCircular:         {"DropCircular", "nodes_dropped"},
	PromoteNeeded:        {"PromoteNeeded", "roots_added"},
	DropReplaceable:      {"DropReplaceable", "nodes_dropped"},
	DetachRoots:          {"DetachRoots", "edges_removed"},
	Split:                {name: "Split"},
	LocalSearch:          {name: "LocalSearch"},
	DualAscent:           {name: "DualAscent"},
	FixByReducedCost:     {name: "FixByReducedCost"},
	Relaxation:           {name: "Relaxation"},
	NeighbourhoodSearch:  {name: "NeighbourhoodSearch"},
	ModKCuts:             {name: "ModKCuts"},
	SteinerProgram:       {name: "SteinerProgram"},
}

// String returns the name of a single pass.
func (p Pass) String() string { return passes[p].name }

func (p Pass) has(other Pass) bool { return p&other != 0 }
