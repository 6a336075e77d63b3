package highs

// Options tunes one solve. The callbacks run one at a time, on another
// goroutine, and never after the solve has returned.
type Options struct {
	// Start is a feasible value for each column of a MIP.
	Start      []float64
	NoPresolve bool
	// MaxNodes, if positive, stops a MIP after that many nodes of its tree, and
	// MaxIterations an LP after that many pivots. Unlike a time limit, they give
	// the same result on every run.
	MaxNodes, MaxIterations int
	// Cutoff, if positive, makes a MIP look only for solutions that cost less.
	Cutoff float64
	// Gap is the relative gap at which a MIP counts as solved.
	Gap float64
	// OnIncumbent receives each better solution of a MIP, and may keep it.
	OnIncumbent func(values []float64)
	// OnBound receives each better bound of a MIP.
	OnBound func(bound float64)
}

// Status says how a solve ended.
type Status uint8

// The statuses.
const (
	// Stopped means that the context ended first.
	Stopped Status = iota
	Optimal
	Infeasible
	// CutOff means that no solution costs less than Options.Cutoff.
	CutOff
	// OutOfWork means that Options.MaxNodes or Options.MaxIterations was reached.
	OutOfWork
)

// String returns the status in words.
func (s Status) String() string {
	return [...]string{"stopped", "optimal", "infeasible", "cut off", "out of work"}[s]
}

// Solution is what a solve found.
type Solution struct {
	Status Status
	// Values is nil if no feasible point is known.
	Values []float64
	// ReducedCosts, per column, and Duals, per row, are set for an LP that is
	// optimal or out of work: ReducedCosts = Cost − Aᵀ·Duals.
	ReducedCosts, Duals []float64
	// Objective is +Inf without Values.
	Objective float64
	// Bound is −Inf if none is known, and +Inf if the problem is infeasible. It
	// never exceeds Options.Cutoff.
	Bound float64
	// Iterations counts the pivots of a solve that was not stopped.
	Iterations int
}
