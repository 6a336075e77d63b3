package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/recording"
	"github.com/planselect/planselect/internal/recording/outdir"
	"github.com/planselect/planselect/internal/report/progress"
	"github.com/planselect/planselect/internal/text/jsonout"
	"github.com/planselect/planselect/selection"
)

type rulesCmd struct {
	Paths  []string `arg:"" name:"path" help:"Rule files, with any statistics and dashboards: files, folders, or - for standard input."`
	Out    string   `required:"" placeholder:"DIR" help:"The folder for the new rule files."`
	Format string   `default:"text" enum:"text,json,html" help:"The report's format: text, json or html."`

	AcrossGroups bool           `help:"Also share between groups. Results are then delayed."`
	Stage        bool           `help:"Also estimate long windows from short recorded ones. Results are then approximate."`
	StageFrom    model.Duration `default:"2h" help:"The shortest window that --stage estimates."`
	Slower       bool           `help:"Also evaluate long windows in a group that runs every 2m. Results are then delayed."`
	SlowerFrom   model.Duration `default:"1d" help:"The shortest window that --slower moves."`
	Dashboards   bool           `help:"Also rewrite panels to read recorded series. Their results are then delayed."`
	WarmUp       bool           `help:"Only add the rules that must run for a while before they are read."`

	MaxNewSeries  int           `default:"10000" help:"The most series that added rules may record. 0 only reuses existing rules."`
	MaxGroupRules int           `placeholder:"N" help:"The most rules that a group may grow to. The default is 20 in a file for Mimir, and otherwise no limit."`
	SeriesPrice   float64       `default:"10" help:"The samples per second that a new series must save."`
	MinSaving     float64       `default:"10" help:"The samples per second that each replaced expression must save."`
	TimeLimit     time.Duration `default:"60s" help:"End each search after this long, with the best choice so far. 0 is no limit."`
}

func (*rulesCmd) Help() string {
	return `By default every rule keeps its result. The input is never written over.

Examples:

	planselect rules rules/ statistics.yaml --out new-rules
	planselect rules slo.yaml statistics.yaml --out step1 --stage --slower --warm-up`
}

func (c *rulesCmd) Validate() error {
	const most = 1e12
	switch {
	case c.MaxNewSeries < 0 || c.MaxGroupRules < 0 || c.TimeLimit < 0:
		return errors.New("--max-new-series, --max-group-rules and --time-limit cannot be negative")
	case !(min(c.SeriesPrice, c.MinSaving) >= 0 && max(c.SeriesPrice, c.MinSaving) <= most):
		return fmt.Errorf("--series-price and --min-saving must be from 0 to %g", most)
	case time.Duration(min(c.StageFrom, c.SlowerFrom)) < recording.MinStageFrom:
		return fmt.Errorf("--stage-from and --slower-from must be at least %s", model.Duration(recording.MinStageFrom))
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
		std.warn("%s", note)
	}
	result, err := c.plan(ctx, in, std)
	if err != nil {
		return err
	}
	if err := c.write(ctx, result, std); err != nil {
		return err
	}
	switch c.Format {
	case "json":
		return jsonout.Write(std.stdout, result.Report)
	case "html":
		return result.Report.WriteHTML(std.stdout)
	default:
		return result.Report.WriteText(std.stdout)
	}
}

// write lets Ctrl-C wait until the folder is whole, or as it was.
func (c *rulesCmd) write(ctx context.Context, result *recording.Result, std streams) error {
	defer std.holdInterrupt()()
	return result.Write(ctx, c.Out, c.Paths)
}

func (c *rulesCmd) plan(ctx context.Context, in *input.Input, std streams) (*recording.Result, error) {
	line := progress.Start(std.stderr, "planning")
	defer line.Close()
	o := recording.Options{
		AcrossGroups: c.AcrossGroups, Dashboards: c.Dashboards, WarmUp: c.WarmUp,
		MaxNewSeries: c.MaxNewSeries, MaxGroupRules: c.MaxGroupRules, SeriesPrice: c.SeriesPrice, MinSaving: c.MinSaving,
		Search: selection.Options{TimeLimit: c.TimeLimit, Progress: line.Search},
	}
	if c.Stage {
		o.StageFrom = time.Duration(c.StageFrom)
	}
	if c.Slower {
		o.SlowFrom = time.Duration(c.SlowerFrom)
	}
	var err error
	if o.Strays, err = outdir.FindStrays(ctx, c.Paths, in); err != nil {
		return nil, err
	}
	return recording.Plan(ctx, in, o)
}
