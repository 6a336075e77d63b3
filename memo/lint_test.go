package memo_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
)

func TestEachMistakeIsFoundOnce(t *testing.T) {
	add := func(candidates ...memo.Candidate) func(*memo.Builder) {
		return func(b *memo.Builder) {
			for _, c := range candidates {
				b.Add(c)
			}
		}
	}
	misspelt := []memo.Input{{Group: 1, Require: needs("sortd")}}
	for want, spoil := range map[string]func(*memo.Builder){
		`candidate "merge" of group "result" requires the tag "sortd", which no candidate has`: add(
			memo.Candidate{Op: "merge", Inputs: misspelt}, memo.Candidate{Op: "stream", Inputs: misspelt}),
		`query "p" requires the number "k", which no candidate has`: func(b *memo.Builder) {
			b.AddQuery(memo.Query{Name: "p", Require: memo.Requirement{AtLeast: []memo.Number{{Name: "k"}}}})
		},
		`candidate "merge" of group "result" can never be chosen: nothing can supply input 1 (group "table", {sorted})`: add(
			memo.Candidate{Op: "merge", Properties: tagged("sorted"), Inputs: []memo.Input{{Group: 1}, {Group: 1, Require: needs("sorted")}}}),
		`candidate "history" of group "result" can never be chosen: nothing can supply input 0 (group "table", kept)`: add(
			memo.Candidate{Op: "history", Inputs: []memo.Input{{Group: 1, Keep: time.Hour}}}),
		`candidate "itself" of group "result" can never be chosen: nothing can supply input 0 (group "result", {sorted})`: add(
			memo.Candidate{Op: "itself", Properties: tagged("sorted"), Inputs: []memo.Input{{Require: needs("sorted")}}}),
		`candidate "sample" of group "table" can never be chosen: no query allows rank error`: add(
			memo.Candidate{Group: 1, Op: "sample", Guarantees: []memo.Accuracy{{Metric: memo.RankError}}}),
		`candidate "view" of group "table" can never be chosen: it needs 2 readers, and the memo has 1 query`: add(
			memo.Candidate{Group: 1, Op: "view", Placement: kept, Readers: memo.Readers{AtLeast: 2}}),
		`no query reaches candidate "stream" of group "table": its properties or its placement suit no reader`: add(
			memo.Candidate{Group: 1, Op: "stream", Placement: memo.Placement{Timing: memo.IngestionTime}}),
		`no query reaches group "island"`: func(b *memo.Builder) {
			island := b.Group(memo.Group{Key: "island"})
			add(memo.Candidate{Group: island, Op: "a"}, memo.Candidate{Group: island, Op: "b"})(b)
		},
		`query "q" has no schedule and counts as running every second, beside query "daily", which runs every 24h: give it an interval or a weight`: func(b *memo.Builder) {
			b.AddQuery(memo.Query{Name: "daily", Schedule: memo.Schedule{Interval: 24 * time.Hour}})
		},
	} {
		b := start()
		spoil(b)
		findings := freeze(t, b).Lint()
		require.Len(t, findings, 1, want)
		require.Equal(t, want, findings[0].Message)
	}
}

func TestASoundMemoHasNoFindings(t *testing.T) {
	joins, err := memotest.Joins{Tables: 4, SortOrders: 2, Queries: 3}.Memo(1)
	require.NoError(t, err)
	require.Empty(t, joins.Lint())

	b, _ := filters(true, needs("by a"))
	b.Add(memo.Candidate{Op: "forbidden", Readers: memo.Readers{Only: []memo.QueryID{}}})
	require.Empty(t, freeze(t, b).Lint())
}

func TestForbiddingAViewIsNoMistakeInItsScan(t *testing.T) {
	b := start()
	view := b.Group(memo.Group{Key: "view"})
	b.Add(memo.Candidate{Op: "scan view", Inputs: reads(view)})
	keep := b.Add(memo.Candidate{Group: view, Op: "maintain", Placement: kept})
	m, err := freeze(t, b).WithForbidden(keep)
	require.NoError(t, err)
	require.Empty(t, m.Lint())
}

func TestNoPlanHasACandidateThatLintRulesOut(t *testing.T) {
	checked := 0
	for seed := range uint64(300) {
		m, err := memotest.Random(seed)
		require.NoError(t, err)
		ruledOut := map[memo.CandidateID]string{}
		for _, f := range m.Lint() {
			ruledOut[f.Candidate] = f.Message
		}
		memotest.Cheapest(m, 1000, func(plan memo.Plan) bool {
			for _, run := range plan.Runs {
				require.Empty(t, ruledOut[run.Candidate], "seed %d", seed)
			}
			checked += len(ruledOut)
			return false // so that every valid plan is seen
		})
	}
	require.Greater(t, checked, 1000)
}
