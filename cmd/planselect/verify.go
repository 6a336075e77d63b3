package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/report/progress"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/internal/text/jsonout"
	"github.com/planselect/planselect/internal/verify"
	"github.com/planselect/planselect/internal/verify/synth"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

var errNoQueries = errors.New("verify needs PromQL queries, which a memo or an e-graph does not hold")

type verifyCmd struct {
	paths
	Against   []string      `sep:"none" xor:"subject" placeholder:"PATH" help:"Check no plan, but that these rule files and dashboards give the results of the PATHs. May be repeated."`
	Format    string        `default:"text" enum:"text,json" help:"One of ${enum}."`
	Rule      promql.Rule   `xor:"subject" placeholder:"NAME" help:"Use this sharing rule wherever it applies, whatever it costs."`
	Seed      uint64        `default:"1" help:"Picks the series and the evaluation times."`
	Series    int           `default:"6" help:"Targets to generate for each query, in place of the real series count."`
	TimeLimit time.Duration `default:"60s" help:"Check the best plan found in this long. 0 is no limit."`
}

func (*verifyCmd) Help() string {
	return fmt.Sprintf(`Exits with 1 if an answer differs by more than it may. The sharing rules are %v.

Examples:

	planselect verify rules/ --against new-rules/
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
	if len(c.Against) > 0 {
		return c.runAgainst(ctx, std)
	}
	problem, report, err := c.check(ctx, std)
	if err != nil {
		return err
	}
	for _, skip := range problem.Skipped {
		skip.Reason = "not planned: " + skip.Reason
		report.NotChecked = append(report.NotChecked, skip)
	}
	err = c.write(std.stdout, report)
	std.warnOf(problem.Notes)
	if c.Rule != "" && report.Rules[c.Rule] == 0 {
		std.warn("no query can use the rule %s, so it was not checked", c.Rule)
	}
	if err == nil && len(report.Mismatches) > 0 {
		return fmt.Errorf("the plan and Prometheus differ on %s", human.Count(len(report.Mismatches), "query", "queries"))
	}
	return err
}

func (c *verifyCmd) write(w io.Writer, report interface{ WriteText(io.Writer) error }) error {
	if c.Format == "json" {
		return jsonout.Write(w, report)
	}
	return report.WriteText(w)
}

func (c *verifyCmd) check(ctx context.Context, std streams) (*pipeline.Problem, *verify.Report, error) {
	line := progress.Start(std.stderr, "reading")
	defer line.Close()
	problem, err := pipeline.Load(ctx, c.Paths, std.stdin)
	if err != nil {
		return nil, nil, err
	}
	if problem.Built == nil {
		return nil, nil, errNoQueries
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
