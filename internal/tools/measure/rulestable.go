package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/recording"
	"github.com/planselect/planselect/selection"
)

// rulesTable rewrites rule files in several ways, and counts the samples that
// Prometheus's engine reads to evaluate each result.
func rulesTable(ctx context.Context, paths []string) (string, error) {
	in, err := input.Load(ctx, paths, nil)
	if err != nil {
		return "", err
	}
	data, err := newServer(ctx, rulesOf(in))
	if err != nil {
		return "", err
	}
	before := data.run(ctx, rulesOf(in))
	table := "| rules | samples read per second | times fewer | the report's estimate | rules changed | rules added | new series | rules that fail |\n" +
		"|---|--:|--:|--:|--:|--:|--:|--:|\n"
	row := func(name string, t tally, estimate float64, changed, added int) {
		table += fmt.Sprintf("| %s | %s | %.2f | %s | %d | %d | %d | %d |\n", name, humanize.Comma(int64(t.samples)),
			before.samples/t.samples, humanize.Comma(int64(estimate)), changed, added, t.series-before.series, t.failures)
	}
	for i, way := range []struct {
		name      string
		stageFrom time.Duration
		solver    selection.Solver
	}{
		{"default, greedy", 0, selection.Greedy},
		{"default", 0, selection.Auto},
		{"`--stage`, greedy", time.Hour, selection.Greedy},
		{"`--stage`", time.Hour, selection.Auto},
	} {
		o := recording.DefaultOptions()
		o.StageFrom, o.Search.Solver = way.stageFrom, way.solver
		report, rewritten, err := rewrite(ctx, in, o)
		if err != nil {
			return "", err
		}
		if i == 0 {
			row("as they are", before, report.SamplesBefore, 0, 0)
		}
		row(way.name, data.run(ctx, rulesOf(rewritten)), report.SamplesAfter, len(report.Changes), len(report.NewRules))
	}
	return table, nil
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
