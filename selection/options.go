package selection

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
)

// Options tunes [Select]. The zero value proves the optimum on all cores,
// however long that takes.
type Options struct {
	Model  milp.Formulation
	Solver Solver
	// Workers is the number of cores to use. It defaults to GOMAXPROCS and does
	// not change the plan.
	Workers int
	// TimeLimit, if set, ends the search with the best plan and bound so far.
	TimeLimit time.Duration
	// Gap, from 0 up to 1, ends the search once no plan can be cheaper by more
	// than this part of the cost. The status is then Feasible, unless the plan
	// happens to be proved.
	Gap float64
	// Start is the plan that runs today: the Plan of an earlier result, on this
	// memo or on one that was built from other queries, figures or rules. Its
	// set-up costs count as paid. What no longer fits is repaired, and the result
	// is never dearer than that plan. The zero value is no plan.
	Start memo.Plan
	// MinImprovement, from 0 up to 1, keeps the start plan unless another is
	// cheaper by more than this part of its cost.
	MinImprovement float64
	// Require lists candidates that the plan must use.
	Require []Use
	// Progress, if set, is called as the search advances, one call at a time
	// and never after Select returns.
	Progress func(Progress)
	// Logger, if set, is told what each reduction removed, and the cost, bound
	// and time after each stage. Small parts are left out above the level Debug.
	Logger *slog.Logger
}

// Solver says which solvers may be used.
type Solver uint8

const (
	// Auto uses HiGHS if it is installed, and is Builtin otherwise.
	Auto Solver = iota
	// Builtin never loads HiGHS.
	Builtin
	// Greedy stops at the first plan, with no search. It is a baseline.
	Greedy
)

// Use requires that Query depend on a run of Candidate.
type Use struct {
	Query     memo.QueryID
	Candidate memo.CandidateID
}

// Progress is the state of a search.
type Progress struct {
	PartsDone int
	Parts     int
	// Cost is +Inf until every part has a plan.
	Cost  float64
	Bound float64
}

func (o *Options) check(m *memo.Memo) error {
	switch {
	case m == nil || m.NumQueries() == 0:
		return errors.New("no memo: get one from memo.Builder.Freeze")
	case o.Model > milp.Plain:
		return fmt.Errorf("no such model: %d", o.Model)
	case o.Solver > Greedy:
		return fmt.Errorf("no such solver: %d", o.Solver)
	case o.Workers < 0:
		return fmt.Errorf("the number of workers is %d, which is negative", o.Workers)
	case !(o.Gap >= 0 && o.Gap < 1):
		return fmt.Errorf("the gap is %v, but must be at least 0 and less than 1", o.Gap)
	case !(o.MinImprovement >= 0 && o.MinImprovement < 1):
		return fmt.Errorf("the least improvement is %v, but must be at least 0 and less than 1", o.MinImprovement)
	case o.TimeLimit < 0:
		return fmt.Errorf("the time limit is %v, which is negative", o.TimeLimit)
	}
	return checkUses(m, o.Require)
}

func (o *Options) hasStart() bool {
	return len(o.Start.Runs)+len(o.Start.Roots)+len(o.Start.Queries) > 0
}

func checkUses(m *memo.Memo, uses []Use) error {
	for _, use := range uses {
		if use.Query < 0 || int(use.Query) >= m.NumQueries() || use.Candidate < 0 || int(use.Candidate) >= m.NumCandidates() {
			return fmt.Errorf("query %d cannot require candidate %d: the memo has %d queries and %d candidates",
				use.Query, use.Candidate, m.NumQueries(), m.NumCandidates())
		}
	}
	return nil
}
