package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/report/frontierio"
	"github.com/planselect/planselect/internal/report/progress"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

type frontierCmd struct {
	problemPaths
	Budgets []budget `placeholder:"SIZE" help:"Budgets for the bytes held, such as 0,10MB,1.5GiB,inf (default: the bends of the frontier)."`
	Next    uint16   `placeholder:"K" help:"List instead the best plan within one budget, and the K next best that differ in what they keep."`
	Format  string   `default:"text" enum:"text,json,svg" help:"text, json, or svg for a plot."`
	searchFlags
}

var frontierFormats = map[string]func(*frontierio.Frontier, io.Writer) error{
	"text": (*frontierio.Frontier).WriteText, "json": (*frontierio.Frontier).WriteJSON, "svg": (*frontierio.Frontier).WriteSVG,
}

func (*frontierCmd) Help() string {
	return `Examples:

	planselect frontier memo.json --budgets 0,10MB,20MB
	planselect frontier memo.json --format svg > frontier.svg
	planselect frontier memo.json --budgets 20MB --next 3`
}

// budget is a number of bytes, written with or without a unit.
type budget float64

func (b *budget) UnmarshalText(text []byte) error {
	size := strings.TrimSpace(string(text))
	bytes, err := strconv.ParseFloat(size, 64)
	if err != nil {
		var whole uint64
		whole, err = humanize.ParseBytes(size)
		bytes = float64(whole)
	}
	if err != nil || !(bytes >= 0) {
		return fmt.Errorf("%q is no size: write one such as 0, 1500, 10MB, 2GiB or inf", size)
	}
	*b = budget(bytes)
	return nil
}

func (c *frontierCmd) Validate() error {
	switch {
	case c.Next > 0 && len(c.Budgets) > 1:
		return errors.New("--next lists plans within one budget, but --budgets has several")
	case c.Next > 0 && c.Format == "svg":
		return errors.New("--next has no plot: use --format text or json")
	}
	return c.searchFlags.Validate()
}

func (c *frontierCmd) Run(ctx context.Context, std streams) error {
	// Ctrl-C ends the searches, and the best plans so far are still printed.
	defer std.holdInterrupt()()
	ctx, clock, cancel := pipeline.StartClock(ctx, c.TimeLimit)
	defer cancel()
	problem, err := c.load(ctx, std)
	if err != nil {
		return err
	}
	line := progress.Start(std.stderr, "planning")
	solve := c.atEachBudget
	if c.Next > 0 {
		solve = c.nextBest
	}
	frontier, err := solve(ctx, problem.Memo, clock.Share(c.options(line.Search), 1))
	line.Close()
	if frontier == nil || err != nil && c.Format == "svg" {
		return err
	}
	if n := len(frontier.Points); c.Next > 0 && n <= int(c.Next) {
		std.warn("found %d of the %d next best plans: no other does without something that each of these keeps, or time ran out", n-1, c.Next)
	}
	return errors.Join(err, frontierFormats[c.Format](frontier, std.stdout))
}

// atEachBudget returns a frontier if there are statuses to report, even with an error.
func (c *frontierCmd) atEachBudget(ctx context.Context, m *memo.Memo, o selection.Options) (*frontierio.Frontier, error) {
	budgets := make([]float64, len(c.Budgets))
	for i, b := range c.Budgets {
		budgets[i] = float64(b)
	}
	points, err := selection.Frontier(ctx, m, budgets, o)
	if points == nil {
		return nil, err
	}
	return frontierio.New(m, points), err
}

func (c *frontierCmd) nextBest(ctx context.Context, m *memo.Memo, o selection.Options) (*frontierio.Frontier, error) {
	if len(c.Budgets) > 0 {
		var err error
		if m, err = m.WithMaxHeldBytes(float64(c.Budgets[0])); err != nil {
			return nil, err
		}
	}
	results, err := selection.NextBest(ctx, m, int(c.Next), o)
	if err != nil {
		return nil, err
	}
	return frontierio.NewRanked(m, results), nil
}
