package selection_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input/pipeline"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

func load(b *testing.B, path ...string) *pipeline.Problem {
	b.Helper()
	problem, err := pipeline.Load(b.Context(), []string{testenv.Corpus(b, path...)}, nil)
	require.NoError(b, err)
	return problem
}

// rebuilt returns m with its first queries, and each candidate edited.
func rebuilt(b *testing.B, m *memo.Memo, queries int, edit func(*memo.Candidate)) *memo.Memo {
	b.Helper()
	var builder memo.Builder
	for g := range memo.GroupID(m.NumGroups()) {
		builder.Group(*m.Group(g))
	}
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := *m.Candidate(id)
		edit(&c)
		builder.Add(c)
	}
	for q := range memo.QueryID(queries) {
		builder.AddQuery(*m.Query(q))
	}
	again, err := builder.Freeze()
	require.NoError(b, err)
	again, err = again.WithMaxHeldBytes(m.MaxHeldBytes())
	require.NoError(b, err)
	return again
}

// drifted moves the costs of each candidate by up to 2%.
func drifted(b *testing.B, m *memo.Memo) *memo.Memo {
	b.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	return rebuilt(b, m, m.NumQueries(), func(c *memo.Candidate) {
		factor := 0.98 + 0.04*random.Float64()
		c.Cost *= factor
		c.Inputs = slices.Clone(c.Inputs)
		for i := range c.Inputs {
			c.Inputs[i].Edge.Cost *= factor
		}
	})
}

// withoutLastQuery lacks that query's groups too, if a front end made them.
func withoutLastQuery(b *testing.B, problem *pipeline.Problem) *memo.Memo {
	b.Helper()
	if problem.Workload == nil {
		return rebuilt(b, problem.Memo, problem.Memo.NumQueries()-1, func(*memo.Candidate) {})
	}
	workload := *problem.Workload
	workload.Queries = workload.Queries[:len(workload.Queries)-1]
	built, err := promql.Build(b.Context(), workload)
	require.NoError(b, err)
	return built.Memo
}

// BenchmarkReplan times a search from yesterday's plan, with a least improvement
// of 1%, and reports how many times longer one from nothing takes.
func BenchmarkReplan(b *testing.B) {
	for _, file := range []struct {
		folder, name string
		gap          float64
	}{{"hard", "slots-1000-2GB.json.gz", 0.01}, {"coupled", "mixed-1024.yaml", 0}, {"coupled", "quantile-1024.yaml", 0}} {
		b.Run(file.name, func(b *testing.B) {
			problem := load(b, file.folder, file.name)
			b.Run("added query", func(b *testing.B) { benchmarkReplan(b, withoutLastQuery(b, problem), problem.Memo, file.gap) })
			b.Run("drift", func(b *testing.B) { benchmarkReplan(b, problem.Memo, drifted(b, problem.Memo), file.gap) })
		})
	}
}

func benchmarkReplan(b *testing.B, yesterday, today *memo.Memo, gap float64) {
	b.Helper()
	solve := func(m *memo.Memo, o selection.Options) (selection.Result, time.Duration) {
		began := time.Now()
		r, err := selection.Select(b.Context(), m, o)
		require.NoError(b, err)
		return r, time.Since(began)
	}
	start, _ := solve(yesterday, selection.Options{Gap: gap})
	var cold, warm time.Duration
	for b.Loop() {
		b.StopTimer()
		// A memo indexes its keys on first use, so each search gets a new one.
		_, took := solve(rebuilt(b, today, today.NumQueries(), func(*memo.Candidate) {}), selection.Options{Gap: gap})
		cold += took
		m := rebuilt(b, today, today.NumQueries(), func(*memo.Candidate) {})
		b.StartTimer()
		r, took := solve(m, selection.Options{Start: start.Plan, MinImprovement: 0.01})
		warm += took
		require.GreaterOrEqual(b, r.Bound, 0.99*r.Cost*(1-1e-9))
		b.ReportMetric(float64(len(r.Changes.Queries)), "queries-changed")
	}
	b.ReportMetric(cold.Seconds()/warm.Seconds(), "times-quicker")
}

// BenchmarkFrontier times ten budgets, and checks each against a search of its own.
func BenchmarkFrontier(b *testing.B) {
	m := load(b, "hard", "views-tpch.json.gz").Memo
	budgets := []float64{0, 1e6, 2e6, 5e6, 10e6, 15e6, 20e6, 30e6, 40e6, 80e6}
	var points []selection.Point
	for b.Loop() {
		var err error
		points, err = selection.Frontier(b.Context(), m, budgets, selection.Options{})
		require.NoError(b, err)
	}
	began := time.Now()
	for _, p := range points {
		within, err := m.WithMaxHeldBytes(p.Budget)
		require.NoError(b, err)
		alone, err := selection.Select(b.Context(), within, selection.Options{})
		require.NoError(b, err)
		require.Equal(b, selection.Optimal, p.Status)
		require.InEpsilon(b, alone.Cost, p.Cost, 1e-9)
	}
	b.ReportMetric(time.Since(began).Seconds()*float64(b.N)/b.Elapsed().Seconds(), "times-quicker")
}
