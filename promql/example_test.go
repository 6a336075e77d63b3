package promql_test

import (
	"context"
	"fmt"
	"log"

	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

// Two rules aggregate one rate. The optimum computes the finer aggregation once
// and regroups it for the coarser. Nothing is precomputed, since this engine
// cannot work as samples arrive.
func Example() {
	ctx := context.Background()
	problem, err := promql.Build(ctx, promql.Workload{
		Deployment: promql.Deployment{NoIngestion: true},
		Metrics: map[string]promql.Metric{
			"requests_total": {Series: 5000, Labels: map[string]int{"job": 20, "code": 5}},
		},
		Queries: []promql.Query{
			{Name: "traffic", Expr: `sum by (job, code) (rate(requests_total[5m]))`},
			{Name: "errors", Expr: `sum by (job) (rate(requests_total{code="500"}[5m]))`},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := selection.Select(ctx, problem.Memo, selection.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for id, run := range result.Plan.Runs {
		fmt.Println(id, run.Context.Kind, problem.Payload(run.Candidate).Operator, run.Inputs)
	}
	// Output:
	// 0 ingestion source requests_total []
	// 1 shared scan requests_total[5m] [0]
	// 2 shared build counter [1]
	// 3 shared finalize rate [2]
	// 4 shared sum by (code, job) ($1) [3]
	// 5 query regroup sum by (job) where {code="500"} [4]
}
