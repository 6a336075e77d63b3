package highs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/planselect/planselect/internal/solve/lp"
)

// Solve solves p to optimality, silently and on one thread. When ctx ends it
// returns at once with the status Stopped, and HiGHS winds down behind it.
// The tolerances of HiGHS are absolute, so scale the objective by [lp.Scale].
func (l *Library) Solve(ctx context.Context, p *lp.Problem, o Options) (Solution, error) {
	s, err := l.Open(p)
	if err != nil {
		return nothing(), err
	}
	defer s.Close()
	return s.Solve(ctx, o)
}

// Session holds a problem that gains rows and is solved repeatedly. An LP starts
// from the basis of the solve before. A Session is for one goroutine, and after
// a solve has stopped it can only be closed.
type Session struct {
	api           *api
	others        *abandonedRuns
	h             instance
	columns, rows int
	integer       bool
	bounded       bool
	// abandoned is closed when a run that nobody waits for has ended.
	abandoned chan struct{}
}

var errStopped = errors.New("highs: the session was stopped")

// setting is an option of HiGHS.
type setting struct{ name, value string }

// exactSettings makes "optimal" mean optimal: the default gaps are 1e-4 and 1e-6.
var exactSettings = []setting{
	{"output_flag", "false"},
	{"threads", "1"},
	{"mip_rel_gap", "0"},
	{"mip_abs_gap", "0"},
	{"mip_feasibility_tolerance", "1e-9"},
	{"primal_feasibility_tolerance", "1e-9"},
}

// Open copies p into a new session, which the caller must close.
func (l *Library) Open(p *lp.Problem) (*Session, error) {
	if err := p.Check(); err != nil {
		return nil, fmt.Errorf("highs: %w", err)
	}
	s := &Session{api: &l.api, others: &l.abandoned, h: l.create(), columns: len(p.Cost), rows: len(p.RowLower),
		integer: slices.Contains(p.Integer, true), bounded: p.BoundedBelow()}
	if err := s.pass(p); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) set(settings []setting) error {
	for _, setting := range settings {
		if s.api.setOption(s.h, setting.name, setting.value) == statusError {
			return fmt.Errorf("highs: the value %s of option %s was refused", setting.value, setting.name)
		}
	}
	return nil
}

func (s *Session) pass(p *lp.Problem) error {
	if err := s.set(exactSettings); err != nil {
		return err
	}
	// This heuristic triples the time of a small MIP. Older versions lack it.
	s.api.setOption(s.h, "mip_heuristic_run_feasibility_jump", "false")

	var integrality []int32
	if s.integer {
		integrality = make([]int32, s.columns)
		for j, integer := range p.Integer {
			if integer {
				integrality[j] = 1
			}
		}
	}
	cost, lower, upper := p.Cost, p.Lower, p.Upper
	if s.columns == 0 {
		// HiGHS ignores the rows of a problem with no column, so it gets a fixed one.
		cost, lower, upper = []float64{0}, []float64{0}, []float64{0}
	}
	if s.api.passMip(s.h, len(cost), s.rows, len(p.Index), formatRowwise, senseMinimize, 0, cost, lower, upper,
		p.RowLower, p.RowUpper, s.api.ints(p.RowStart), s.api.ints(p.Index), p.Value, s.api.ints(integrality)) == statusError {
		return errors.New("highs: the problem was refused: a row names a column twice, or a number is out of range")
	}
	return nil
}

// AddRows appends the rows of p, whose columns are ignored.
func (s *Session) AddRows(p *lp.Problem) error {
	if s.abandoned != nil {
		return errStopped
	}
	if err := p.CheckRows(s.columns); err != nil {
		return fmt.Errorf("highs: %w", err)
	}
	if s.api.addRows(s.h, len(p.RowLower), p.RowLower, p.RowUpper, len(p.Index), s.api.ints(p.RowStart), s.api.ints(p.Index), p.Value) == statusError {
		return errors.New("highs: the new rows were refused")
	}
	s.rows += len(p.RowLower)
	return nil
}

// Close frees the session without waiting for a stopped solve to end.
func (s *Session) Close() {
	if s.abandoned == nil {
		s.api.destroy(s.h)
		return
	}
	go func() {
		<-s.abandoned
		s.api.destroy(s.h)
	}()
}

// Solve is [Library.Solve] for the session's problem as it now stands.
func (s *Session) Solve(ctx context.Context, o Options) (Solution, error) {
	switch {
	case s.abandoned != nil:
		return nothing(), errStopped
	case o.Start != nil && len(o.Start) != s.columns:
		return nothing(), fmt.Errorf("highs: the start has %d values for %d columns", len(o.Start), s.columns)
	}
	s.others.waitForRoom(ctx)
	if ctx.Err() != nil {
		return nothing(), nil //nolint:nilerr // the end of ctx is the status Stopped
	}
	deadline, _ := ctx.Deadline()
	o.Start = slices.Clone(o.Start) // the run may outlive this call
	var (
		w        = &watch{api: s.api, columns: s.columns, options: o, best: nothing()}
		done     = make(chan struct{})
		solution Solution
		err      error
	)
	go func() {
		defer close(done)
		solution, err = s.run(w, deadline)
	}()
	select {
	case <-done:
		return solution, err
	case <-ctx.Done():
		s.abandoned = done
		s.others.add(done)
		return w.leave(), nil
	}
}
