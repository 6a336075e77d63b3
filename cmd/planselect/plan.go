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
	"github.com/planselect/planselect/selection"
)

type planCmd struct {
	problemPaths
	Format         string `default:"text" enum:"text,json,dot,mermaid,html" help:"text, json, dot, mermaid or html."`
	RequireOptimal bool   `help:"Exit with 4 unless the plan is proved optimal."`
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
	planselect plan fixture:B --format html > plan.html`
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
	problem, err := pipeline.Load(ctx, c.Paths, std.stdin, c.Roots...)
	if err != nil && ctx.Err() != nil {
		return report.New(&pipeline.Problem{}, selection.Result{Stopped: stopReason(ctx)}), fmt.Errorf("stopped while reading the input: %w", context.Cause(ctx))
	}
	if err != nil {
		return nil, err
	}
	line.Show("planning")
	lint := pipeline.Background(ctx, func() ([]string, error) { return problem.Lint(), nil })
	result, err := selection.Select(ctx, problem.Memo, clock.Share(c.options(line.Search), 1))
	if err != nil && result.Status != selection.Infeasible && !errors.Is(err, selection.ErrNoPlanFound) && ctx.Err() == nil {
		return nil, err
	}
	plan := report.New(problem, result)
	findings, cut := lint()
	if cut != nil {
		findings = []string{"the memo was not checked for mistakes: " + cut.Error()}
	}
	plan.Warnings = append(plan.Warnings, findings...)
	return plan, err
}

// stopReason says why a context has ended.
func stopReason(ctx context.Context) selection.StopReason {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return selection.TimeLimit
	}
	return selection.Cancelled
}
