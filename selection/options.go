package selection

import (
	"errors"
	"fmt"
	"time"

	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/milp"
)

// Options tunes [Select]. The zero value proves the optimum on all cores,
// however long that takes.
type Options struct {
	Model  milp.Formulation
	Solver Solver
	// Workers is the number of parts solved at once. It defaults to GOMAXPROCS
	// and does not change the plan.
	Workers int
	// TimeLimit, if set, ends the search with the best plan and bound so far.
	TimeLimit time.Duration
	// Require lists candidates that the plan must use.
	Require []Use
	// Progress, if set, is called as the search advances, one call at a time
	// and never after Select returns.
	Progress func(Progress)
}

// Solver says what solves the parts that bounds alone do not settle.
type Solver uint8

const (
	// Auto uses HiGHS if it is installed, and is Builtin otherwise.
	Auto Solver = iota
	// Builtin stops at the best plan and bound that it finds without HiGHS.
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
	case o.TimeLimit < 0:
		return fmt.Errorf("the time limit is %v, which is negative", o.TimeLimit)
	}
	for _, use := range o.Require {
		if use.Query < 0 || int(use.Query) >= m.NumQueries() || use.Candidate < 0 || int(use.Candidate) >= m.NumCandidates() {
			return fmt.Errorf("query %d cannot require candidate %d: the memo has %d queries and %d candidates",
				use.Query, use.Candidate, m.NumQueries(), m.NumCandidates())
		}
	}
	return nil
}
