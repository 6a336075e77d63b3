package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/recording"
	"github.com/planselect/planselect/internal/report/human"
	"github.com/planselect/planselect/internal/report/progress"
	"github.com/planselect/planselect/selection"
)

type rulesCmd struct {
	Paths  []string `arg:"" name:"path" help:"Rule files, with any statistics and dashboards: files, folders, or - for standard input."`
	Out    string   `required:"" placeholder:"DIR" help:"The folder for the new rule files."`
	Format string   `default:"text" enum:"text,json" help:"The report's format: text or json."`

	AcrossGroups bool           `help:"Also share between groups. Results are then delayed."`
	Stage        bool           `help:"Also estimate long windows from short recorded ones. Results are then approximate."`
	StageFrom    model.Duration `default:"1h" help:"The shortest window that --stage estimates."`
	WarmUp       bool           `help:"Add the new rules, but leave their readers as they are."`

	MaxNewSeries int           `default:"10000" help:"The most series that added rules may record. 0 only reuses existing rules."`
	SeriesPrice  float64       `default:"10" help:"The samples per second that a new series must save."`
	MinSaving    float64       `default:"10" help:"The samples per second that each replaced expression must save."`
	TimeLimit    time.Duration `default:"60s" help:"End each search after this long, with the best choice so far. 0 is no limit."`
}

func (*rulesCmd) Help() string {
	return `By default every rule keeps its result. The input is never written over.

Examples:

	planselect rules rules/ statistics.yaml --out new-rules
	planselect rules slo.yaml --out new-rules --stage --warm-up`
}

func (c *rulesCmd) Validate() error {
	const most = 1e12
	switch {
	case c.MaxNewSeries < 0 || c.TimeLimit < 0:
		return errors.New("--max-new-series and --time-limit cannot be negative")
	case !(min(c.SeriesPrice, c.MinSaving) >= 0 && max(c.SeriesPrice, c.MinSaving) <= most):
		return fmt.Errorf("--series-price and --min-saving must be from 0 to %g", most)
	case time.Duration(c.StageFrom) < recording.MinStageFrom:
		return fmt.Errorf("--stage-from must be at least %s", model.Duration(recording.MinStageFrom))
	case c.Out == "":
		return errors.New("--out must name a folder for the new rule files")
	}
	return nil
}

func (c *rulesCmd) Run(ctx context.Context, std streams) error {
	in, err := input.Load(ctx, c.Paths, std.stdin)
	if empty, ok := errors.AsType[*input.NoQueriesError](err); ok && len(empty.Input.RuleFiles) > 0 {
		// A server that loads such a file today must find it in the output.
		in, err = empty.Input, nil
	}
	if err != nil {
		return err
	}
	for _, note := range in.Notes {
		std.warn("%s", human.Line(note.String()))
	}
	result, err := c.plan(ctx, in, std)
	if err != nil {
		return err
	}
	if err := result.Write(c.Out, c.Paths); err != nil {
		return err
	}
	if c.Format == "json" {
		return result.Report.WriteJSON(std.stdout)
	}
	return result.Report.WriteText(std.stdout)
}

func (c *rulesCmd) plan(ctx context.Context, in *input.Input, std streams) (*recording.Result, error) {
	line := progress.Start(std.stderr, "planning")
	defer line.Close()
	o := recording.Options{
		AcrossGroups: c.AcrossGroups, WarmUp: c.WarmUp,
		MaxNewSeries: c.MaxNewSeries, SeriesPrice: c.SeriesPrice, MinSaving: c.MinSaving,
		Search: selection.Options{TimeLimit: c.TimeLimit, Progress: line.Search},
	}
	if c.Stage {
		o.StageFrom = time.Duration(c.StageFrom)
	}
	return recording.Plan(ctx, in, o)
}
