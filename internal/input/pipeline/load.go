package pipeline

import (
	"context"
	"io"
	"slices"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/promql"
)

// Load is [Read] and then [Build].
func Load(ctx context.Context, paths []string, stdin io.Reader, roots ...string) (*Problem, error) {
	in, err := Read(ctx, paths, stdin, roots...)
	if err != nil {
		return nil, err
	}
	return Build(ctx, in)
}

// Read reads paths, where "-" is stdin. Roots replace those of an e-graph. It
// returns as soon as ctx ends, even from a read that blocks.
func Read(ctx context.Context, paths []string, stdin io.Reader, roots ...string) (*input.Input, error) {
	return Background(ctx, func() (*input.Input, error) { return input.Load(ctx, paths, stdin, roots...) })()
}

// Build returns the input's problem, or returns as soon as ctx ends.
func Build(ctx context.Context, in *input.Input) (*Problem, error) {
	problem := &Problem{Memo: in.Memo, Graph: in.EGraph, Workload: in.Workload, Skipped: in.Skips}
	for _, note := range in.Notes {
		problem.Notes = append(problem.Notes, note.String())
	}
	if in.EGraph != nil {
		problem.Notes = append(problem.Notes, in.EGraph.Warnings...)
	}
	if in.Workload == nil {
		return problem, nil
	}
	built, err := Background(ctx, func() (*promql.Problem, error) { return promql.Build(ctx, *in.Workload) })()
	if err != nil {
		return nil, err
	}
	problem.Memo, problem.Built, problem.Baseline = built.Memo, built, built.Baseline
	for _, i := range built.Queries {
		problem.Queries = append(problem.Queries, in.Workload.Queries[i])
	}
	problem.Skipped = slices.Concat(in.Skips, built.Skipped)
	problem.Notes = slices.Concat(built.Warnings, problem.Notes)
	problem.Assumed = slices.Concat(built.Assumptions, in.Assumed)
	return problem, nil
}
