package explain

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

func TestAVerdictClaimsOnlyWhatWasProved(t *testing.T) {
	words := func(best, other selection.Result) string {
		v, err := judge(best, other, nil)
		require.NoError(t, err)
		return v.String()
	}
	best := selection.Result{Status: selection.Optimal, Cost: 10, Bound: 10}
	for want, other := range map[string]selection.Result{
		"2 dearer":      {Status: selection.Optimal, Cost: 12, Bound: 12},
		"3 dearer":      {Status: selection.Feasible, Cost: 13, Bound: 12.9999},
		"1 to 2 dearer": {Status: selection.Feasible, Cost: 12, Bound: 11},
		"not settled":   {Status: selection.Feasible, Cost: 12, Bound: 10},
		"same cost":     {Status: selection.Optimal, Cost: 10 + 1e-12, Bound: 10},
	} {
		assert.Equal(t, want, words(best, other))
	}
	unproved := selection.Result{Status: selection.Feasible, Cost: 10, Bound: 5}
	assert.Equal(t, "1 cheaper", words(unproved, selection.Result{Status: selection.Optimal, Cost: 9, Bound: 9}))
	assert.Equal(t, "2 dearer", words(unproved, selection.Result{Status: selection.Optimal, Cost: 12, Bound: 12}))
}

func planned(t *testing.T, seed uint64) (*memo.Memo, selection.Result) {
	t.Helper()
	m, err := memotest.Joins{Tables: 4, SortOrders: 1, Queries: 3}.Memo(seed)
	require.NoError(t, err)
	best, err := selection.Select(t.Context(), m, selection.Options{})
	require.NoError(t, err)
	return m, best
}

func TestAQuerysRunsAddUpToItsPartOfTheCost(t *testing.T) {
	m, best := planned(t, 1)
	e, err := Query(t.Context(), m, best, 1, 3, selection.Options{})
	require.NoError(t, err)
	part := 0.0
	for _, run := range e.Runs {
		part += run.Cost / float64(len(run.Readers))
	}
	assert.InEpsilon(t, best.Breakdown.Queries[1].Cost, part, 1e-9)
	assert.Len(t, e.Alternatives, 3)
	assert.Positive(t, e.Untried)
}

func TestACancelledCallLeavesAlternativesNotSettled(t *testing.T) {
	m, best := planned(t, 1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	e, err := Query(ctx, m, best, 0, 5, selection.Options{})
	require.NoError(t, err)
	assert.Equal(t, noPlan(NotSettled, "not tried: context canceled"), e.Alternatives[4].Verdict)
}

func TestBadArgumentsAreRefused(t *testing.T) {
	m, best := planned(t, 1)
	other, err := memotest.Joins{Tables: 3, SortOrders: 1, Queries: 1}.Memo(1)
	require.NoError(t, err)
	refusal := func(m *memo.Memo, best selection.Result, query memo.QueryID, alternatives int) error {
		_, err := Query(t.Context(), m, best, query, alternatives, selection.Options{})
		return err
	}
	require.ErrorContains(t, refusal(m, selection.Result{}, 0, 1), "no plan")
	require.ErrorContains(t, refusal(nil, best, 0, 1), "no memo")
	require.ErrorContains(t, refusal(other, best, 0, 1), "not of this memo")
	require.ErrorContains(t, refusal(m, best, 3, 1), "unknown query 3")
	require.ErrorContains(t, refusal(m, best, 0, -1), "negative")
}

// report has a view, and two slow ways to compute it.
func report(t *testing.T, maxLatency time.Duration) (m *memo.Memo, view memo.CandidateID) {
	t.Helper()
	var b memo.Builder
	g := b.Group(memo.Group{Key: "report"})
	b.Add(memo.Candidate{Group: g, Op: "hash", Cost: 100, Latency: time.Minute})
	total := b.Group(memo.Group{Key: "total"})
	b.Add(memo.Candidate{Group: total, Op: "sum", Inputs: []memo.Input{{Group: g}}})
	b.Add(memo.Candidate{Group: g, Op: "sort", Cost: 150, Latency: time.Minute})
	view = candidates.OfferView(&b, candidates.View{Name: "v", Of: total, Refresh: 10 * time.Second})
	b.AddQuery(memo.Query{Root: total, MaxLatency: maxLatency})
	m, err := b.Freeze()
	require.NoError(t, err)
	return m, view
}

func verdictOn(t *testing.T, m *memo.Memo, op string) Verdict {
	t.Helper()
	best, err := selection.Select(t.Context(), m, selection.Options{})
	require.NoError(t, err)
	e, err := Query(t.Context(), m, best, 0, 10, selection.Options{})
	require.NoError(t, err)
	i := slices.IndexFunc(e.Alternatives, func(a Alternative) bool { return m.Candidate(a.Candidate).Op == op })
	require.GreaterOrEqual(t, i, 0, "no alternative %q", op)
	return e.Alternatives[i].Verdict
}

func TestLatencyRulesOutNothingUnderARefresh(t *testing.T) {
	m, _ := report(t, time.Second)
	assert.Equal(t, "5 dearer", verdictOn(t, m, "sort").String())
}

func TestTheScanOfAForbiddenViewIsRuledOutForThatReason(t *testing.T) {
	m, view := report(t, 0)
	m, err := m.WithForbidden(view)
	require.NoError(t, err)
	assert.Equal(t, noPlan(RuledOut, "it reads view v, which is forbidden"), verdictOn(t, m, "scan view v"))
}
