package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/internal/report/progress"
	"github.com/planselect/planselect/internal/report/render"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

type planCmd struct {
	problemPaths
	Format         string  `default:"text" enum:"text,json,dot,mermaid,html" help:"text, json, dot, mermaid or html."`
	RequireOptimal bool    `help:"Exit with 4 unless the plan is proved optimal."`
	Start          string  `placeholder:"FILE" help:"Start from an earlier plan, as --format json wrote it, and list what changes."`
	MinImprovement float64 `placeholder:"SHARE" help:"Keep the start plan unless another is cheaper by this share of its cost, such as 0.01."`
	searchFlags
}

var planFormats = map[string]func(*report.Plan, io.Writer) error{
	"text": (*report.Plan).WriteText, "json": (*report.Plan).WriteJSON,
	"dot": (*report.Plan).WriteDOT, "mermaid": (*report.Plan).WriteMermaid, "html": render.HTML,
}

func (*planCmd) Help() string {
	return `Ctrl-C ends the search and prints the best plan so far.

Examples:

	planselect plan rules/ dashboards/ statistics.yaml
	planselect plan fixture:B --format html > plan.html
	planselect plan memo.json --start yesterday.json --min-improvement 0.01`
}

func (c *planCmd) Validate() error {
	switch inRange := c.MinImprovement >= 0 && c.MinImprovement < 1; {
	case !inRange:
		return fmt.Errorf("--min-improvement is %v, but must be at least 0 and less than 1: 1%% is 0.01", c.MinImprovement)
	case c.MinImprovement > 0 && c.Start == "":
		return errors.New("--min-improvement needs --start")
	}
	return c.searchFlags.Validate()
}

func (c *planCmd) Run(ctx context.Context, std streams) error {
	// Ctrl-C ends the search, and the best plan so far is still printed.
	defer std.holdInterrupt()()
	ctx, clock, cancel := pipeline.StartClock(ctx, c.TimeLimit)
	defer cancel()
	plan, err := c.solve(ctx, clock, std)
	if plan == nil {
		return err
	}
	plan.Seconds = clock.Elapsed().Seconds()
	if err := planFormats[c.Format](plan, std.stdout); err != nil {
		return err
	}
	if c.Format == "dot" || c.Format == "mermaid" {
		std.warnOf(pipeline.SkippedWarnings(plan.Skipped))
	}
	std.warnOf(plan.Warnings)
	if err == nil && c.RequireOptimal && plan.Status != selection.Optimal.String() {
		return errNotProved
	}
	return err
}

// solve returns a plan if there is a status to report, even with an error.
func (c *planCmd) solve(ctx context.Context, clock pipeline.Clock, std streams) (*report.Plan, error) {
	line := progress.Start(std.stderr, "reading")
	defer line.Close()
	ctx, stopWork := context.WithCancel(ctx)
	defer stopWork()

	start, err := c.startPlan(ctx)
	if err != nil {
		return failedToRead(ctx, err)
	}
	in, err := pipeline.Read(ctx, c.Paths, std.stdin, c.Roots...)
	if err != nil {
		return failedToRead(ctx, err)
	}
	// Building the memo leaves a core idle, so this starts first.
	completeHeadline := priceAfterRules(ctx, in)
	problem, err := c.build(ctx, in)
	if err != nil {
		return failedToRead(ctx, err)
	}
	addLint := lint(ctx, problem)

	line.Show("planning")
	options := clock.Share(c.options(line.Search), 1)
	options.Start, options.MinImprovement = start, c.MinImprovement
	result, err := selection.Select(ctx, problem.Memo, options)
	if err != nil && result.Status != selection.Infeasible && !errors.Is(err, selection.ErrNoPlanFound) && ctx.Err() == nil {
		return nil, err
	}
	plan := report.New(problem, result)
	completeHeadline(plan)
	addLint(plan)
	return plan, err
}

func (c *planCmd) startPlan(ctx context.Context) (memo.Plan, error) {
	if c.Start == "" {
		return memo.Plan{}, nil
	}
	return pipeline.Background(ctx, func() (memo.Plan, error) { return report.ReadPlan(c.Start) })()
}

// lint starts to check a memo while the caller plans. add waits for the findings.
func lint(ctx context.Context, problem *pipeline.Problem) (add func(*report.Plan)) {
	wait := pipeline.Background(ctx, func() ([]string, error) { return problem.Lint(), nil })
	return func(plan *report.Plan) {
		findings, err := wait()
		if err != nil {
			findings = []string{"the memo was not checked for mistakes: " + err.Error()}
		}
		plan.Warnings = append(plan.Warnings, findings...)
	}
}

// failedToRead gives a plan of the status unknown if time ran out or Ctrl-C
// came, and none if the input is at fault.
func failedToRead(ctx context.Context, err error) (*report.Plan, error) {
	if ctx.Err() == nil {
		return nil, err
	}
	result := selection.Result{Stopped: selection.Cancelled}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		result.Stopped = selection.TimeLimit
	}
	return report.New(&pipeline.Problem{}, result), fmt.Errorf("stopped while reading the input: %w", context.Cause(ctx))
}
