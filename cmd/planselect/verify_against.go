package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/report/progress"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/internal/verify/against"
)

// runAgainst compares what is deployed with what is to replace it.
func (c *verifyCmd) runAgainst(ctx context.Context, std streams) error {
	if slices.Contains(c.Paths, "-") && slices.Contains(c.Against, "-") {
		return errors.New("only one side can be standard input")
	}
	before, err := loadDeployment(ctx, std, c.Paths)
	if err != nil {
		return err
	}
	after, err := loadDeployment(ctx, std, c.Against)
	if err != nil {
		return err
	}
	line := progress.Start(std.stderr, "comparing")
	report, err := against.Compare(ctx, before, after, against.Options{
		Seed: c.Seed, Series: c.Series,
		Progress: func(done, total int) {
			line.Show(fmt.Sprintf("comparing: %d of %d changed rules and panels", done, total))
		},
	})
	line.Close()
	if err != nil {
		return err
	}
	if err := c.write(std.stdout, report); err != nil {
		return err
	}
	if n := len(report.Mismatches); n > 0 {
		return fmt.Errorf("the old and the new files differ on %s", human.Count(n, "rule or panel", "rules and panels"))
	}
	return nil
}

func loadDeployment(ctx context.Context, std streams, paths []string) (*input.Input, error) {
	in, err := input.Load(ctx, paths, std.stdin)
	if err != nil {
		return nil, err
	}
	if in.Workload == nil {
		return nil, errNoQueries
	}
	var notes []string
	for _, note := range in.Notes {
		notes = append(notes, note.String())
	}
	std.warnOf(notes)
	return in, nil
}
