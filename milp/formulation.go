package milp

// Formulation chooses between two models with the same optimum.
type Formulation uint8

const (
	// Tuned reduces the problem first and gives each query a flow of its own.
	Tuned Formulation = iota
	// Plain is rows A to H over every run, with nothing pruned.
	Plain
)
