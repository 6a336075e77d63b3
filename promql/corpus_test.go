package promql_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/milp"
	"github.com/planselect/planselect/promql"
)

// corpus loads the public files that match a pattern, as one workload.
func corpus(tb testing.TB, pattern string) promql.Workload {
	tb.Helper()
	paths, err := filepath.Glob(testenv.Corpus(tb, pattern))
	require.NoError(tb, err)
	in, err := input.Load(tb.Context(), paths, nil)
	require.NoError(tb, err)
	return *in.Workload
}

func TestThePublicExpressionsArePlannedWithoutACycle(t *testing.T) {
	p, err := promql.Build(t.Context(), corpus(t, "prometheus"))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, len(p.Queries), 2570)
	requireWellFormed(t, p.Memo)
}

func TestKubePrometheusCostsAThirdOfItsBaselineOrLess(t *testing.T) {
	p := build(t, corpus(t, "prometheus/kube-prometheus/manifests/*Rule.yaml"))
	assert.Len(t, p.Queries, 234)
	assert.Less(t, solve(t, p).Cost, p.Baseline.Total/3)
}

var coupledKinds = []string{"mixed", "quantile"}

func coupled(tb testing.TB, kind string, queries int) promql.Workload {
	tb.Helper()
	return corpus(tb, fmt.Sprintf("coupled/%s-%d.yaml", kind, queries))
}

func sizeOf(tb testing.TB, w promql.Workload) (candidates, edges float64) {
	tb.Helper()
	model, err := milp.Build(tb.Context(), build(tb, w).Memo, milp.Tuned)
	require.NoError(tb, err)
	size := model.Size()
	return float64(size.Candidates), float64(size.Edges)
}

func TestCoupledWorkloadsGrowAboutLinearly(t *testing.T) {
	for _, kind := range coupledKinds {
		candidates, edges := map[int]float64{}, map[int]float64{}
		for _, n := range []int{16, 64, 256, 1024} {
			candidates[n], edges[n] = sizeOf(t, coupled(t, kind, n))
		}
		assert.LessOrEqual(t, candidates[1024]/candidates[64], 25.0, kind)
		assert.LessOrEqual(t, edges[1024]/edges[64], 25.0, kind)
	}
}

func benchmarkBuild(b *testing.B, w promql.Workload) {
	for b.Loop() {
		_, err := promql.Build(b.Context(), w)
		require.NoError(b, err)
	}
}

func BenchmarkBuildThePublicExpressions(b *testing.B) { benchmarkBuild(b, corpus(b, "prometheus")) }

// BenchmarkGrowth reports each memo's size as a multiple of that for 64 queries.
func BenchmarkGrowth(b *testing.B) {
	for _, kind := range coupledKinds {
		fewCandidates, fewEdges := sizeOf(b, coupled(b, kind, 64))
		for _, n := range []int{64, 256, 1024} {
			b.Run(fmt.Sprintf("%s-%d", kind, n), func(b *testing.B) {
				w := coupled(b, kind, n)
				candidates, edges := sizeOf(b, w)
				benchmarkBuild(b, w)
				b.ReportMetric(candidates, "candidates")
				b.ReportMetric(edges, "edges")
				b.ReportMetric(candidates/fewCandidates, "×candidates")
				b.ReportMetric(edges/fewEdges, "×edges")
			})
		}
	}
}
