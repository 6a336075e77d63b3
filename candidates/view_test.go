package candidates_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/internal/solve/rungraph"
	"github.com/planselect/planselect/memo"
	"github.com/planselect/planselect/selection"
)

// shop has two reports over one join, which costs 3600 and takes a minute.
type shop struct {
	memo.Builder
	join    memo.GroupID
	reports [2]memo.GroupID
}

func newShop(q memo.Query) *shop {
	s := new(shop)
	s.join = s.Group(memo.Group{Key: "join"})
	s.Add(memo.Candidate{Group: s.join, Op: "join", Cost: 3600, Latency: time.Minute})
	for i, name := range []string{"by day", "by city"} {
		s.reports[i] = s.Group(memo.Group{Key: name})
		s.Add(memo.Candidate{Group: s.reports[i], Op: "sum " + name, Inputs: []memo.Input{{Group: s.join}}})
		q.Name, q.Root = name, s.reports[i]
		s.AddQuery(q)
	}
	return s
}

func (s *shop) offerViews(v candidates.View) {
	for i, name := range []string{"days", "cities"} {
		v.Name, v.Of = name, s.reports[i]
		candidates.OfferView(&s.Builder, v)
	}
}

func best(t *testing.T, b *memo.Builder) selection.Result {
	t.Helper()
	m, err := b.Freeze()
	require.NoError(t, err)
	result, err := selection.Select(t.Context(), m, selection.Options{})
	require.NoError(t, err)
	return result
}

var everySecond = memo.Query{Schedule: memo.Schedule{Interval: time.Second}}

func TestARefreshedViewPaysItsDefinitionAtItsOwnRateAndNobodyWaits(t *testing.T) {
	s := newShop(memo.Query{MaxLatency: time.Millisecond})
	s.offerViews(candidates.View{Refresh: time.Hour, Upkeep: 360, ScanCost: 2, ScanLatency: time.Millisecond, Bytes: 100, Price: 0.05, Setup: 7})
	r := best(t, &s.Builder)
	require.InDelta(t, 2*(1+0.1+2+5+7), r.Cost, 1e-9)
	require.Equal(t, 14.0, r.Breakdown.Setup)
	require.Equal(t, 200.0, r.Breakdown.HeldBytes)
	require.Equal(t, time.Millisecond, r.Breakdown.Queries[0].Latency)
}

func TestViewsOfOneIntervalShareTheirMaintenanceButNotWithQueries(t *testing.T) {
	s := newShop(everySecond)
	s.offerViews(candidates.View{Refresh: time.Hour})
	candidates.Share(&s.Builder, nil)
	require.InDelta(t, 1, best(t, &s.Builder).Cost, 1e-9)

	s.AddQuery(memo.Query{Root: s.join, Schedule: memo.Schedule{Interval: time.Hour}})
	require.InDelta(t, 2, best(t, &s.Builder).Cost, 1e-9)
}

func TestAViewDoesNotMakeTheRunGraphCyclic(t *testing.T) {
	s := newShop(everySecond)
	s.offerViews(candidates.View{Refresh: time.Hour})
	candidates.OfferView(&s.Builder, candidates.View{Name: "joined", Of: s.join, Refresh: time.Hour})
	m, err := s.Freeze()
	require.NoError(t, err)
	g, err := rungraph.Build(t.Context(), m, rungraph.Options{OrNodes: true})
	require.NoError(t, err)
	require.False(t, g.Cyclic)
}

func TestAViewHoldsItsSizeOnceHoweverManyStepsItsReadersHave(t *testing.T) {
	s := newShop(memo.Query{Schedule: memo.Schedule{Interval: time.Minute, Steps: 60, Step: time.Hour}})
	s.offerViews(candidates.View{Upkeep: 1, Bytes: 100})
	s.LimitHeldBytes(199)
	r := best(t, &s.Builder)
	require.Equal(t, 100.0, r.Breakdown.HeldBytes)
	require.InDelta(t, 3601, r.Cost, 1e-9)
}

func TestAPlacedViewCannotEscapeTheBudget(t *testing.T) {
	for _, size := range []memo.Storage{{Bytes: 1e9}, {BytesPerSecond: 1e9}} {
		var b memo.Builder
		b.AddQuery(memo.Query{Root: b.Group(memo.Group{Key: "join"})})
		candidates.Place(&b, candidates.Deployment{ResultsRetained: true}, memo.Candidate{Op: "join", Cost: 100, Storage: size},
			func(c *memo.Candidate) bool {
				if c.Placement.Materialization == memo.Kept {
					c.Cost = 1
				}
				return true
			})
		require.Equal(t, 1e9, best(t, &b).Breakdown.HeldBytes)
		b.LimitHeldBytes(20e6)
		require.Equal(t, 100.0, best(t, &b).Cost)
	}
}

func TestAViewOfANegativeSizeIsAnError(t *testing.T) {
	s := newShop(everySecond)
	require.Equal(t, memo.CandidateID(-1), candidates.OfferView(&s.Builder, candidates.View{Name: "v", Bytes: -1}))
	require.ErrorContains(t, s.Err(), `candidate "scan view v" of group "join": bytes is -1`)
}

func TestAWeightedQueryRunsTogetherWithNoOther(t *testing.T) {
	for weight, want := range map[float64]float64{0: 3600, 1: 2 * 3600, 10: 20 * 3600} {
		s := newShop(memo.Query{Weight: weight})
		s.Add(memo.Candidate{Group: s.join, Op: "join", Cost: 3600, Placement: memo.Placement{Materialization: memo.Shared}})
		require.Equal(t, want, best(t, &s.Builder).Cost, "weight %v", weight)
	}
}

func TestASecondReadIsFreeUnlessTheInputHasTimes(t *testing.T) {
	cost := func(times, spool float64) float64 {
		var b memo.Builder
		pairs, table := b.Group(memo.Group{Key: "pairs"}), b.Group(memo.Group{Key: "table"})
		b.AddQuery(memo.Query{Root: pairs})
		b.Add(memo.Candidate{Group: pairs, Op: "join", Inputs: []memo.Input{{Group: table}, {Group: table, Times: times, Edge: memo.EdgePrice{Cost: 1}}}})
		b.Add(memo.Candidate{Group: table, Op: "scan", Cost: 100})
		if !math.IsInf(spool, 1) {
			b.Add(memo.Candidate{Group: table, Op: "spool", Cost: spool, Inputs: []memo.Input{{Group: table}}, Placement: memo.Placement{Materialization: memo.Shared}})
		}
		return best(t, &b).Cost
	}
	none := math.Inf(1)
	require.Equal(t, 101.0, cost(0, none))
	require.Equal(t, 201.0, cost(1, none))
	require.Equal(t, 131.0, cost(1, 30))
	require.Equal(t, 201.0, cost(1, 300))
	require.Equal(t, 100+10*101.0, cost(10, none))
	require.Equal(t, 410.0, cost(10, 300))
}

func TestSetUpIsPaidOnceForAllRunsOfACandidate(t *testing.T) {
	s := newShop(everySecond)
	s.Add(memo.Candidate{Group: s.join, Op: "compiled join", Cost: 1000, Setup: 4000})
	r := best(t, &s.Builder)
	require.Equal(t, 6000.0, r.Cost)
	require.Equal(t, []float64{3000, 3000}, []float64{r.Breakdown.Queries[0].Cost, r.Breakdown.Queries[1].Cost})
}

func TestShareWorksOnABuilderWithMergedGroups(t *testing.T) {
	var b memo.Builder
	first, second, table := b.Group(memo.Group{Key: "a"}), b.Group(memo.Group{Key: "b"}), b.Group(memo.Group{Key: "table"})
	b.Add(memo.Candidate{Group: table, Op: "scan", Cost: 100})
	b.Add(memo.Candidate{Group: second, Op: "sum", Cost: 1, Inputs: []memo.Input{{Group: table}}})
	b.AddQuery(memo.Query{Root: first})
	b.AddQuery(memo.Query{Root: second})
	b.Merge(first, second)
	candidates.Share(&b, nil)
	require.Equal(t, 101.0, best(t, &b).Cost)
}

func TestOneNameForViewsOfTwoGroupsIsAnError(t *testing.T) {
	for _, refresh := range []time.Duration{0, time.Hour} {
		offer := func(s *shop, of memo.GroupID) memo.CandidateID {
			return candidates.OfferView(&s.Builder, candidates.View{Name: "sums", Of: of, Refresh: refresh})
		}
		s := newShop(everySecond)
		first := offer(s, s.reports[0])
		require.Equal(t, first, offer(s, s.reports[0]))
		require.EqualValues(t, -1, offer(s, s.reports[1]))
		require.ErrorContains(t, s.Err(), `view "sums" is offered for two groups`)

		s = newShop(everySecond)
		first = offer(s, s.reports[0])
		s.Merge(s.reports[0], s.reports[1])
		require.Equal(t, first, offer(s, s.reports[1]))
	}
}

func TestSharingBeforeTheMemoIsCompleteIsAnError(t *testing.T) {
	s := newShop(everySecond)
	late := s.Group(memo.Group{Key: "late"})
	candidates.Share(&s.Builder, nil)
	s.Add(memo.Candidate{Group: late, Op: "scan"})
	_, err := s.Freeze()
	require.EqualError(t, err, `when Share was called: group "late" has no candidate`)
}
