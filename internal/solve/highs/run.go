package highs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
)

// grace is how long after the caller's deadline HiGHS's own time limit falls, so
// that the context always ends first.
const grace = 20 * time.Millisecond

// run is one call of Highs_run. The deadline is the zero time if there is none.
func (s *Session) run(w *watch, deadline time.Time) (Solution, error) {
	watches.Store(s.h, w)
	defer watches.Delete(s.h)
	s.api.setCallback(s.h, callback(), uintptr(s.h))
	for _, kind := range []int{callbackSimplexInterrupt, callbackIpmInterrupt, callbackMipImprovingSolution, callbackMipInterrupt} {
		s.api.startCallback(s.h, kind)
	}
	if err := s.set(s.settingsOf(w.options, deadline)); err != nil {
		return nothing(), err
	}
	if s.integer && w.options.Start != nil {
		s.api.setSolution(s.h, w.options.Start, nil, nil, nil)
	}
	s.api.run(s.h)

	solution, err := s.outcome()
	solution.Iterations = s.intInfo("simplex_iteration_count")
	if cutoff := w.options.cutoff(); s.integer && solution.Bound >= cutoff && !math.IsInf(cutoff, 1) {
		// HiGHS prunes at the cutoff, so it has proved nothing beyond.
		solution.Status, solution.Bound = CutOff, cutoff
	}
	return solution, err
}

func (o Options) cutoff() float64 {
	if o.Cutoff > 0 {
		return o.Cutoff
	}
	return math.Inf(1)
}

func (s *Session) settingsOf(o Options, deadline time.Time) []setting {
	number := func(value float64) string { return strconv.FormatFloat(min(value, 1e300), 'g', -1, 64) }
	count := func(limit int) string { return strconv.Itoa(cmp.Or(min(max(limit, 0), math.MaxInt32), math.MaxInt32)) }
	presolve := "choose"
	if o.NoPresolve {
		presolve = "off"
	}
	// Presolve looks at the time limit, though not at interrupts. The clock runs
	// on from one solve of a session to the next.
	seconds := math.Inf(1)
	if !deadline.IsZero() {
		seconds = s.api.runTime(s.h) + max(time.Until(deadline)+grace, 0).Seconds()
	}
	settings := []setting{{"presolve", presolve}, {"time_limit", number(seconds)}}
	if !s.integer {
		return append(settings, setting{"simplex_iteration_limit", count(o.MaxIterations)})
	}
	return append(settings,
		setting{"mip_max_nodes", count(o.MaxNodes)},
		setting{"mip_rel_gap", number(o.Gap)},
		setting{"objective_bound", number(o.cutoff())})
}

func (s *Session) outcome() (Solution, error) {
	switch status := s.api.modelStatus(s.h); {
	case status == modelOptimal:
		solution := s.solution(Optimal)
		if solution.Values == nil {
			return nothing(), errors.New("highs: the optimum breaks a row or a bound")
		}
		return solution, nil
	case status == modelSolutionLimit, status == modelIterationLimit:
		return s.solution(OutOfWork), nil
	case status == modelInfeasible, status == modelObjectiveBound, status == modelUnboundedOrInfeasible && s.bounded:
		return Solution{Status: Infeasible, Objective: math.Inf(1), Bound: math.Inf(1)}, nil
	case status == modelUnbounded, status == modelUnboundedOrInfeasible:
		return nothing(), errors.New("highs: the objective has no lower bound")
	case status == modelInterrupt, status == modelTimeLimit:
		return nothing(), nil
	default:
		return nothing(), fmt.Errorf("highs: the solve failed with model status %d", status)
	}
}

// solution copies what a finished run has found.
func (s *Session) solution(status Status) Solution {
	solution := nothing()
	solution.Status = status
	// The spare capacity is for the column that an empty problem was given.
	if s.intInfo("primal_solution_status") == solutionFeasible {
		solution.Values = make([]float64, s.columns, s.columns+1)
		solution.Objective = s.api.objectiveValue(s.h)
	}
	if s.integer {
		s.api.doubleInfo(s.h, "mip_dual_bound", &solution.Bound)
	} else {
		solution.ReducedCosts = make([]float64, s.columns, s.columns+1)
		solution.Duals = make([]float64, s.rows)
		if status == Optimal {
			solution.Bound = solution.Objective
		}
	}
	s.api.getSolution(s.h, solution.Values, solution.ReducedCosts, nil, solution.Duals)
	return solution
}

func (s *Session) intInfo(name string) int {
	var value int64
	s.api.intInfo(s.h, name, &value)
	return int(int32(value))
}

func nothing() Solution { return Solution{Objective: math.Inf(1), Bound: math.Inf(-1)} }
