package main

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/planselect/planselect/internal/report/progress"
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
	Gap       float64       `placeholder:"SHARE" help:"Stop once no plan can be cheaper by more than this share of the cost, such as 0.01."`
	Workers   int           `placeholder:"N" help:"Cores to use (default: all)."`
	Model     string        `default:"tuned" enum:"tuned,plain" help:"The model to solve: tuned, or plain as a slow baseline."`
	Solver    string        `default:"auto" enum:"auto,builtin" help:"auto uses HiGHS if it is installed; builtin never does."`
	Trace     bool          `help:"Write to standard error what each pass removed, and the cost, bound and time after each stage."`

	logger *slog.Logger
}

func (f searchFlags) Validate() error {
	if f.TimeLimit < 0 || f.Workers < 0 {
		return errors.New("--time-limit and --workers cannot be negative")
	}
	if inRange := f.Gap >= 0 && f.Gap < 1; !inRange {
		return fmt.Errorf("--gap is %v, but must be at least 0 and less than 1: 1%% is 0.01", f.Gap)
	}
	return nil
}

// AfterApply is called by kong once the flags are set.
func (f *searchFlags) AfterApply(std streams) error { //nolint:unparam // kong fixes the signature
	if f.Trace {
		f.logger = progress.Trace(std.stderr)
	}
	return nil
}

func (f searchFlags) options(show func(selection.Progress)) selection.Options {
	return selection.Options{Model: formulations[f.Model], Solver: solvers[f.Solver], Workers: f.Workers, Gap: f.Gap, Progress: show, Logger: f.logger}
}
