package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/report/human"
	"github.com/planselect/planselect/internal/report/progress"
	"github.com/planselect/planselect/internal/verify"
	"github.com/planselect/planselect/internal/verify/synth"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

type verifyCmd struct {
	paths
	Format    string        `default:"text" enum:"text,json" help:"One of ${enum}."`
	Rule      promql.Rule   `placeholder:"NAME" help:"Use this sharing rule wherever it applies, whatever it costs."`
	Seed      uint64        `default:"1" help:"Picks the series and the evaluation times."`
	Series    int           `default:"6" help:"Targets to generate for each query, in place of the real series count."`
	TimeLimit time.Duration `default:"60s" help:"Check the best plan found in this long. 0 is no limit."`
}

func (*verifyCmd) Help() string {
	return fmt.Sprintf(`Exits with 1 if an answer differs. The sharing rules are %v.

Examples:

	planselect verify rules/ statistics.yaml
	planselect verify fixture:B --rule tumbling-windows --seed 7`, promql.Rules())
}

func (c *verifyCmd) Validate() error {
	switch {
	case c.Rule != "" && !slices.Contains(promql.Rules(), c.Rule):
		return fmt.Errorf("--rule is %q, not one of %v", c.Rule, promql.Rules())
	case c.Series < 1 || c.Series > synth.MaxSeries:
		return fmt.Errorf("--series is %d, not between 1 and %d", c.Series, synth.MaxSeries)
	case c.TimeLimit < 0:
		return errors.New("--time-limit cannot be negative")
	}
	return nil
}

func (c *verifyCmd) Run(ctx context.Context, std streams) error {
	problem, report, err := c.check(ctx, std)
	if err != nil {
		return err
	}
	for _, skip := range problem.Skipped {
		report.NotChecked = append(report.NotChecked, verify.Unchecked{Name: skip.Name, Source: skip.Source, Reason: "not planned: " + skip.Reason})
	}
	if c.Format == "json" {
		out := json.NewEncoder(std.stdout)
		out.SetIndent("", "  ")
		out.SetEscapeHTML(false)
		err = out.Encode(report)
	} else {
		err = report.WriteText(std.stdout)
	}
	std.warnOf(problem.Notes)
	if c.Rule != "" && report.Rules[c.Rule] == 0 {
		std.warn("no query can use the rule %s, so it was not checked", c.Rule)
	}
	if err == nil && len(report.Mismatches) > 0 {
		return fmt.Errorf("the plan and Prometheus differ on %s", human.Count(len(report.Mismatches), "query", "queries"))
	}
	return err
}

func (c *verifyCmd) check(ctx context.Context, std streams) (*pipeline.Problem, *verify.Report, error) {
	line := progress.Start(std.stderr, "reading")
	defer line.Close()
	problem, err := pipeline.Load(ctx, c.Paths, std.stdin)
	if err != nil {
		return nil, nil, err
	}
	if problem.Built == nil {
		return nil, nil, errors.New("verify needs PromQL queries, which a memo or an e-graph does not hold")
	}
	plan, err := verify.Plan(ctx, problem.Built, c.Rule, selection.Options{TimeLimit: c.TimeLimit, Progress: line.Search})
	if err != nil {
		return nil, nil, err
	}
	report, err := verify.Check(ctx, *problem.Workload, problem.Built, plan, verify.Options{
		Seed: c.Seed, Series: c.Series,
		Progress: func(done, total int) { line.Show(fmt.Sprintf("checking: %d of %d evaluations", done, total)) },
	})
	return problem, report, err
}
