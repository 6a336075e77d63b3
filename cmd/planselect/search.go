package main

import (
	"errors"
	"time"

	"github.com/planselect/planselect/milp"
	"github.com/planselect/planselect/selection"
)

var (
	formulations = map[string]milp.Formulation{"tuned": milp.Tuned, "plain": milp.Plain}
	solvers      = map[string]selection.Solver{"auto": selection.Auto, "builtin": selection.Builtin}
)

// searchFlags are the flags of the commands that solve.
type searchFlags struct {
	TimeLimit time.Duration `default:"60s" help:"Stop the whole command after this long, with the best plan so far. 0 is no limit."`
	Workers   int           `placeholder:"N" help:"Independent parts to solve at once (default: all cores)."`
	Model     string        `default:"tuned" enum:"tuned,plain" help:"The model to solve: tuned, or plain as a slow baseline."`
	Solver    string        `default:"auto" enum:"auto,builtin" help:"auto uses HiGHS if it is installed; builtin never does."`
}

func (f searchFlags) Validate() error {
	if f.TimeLimit < 0 || f.Workers < 0 {
		return errors.New("--time-limit and --workers cannot be negative")
	}
	return nil
}

func (f searchFlags) options(progress func(selection.Progress)) selection.Options {
	return selection.Options{Model: formulations[f.Model], Solver: solvers[f.Solver], Workers: f.Workers, Progress: progress}
}
