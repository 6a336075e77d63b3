package promql_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/planselect/planselect/internal/prom/promexpr"
	"github.com/planselect/planselect/internal/testutil/testenv"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/promql"
	"github.com/planselect/planselect/selection"
)

// workload returns exact queries, each minute, over two metrics with statistics.
// No value of m is negative.
func workload(exprs ...string) promql.Workload {
	labels := map[string]int{"job": 4, "region": 4, "code": 5, "user": 500}
	w := promql.Workload{Metrics: map[string]promql.Metric{
		"m":      {Series: 10_000, SampleInterval: time.Second, Labels: labels, NonNegative: true},
		"signed": {Series: 10_000, SampleInterval: time.Second, Labels: labels},
	}}
	for _, expr := range exprs {
		w.Queries = append(w.Queries, promql.Query{Expr: expr})
	}
	return w
}

// within gives every query a target, at δ = 0.01.
func within(metric memo.ErrorMetric, epsilon float64, w promql.Workload) promql.Workload {
	for i := range w.Queries {
		w.Queries[i].Accuracy = memo.Accuracy{Metric: metric, Epsilon: epsilon, Delta: 0.01}
	}
	return w
}

func without(w promql.Workload, rules ...promql.Rule) promql.Workload {
	w.Disabled = slices.Concat(w.Disabled, rules)
	return w
}

// build plans every query, and checks what must hold of any memo.
func build(t testing.TB, w promql.Workload) *promql.Problem {
	t.Helper()
	p, err := promql.Build(t.Context(), w)
	require.NoError(t, err)
	require.Empty(t, p.Skipped)
	requireWellFormed(t, p.Memo)
	return p
}

func requireWellFormed(t testing.TB, m *memo.Memo) {
	t.Helper()
	require.NoError(t, m.CheckRedundancy())
	groups := simple.NewDirectedGraph()
	for id := range memo.CandidateID(m.NumCandidates()) {
		c := m.Candidate(id)
		requireParses(t, c.Payload.(promql.Payload).Operator)
		for _, in := range c.Inputs {
			require.NotEqual(t, c.Group, in.Group, "%s reads its own group", c.Op)
			groups.SetEdge(simple.Edge{F: simple.Node(c.Group), T: simple.Node(in.Group)})
		}
	}
	_, err := topo.Sort(groups)
	require.NoError(t, err, "the groups have a cycle")
}

func requireParses(t testing.TB, op promql.Operator) {
	var err error
	switch op := op.(type) {
	case promql.Evaluate:
		_, err = promexpr.Parse(op.Expr)
	case promql.Verbatim:
		_, err = promexpr.Parse(op.Expr)
	}
	if err != nil {
		t.Fatalf("%v: %v", op, err)
	}
}

// solve returns the proved optimum.
func solve(t *testing.T, p *promql.Problem) selection.Result {
	t.Helper()
	result, err := selection.Select(t.Context(), p.Memo, selection.Options{Workers: 1})
	require.NoError(t, err)
	if result.Status != selection.Optimal {
		testenv.Missing(t, errors.New(strings.Join(result.Notes, "; ")))
	}
	return result
}

func optimum(t *testing.T, w promql.Workload) float64 {
	t.Helper()
	return solve(t, build(t, w)).Cost
}

// conflict returns why a workload has no plan.
func conflict(t *testing.T, w promql.Workload) *selection.Conflict {
	t.Helper()
	result, _ := selection.Select(t.Context(), build(t, w).Memo, selection.Options{})
	require.Equal(t, selection.Infeasible, result.Status)
	return result.Conflict
}

// offer is a candidate with its operator.
type offer[T promql.Operator] struct {
	*memo.Candidate
	op T
}

// offers returns the candidates of one operator type, without shared variants.
func offers[T promql.Operator](p *promql.Problem) []offer[T] {
	var found []offer[T]
	for id := range memo.CandidateID(p.Memo.NumCandidates()) {
		c := p.Memo.Candidate(id)
		if op, ok := p.Payload(id).Operator.(T); ok && c.Placement.Materialization != memo.Shared {
			found = append(found, offer[T]{c, op})
		}
	}
	return found
}

// chosen returns the operators of one type that a plan runs.
func chosen[T promql.Operator](p *promql.Problem, plan memo.Plan) []T {
	var found []T
	for _, run := range plan.Runs {
		if op, ok := p.Payload(run.Candidate).Operator.(T); ok {
			found = append(found, op)
		}
	}
	return found
}

func offersRule(p *promql.Problem, rule promql.Rule) bool {
	for id := range memo.CandidateID(p.Memo.NumCandidates()) {
		if p.Payload(id).Rule == rule {
			return true
		}
	}
	return false
}

func usesRule(p *promql.Problem, plan memo.Plan, rule promql.Rule) bool {
	return slices.ContainsFunc(plan.Runs, func(run memo.Run) bool { return p.Payload(run.Candidate).Rule == rule })
}

// groupNames returns the names of the groups of one kind.
func groupNames(p *promql.Problem, kind string) []string {
	var names []string
	for id := range memo.GroupID(p.Memo.NumGroups()) {
		if g := p.Memo.Group(id); g.Kind == kind {
			names = append(names, g.Name)
		}
	}
	return names
}

// set returns the distinct values of some field, in order of appearance.
func set[T any, V comparable](items []T, field func(T) V) []V {
	var values []V
	for _, item := range items {
		if v := field(item); !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}
