package promql_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
)

// numbered returns n queries that differ in one number, from 1 up.
func numbered(format string, n int) promql.Workload {
	w := workload()
	for i := range n {
		w.Queries = append(w.Queries, promql.Query{Expr: fmt.Sprintf(format, i+1)})
	}
	return w
}

var oneNumberApart = []string{
	"sum(rate(m[%dm]))", "sum_over_time(m[1h] offset %dm)", "deriv(m[%ds])", `rate(m{job="%d"}[5m])`, "sum by (l%d) (m)",
	"topk(%d, m)", `sum(m{l%d="x"})`, "quantile_over_time(0.%d1, m[1h])", "max_over_time(rate(m[5m])[%dm:1m])",
	"topk(%d, sum by (user) (m))",
}

func admissibleEdges(m *memo.Memo) float64 {
	edges := 0
	for id := range memo.CandidateID(m.NumCandidates()) {
		for i := range m.Candidate(id).Inputs {
			edges += len(candidates.Producers(m, id, i))
		}
	}
	return float64(edges)
}

func TestNoRuleAddsACandidateOrAnEdgeForEachPairOfQueries(t *testing.T) {
	for _, format := range oneNumberApart {
		few := build(t, within(memo.Exact, 0.01, numbered(format, 128))).Memo
		many := build(t, within(memo.Exact, 0.01, numbered(format, 1024))).Memo
		assert.Less(t, float64(many.NumCandidates())/float64(few.NumCandidates()), 8*1.5, format)
		assert.Less(t, admissibleEdges(many)/admissibleEdges(few), 8*1.5, format)
	}
}

func TestManyAccuracyTargetsShareAFewSizes(t *testing.T) {
	targets := func(metric memo.ErrorMetric, n int) *promql.Problem {
		w := numbered("quantile_over_time(0.%d1, m[1d])", n)
		for i := range w.Queries {
			w.Queries[i].Accuracy = memo.Accuracy{Metric: metric, Epsilon: 0.01 + 0.1*float64(i)/float64(n), Delta: 0.01}
		}
		return build(t, w)
	}
	for _, metric := range []memo.ErrorMetric{memo.RankError, memo.RelativeError} {
		few := targets(metric, 64)
		assert.Less(t, admissibleEdges(targets(metric, 512).Memo)/admissibleEdges(few.Memo), 8*1.5, metric)
		assert.NotEmpty(t, chosen[promql.Tumble](few, solve(t, few).Plan), "the rounded sizes still meet the targets")
	}
}

// countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestBuildStopsWhereverItsContextEnds(t *testing.T) {
	w := retaining(refreshed(time.Minute, within(memo.Exact, 0.05, workload(
		`avg by (job) (rate(m{job="a"}[1h]))`, "sum by (region) (rate(m[1h]))", "topk(2, m)", "topk(3, m)",
		"quantile_over_time(0.9, m[2h])", `max_over_time(m{code="1"}[1h:1m])`))))
	const plenty = 1 << 30
	whole := &countdown{t.Context(), plenty}
	_, err := promql.Build(whole, w)
	require.NoError(t, err)
	for left := range plenty - whole.left {
		_, err := promql.Build(&countdown{t.Context(), left}, w)
		require.ErrorIs(t, err, context.Canceled, "after %d checks", left)
	}
}

// inManyBlocks returns a query on each of some metrics, whose blocks are counted by count.
func inManyBlocks(metrics int, count func(i int) int) promql.Workload {
	w := numbered("sum(rate(m%d[5m]))", metrics)
	for i := range metrics {
		w.Metrics[fmt.Sprint("m", i+1)] = promql.Metric{Blocks: promql.Blocks{Count: count(i)}}
	}
	return w
}

func TestMetricsWithAsManyBlocksShareTheirTrees(t *testing.T) {
	scans := offers[promql.Scan](build(t, inManyBlocks(300, func(int) int { return 10_000 })))
	assert.Len(t, set(scans, func(o offer[promql.Scan]) *promql.FanOut { return o.op.FanOut }), 6)
}

func TestTooManyBlocksInAllAreRefused(t *testing.T) {
	_, err := promql.Build(t.Context(), inManyBlocks(300, func(i int) int { return 100_000 - i }))
	assert.ErrorContains(t, err, "blocks: the limit for all metrics together")
}

func TestRegularExpressionsAreLimitedByTheirExpandedSize(t *testing.T) {
	pattern := func(repeats int) string { return `m%d{a=~"` + strings.Repeat("x{1000}", repeats) + `"}` }
	p, err := promql.Build(t.Context(), workload(fmt.Sprintf(pattern(10), 1), fmt.Sprintf(pattern(101), 2), fmt.Sprintf(pattern(9000), 3)))
	require.NoError(t, err)
	require.Len(t, p.Skipped, 2)
	for _, skipped := range p.Skipped {
		assert.Contains(t, skipped.Reason, "more than 100000 characters")
	}

	_, err = promql.Build(t.Context(), numbered(pattern(90), 1000))
	assert.ErrorContains(t, err, "the limit for all queries together")
}

// BenchmarkBuildOneNumberApart reports the size of memos of 12,000 queries, per query.
func BenchmarkBuildOneNumberApart(b *testing.B) {
	const queries = 12_000
	for _, format := range oneNumberApart {
		b.Run(format, func(b *testing.B) {
			w := numbered(format, queries)
			benchmarkBuild(b, w)
			p, err := promql.Build(b.Context(), w)
			require.NoError(b, err)
			b.ReportMetric(float64(p.Memo.NumCandidates())/queries, "candidates/query")
			b.ReportMetric(admissibleEdges(p.Memo)/queries, "edges/query")
		})
	}
}
