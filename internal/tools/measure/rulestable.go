package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/recording"
	"github.com/planselect/planselect/internal/tools/measure/uniform"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

// stageFrom is the default of --stage-from.
const stageFrom = 2 * time.Hour

// rulesTable rewrites rule files in several ways, and counts the samples that
// Prometheus's engine reads to evaluate each result.
func rulesTable(ctx context.Context, paths []string) (string, error) {
	in, err := input.Load(ctx, paths, nil)
	if err != nil {
		return "", err
	}
	server, err := uniform.New(ctx, in, promql.DefaultSeries)
	if err != nil {
		return "", err
	}
	measured, err := withStatistics(ctx, server, in, paths)
	if err != nil {
		return "", err
	}
	before := server.Run(ctx, in)
	table := "| rules | samples read per second | times fewer | the report's estimate | rules changed | rules added | new series | rules that fail |\n" +
		"|---|--:|--:|--:|--:|--:|--:|--:|\n"
	row := func(name string, t uniform.Tally, estimate float64, changed, added int) {
		table += fmt.Sprintf("| %s | %s | %.2f | %s | %d | %d | %d | %d |\n", name, humanize.Comma(int64(t.Samples)),
			before.Samples/t.Samples, humanize.Comma(int64(estimate)), changed, added, t.Series-before.Series, t.Failures)
	}
	for i, way := range []struct {
		name      string
		in        *input.Input
		stageFrom time.Duration
		solver    selection.Solver
	}{
		{"default", measured, 0, selection.Auto},
		{"default, greedy", measured, 0, selection.Greedy},
		{"default, no statistics", in, 0, selection.Auto},
		{"`--stage`", measured, stageFrom, selection.Auto},
		{"`--stage`, greedy", measured, stageFrom, selection.Greedy},
	} {
		o := recording.DefaultOptions()
		o.StageFrom, o.Search.Solver = way.stageFrom, way.solver
		report, rewritten, err := rewrite(ctx, way.in, o)
		if err != nil {
			return "", err
		}
		if i == 0 {
			row("as they are", before, report.SamplesBefore, 0, 0)
		}
		row(way.name, server.Run(ctx, rewritten), report.SamplesAfter, len(report.Changes), len(report.NewRules))
	}
	return table, nil
}

// withStatistics loads the paths again, with what a user would know of the server.
func withStatistics(ctx context.Context, server *uniform.Server, in *input.Input, paths []string) (*input.Input, error) {
	dir, err := os.MkdirTemp("", "planselect")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := server.Describe(ctx, in, dir); err != nil {
		return nil, err
	}
	return input.Load(ctx, append([]string{dir}, paths...), nil)
}

// rewrite returns the files as they are read back from disk.
func rewrite(ctx context.Context, in *input.Input, o recording.Options) (recording.Report, *input.Input, error) {
	result, err := recording.Plan(ctx, in, o)
	if err != nil {
		return recording.Report{}, nil, err
	}
	dir, err := os.MkdirTemp("", "planselect")
	if err != nil {
		return recording.Report{}, nil, err
	}
	defer os.RemoveAll(dir)
	if err := result.Write(ctx, dir, nil); err != nil {
		return recording.Report{}, nil, err
	}
	rewritten, err := input.Load(ctx, []string{dir}, nil)
	return result.Report, rewritten, err
}
