package main

import (
	"context"

	"github.com/planselect/planselect/internal/input/pipeline"
)

// paths is the argument of every command that reads queries.
type paths struct {
	Paths []string `arg:"" name:"path" help:"Workloads, rule files, dashboards, a memo or an e-graph: files, folders, - for standard input, or fixture:A to fixture:D."`
}

// problemPaths is paths for a command that also takes an e-graph.
type problemPaths struct {
	paths
	Roots []string `name:"root" sep:"none" placeholder:"ID" help:"A class of an e-graph to compute, by its id or let name, in place of the file's roots. May be repeated."`
}

// load builds the problem, for a command whose result has no place for what was
// left out. It warns of that instead.
func (p problemPaths) load(ctx context.Context, std streams) (*pipeline.Problem, error) {
	problem, err := pipeline.Load(ctx, p.Paths, std.stdin, p.Roots...)
	if err != nil {
		return nil, err
	}
	std.warnOf(problem.Notes)
	std.warnOf(pipeline.SkippedWarnings(problem.Skipped))
	std.warnOf(problem.Lint())
	return problem, nil
}
