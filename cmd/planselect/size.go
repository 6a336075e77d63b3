package main

import (
	"context"

	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/milp"
)

type sizeCmd struct {
	problemPaths
	Format string `default:"text" enum:"text,json" help:"text or json."`
	Model  string `default:"plain" enum:"tuned,plain" help:"The model to count: plain, before any pruning, or tuned."`
}

func (*sizeCmd) Help() string {
	return `Example:

	planselect size fixture:A --format json`
}

func (c *sizeCmd) Run(ctx context.Context, std streams) error {
	problem, err := c.load(ctx, std)
	if err != nil {
		return err
	}
	model, err := milp.Build(ctx, problem.Memo, formulations[c.Model])
	if err != nil {
		return err
	}
	size := report.NewSize(problem.Memo, model.Size())
	if c.Format == "json" {
		return size.WriteJSON(std.stdout)
	}
	return size.WriteText(std.stdout)
}
