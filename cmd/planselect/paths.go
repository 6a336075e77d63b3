package main

import (
	"context"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/pipeline"
)

// paths is the argument of every command that reads queries.
type paths struct {
	Paths []string `arg:"" name:"path" help:"Workloads, rule files, dashboards, a memo or an e-graph: files, folders, - for standard input, or fixture:A to fixture:D."`
}

// problemPaths is paths for a command that takes any memo, with the flags that
// change its problem.
type problemPaths struct {
	paths
	Roots  []string `name:"root" sep:"none" placeholder:"ID" help:"A class of an e-graph to compute, by its id or let name, in place of the file's roots. May be repeated."`
	Pin    []string `sep:"none" placeholder:"KEY" help:"A candidate that the plan must have, by its key or the name of its view. May be repeated."`
	Forbid []string `sep:"none" placeholder:"KEY" help:"A candidate that the plan must not have, named likewise. May be repeated."`
}

// read returns the problem as the flags have it.
func (p problemPaths) read(ctx context.Context, std streams) (*pipeline.Problem, error) {
	in, err := pipeline.Read(ctx, p.Paths, std.stdin, p.Roots...)
	if err != nil {
		return nil, err
	}
	return p.build(ctx, in)
}

func (p problemPaths) build(ctx context.Context, in *input.Input) (*pipeline.Problem, error) {
	problem, err := pipeline.Build(ctx, in)
	if err != nil {
		return nil, err
	}
	return problem, problem.Restrict(p.Pin, p.Forbid)
}

// load is read for a command whose result has no place for what was
// left out. It warns of that instead.
func (p problemPaths) load(ctx context.Context, std streams) (*pipeline.Problem, error) {
	problem, err := p.read(ctx, std)
	if err != nil {
		return nil, err
	}
	std.warnOf(problem.Notes)
	std.warnOf(pipeline.SkippedWarnings(problem.Skipped))
	std.warnOf(problem.Lint())
	return problem, nil
}
