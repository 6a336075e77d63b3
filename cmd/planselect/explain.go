package main

import (
	"context"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/report/explainio"
	"github.com/planselect/planselect/internal/report/progress"
	"github.com/planselect/planselect/internal/text/human"
)

type explainCmd struct {
	problemPaths
	Query        string `required:"" placeholder:"NAME" help:"The query's name, or its source as in rules.yaml:12."`
	Alternatives uint16 `default:"12" help:"The most alternatives to look into. Each takes one more search."`
	searchFlags
}

func (*explainCmd) Help() string {
	return `Example:

	planselect explain rules/ --query job:http_errors:ratio_rate1h`
}

func (c *explainCmd) Run(ctx context.Context, std streams) error {
	defer std.holdInterrupt()()
	ctx, clock, cancel := pipeline.StartClock(ctx, c.TimeLimit)
	defer cancel()
	line := progress.Start(std.stderr, "reading")
	defer line.Close()
	problem, err := c.read(ctx, std)
	if err != nil {
		return err
	}
	explanation, err := explainio.Explain(ctx, problem, c.Query, explainio.Options{
		Alternatives: int(c.Alternatives), Select: c.options(line.Search), Clock: clock,
		Planned: func() { line.Show("pricing the alternatives") },
	})
	line.Close()
	std.warnOf(problem.Notes)
	if n := len(problem.Skipped); n > 0 {
		std.warn("skipped %s, which planselect plan lists", human.Count(n, "expression", "expressions"))
	}
	if err != nil {
		return err
	}
	std.warnOf(explanation.Warnings)
	return explanation.WriteText(std.stdout)
}
