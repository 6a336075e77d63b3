package main

import (
	"context"
	"io"

	"github.com/planselect/planselect/memofile"
	"github.com/planselect/planselect/milp"
)

type exportCmd struct {
	problemPaths
	Format string `required:"" enum:"text,memo,lp,mps" placeholder:"text|memo|lp|mps" help:"text for the problem to read, memo for it as JSON; lp or mps for its model."`
	Model  string `default:"plain" enum:"tuned,plain" help:"The model to write: plain, before any pruning, or tuned."`
}

func (*exportCmd) Help() string {
	return `To prove the optimum, a solver needs its gaps set to 0. If it calls the model infeasible, confirm
that without presolve, as with highs --presolve off.

Examples:

	planselect export fixture:A --format text
	planselect export rules/ --format memo > memo.json
	planselect export fixture:B --format lp > model.lp && highs model.lp`
}

func (c *exportCmd) Run(ctx context.Context, std streams) error {
	problem, err := c.load(ctx, std)
	if err != nil {
		return err
	}
	switch c.Format {
	case "text":
		_, err := io.WriteString(std.stdout, problem.Memo.String())
		return err
	case "memo":
		return memofile.Write(std.stdout, problem.Memo)
	}
	model, err := milp.Build(ctx, problem.Memo, formulations[c.Model])
	if err != nil {
		return err
	}
	if c.Format == "lp" {
		return model.WriteLP(std.stdout)
	}
	return model.WriteMPS(std.stdout)
}
