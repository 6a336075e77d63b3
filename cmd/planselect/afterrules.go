package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/recording"
	"github.com/planselect/planselect/internal/report"
	"github.com/planselect/planselect/promql"
)

// afterRulesPatience is the least time that a finished plan waits for the cost
// after rules. It waits longer only if it took longer itself.
const afterRulesPatience = 10 * time.Second

// priceAfterRules starts to work out what the input would cost on stock
// Prometheus after the rules command, while the caller plans. complete waits for
// that and puts it in a plan's headline. The work ends with ctx.
func priceAfterRules(ctx context.Context, in *input.Input) (complete func(*report.Plan)) {
	began := time.Now()
	ctx, giveUp := context.WithCancelCause(ctx)
	wait := pipeline.Background(ctx, func() (*promql.Baseline, error) { return baselineAfterRules(ctx, in) })
	return func(plan *report.Plan) {
		defer giveUp(nil)
		if plan.Headline == nil {
			return
		}
		timer := time.AfterFunc(max(afterRulesPatience, time.Since(began)), func() {
			giveUp(errors.New("it takes far longer than the plan"))
		})
		defer timer.Stop()
		switch after, err := wait(); {
		case err != nil:
			plan.Warnings = append(plan.Warnings, "the cost after planselect rules was not worked out: "+err.Error())
		case after == nil:
			plan.Headline.AfterRules = report.Figure(plan.Headline.Today)
		default:
			plan.Headline.AfterRules = report.Figure(after.Total)
		}
	}
}

// baselineAfterRules returns nil if the rules command would change nothing.
func baselineAfterRules(ctx context.Context, in *input.Input) (*promql.Baseline, error) {
	if len(in.RuleFiles) == 0 || in.Workload.Deployment.NoRaw {
		return nil, nil
	}
	after, err := recording.Rewritten(ctx, in)
	if err != nil {
		return nil, err
	}
	if slices.EqualFunc(in.Workload.Queries, after.Queries, func(a, b promql.Query) bool { return a.Expr == b.Expr }) {
		return nil, nil
	}
	return promql.BaselineOf(ctx, *after)
}
