package candidates_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/candidates"
	"github.com/planselect/planselect/memo"
)

var (
	shared          = memo.Placement{Materialization: memo.Shared}
	kept            = memo.Placement{Materialization: memo.Kept}
	atIngestion     = memo.Placement{Timing: memo.IngestionTime, Pipeline: "p"}
	keptAtIngestion = memo.Placement{Timing: memo.IngestionTime, Materialization: memo.Kept, Pipeline: "p"}
)

func freeze(t *testing.T, b *memo.Builder) *memo.Memo {
	t.Helper()
	m, err := b.Freeze()
	require.NoError(t, err)
	return m
}

func placements(m *memo.Memo, ids []memo.CandidateID) []memo.Placement {
	var all []memo.Placement
	for _, id := range ids {
		all = append(all, m.Candidate(id).Placement)
	}
	return all
}

func TestPlaceOffersWhatTheDeploymentHasAndThePriceAccepts(t *testing.T) {
	place := func(d candidates.Deployment, price func(*memo.Candidate) bool) []memo.Placement {
		var b memo.Builder
		g := b.Group(memo.Group{Key: "g"})
		b.AddQuery(memo.Query{Root: g})
		ids := candidates.Place(&b, d, memo.Candidate{Group: g}, price)
		return placements(freeze(t, &b), ids)
	}
	onlyKept := func(c *memo.Candidate) bool { return c.Placement.Materialization == memo.Kept }
	full := candidates.Deployment{Ingestion: true, Pipeline: "p", ResultsRetained: true}
	require.Equal(t, []memo.Placement{{}}, place(candidates.Deployment{}, nil))
	require.Equal(t, []memo.Placement{{}, kept, atIngestion, keptAtIngestion}, place(full, nil))
	require.Equal(t, []memo.Placement{kept, keptAtIngestion}, place(full, onlyKept))
}

func TestShareNeedsTwoQueriesOfOneSchedule(t *testing.T) {
	share := func(intervals ...time.Duration) (input, root []memo.Placement) {
		var b memo.Builder
		scan := b.Group(memo.Group{Key: "scan"})
		b.Add(memo.Candidate{Group: scan})
		for i, interval := range intervals {
			g := b.Group(memo.Group{Key: string(rune('a' + i))})
			b.Add(memo.Candidate{Group: g, Inputs: []memo.Input{{Group: scan}, {Group: scan}}})
			b.AddQuery(memo.Query{Root: g, Schedule: memo.Schedule{Interval: interval}})
		}
		candidates.Share(&b, nil)
		m := freeze(t, &b)
		return placements(m, m.Members(scan)), placements(m, m.Members(m.Query(0).Root))
	}
	input, root := share(time.Second, time.Second)
	require.Equal(t, []memo.Placement{{}, shared}, input)
	require.Equal(t, []memo.Placement{{}}, root)
	input, _ = share(time.Second, time.Minute)
	require.Equal(t, []memo.Placement{{}}, input)
}

func TestEdgesFollowTimingAndKeep(t *testing.T) {
	for _, c := range []struct {
		consumer memo.Placement
		keep     time.Duration
		want     []memo.Placement
	}{
		{memo.Placement{}, 0, []memo.Placement{{}, shared, kept, keptAtIngestion}},
		{memo.Placement{}, time.Minute, []memo.Placement{kept, keptAtIngestion}},
		{kept, 0, []memo.Placement{{}, kept, keptAtIngestion}},
		{keptAtIngestion, 0, []memo.Placement{atIngestion, keptAtIngestion}},
		{memo.Placement{Timing: memo.IngestionTime, Pipeline: "other"}, 0, []memo.Placement{keptAtIngestion}},
	} {
		var b memo.Builder
		input, result := b.Group(memo.Group{Key: "input"}), b.Group(memo.Group{Key: "result"})
		for _, p := range []memo.Placement{{}, shared, kept, atIngestion, keptAtIngestion} {
			b.Add(memo.Candidate{Group: input, Placement: p})
		}
		consumer := b.Add(memo.Candidate{Group: result, Placement: c.consumer, Inputs: []memo.Input{{Group: input, Keep: c.keep}}})
		q := b.AddQuery(memo.Query{Root: input})
		m := freeze(t, &b)
		require.Equal(t, c.want, placements(m, candidates.Producers(m, consumer, 0)), "%+v", c)
		require.Equal(t, []memo.Placement{{}, shared, kept}, placements(m, candidates.Answers(m, q)))
	}
}

func TestACandidateIsDominatedOnlyIfAnotherIsNoWorseInEveryWay(t *testing.T) {
	k := func(v float64) memo.Properties { return memo.Properties{Numbers: []memo.Number{{Name: "k", Value: v}}} }
	for name, c := range map[string]struct {
		rival     memo.Candidate
		dominates bool
	}{
		"cheaper":          {memo.Candidate{Cost: 1, Properties: k(2)}, true},
		"larger":           {memo.Candidate{Cost: 2, Properties: k(3)}, true},
		"cheaper, smaller": {memo.Candidate{Cost: 1, Properties: k(1)}, false},
		"cheaper, slower":  {memo.Candidate{Cost: 1, Properties: k(2), Latency: 1}, false},
		"cheaper, wider":   {memo.Candidate{Cost: 1, Properties: k(2), Bytes: 1}, false},
		"cheaper, aligned": {memo.Candidate{Cost: 1, Properties: k(2), Alignment: time.Second}, false},
		"cheaper, kept":    {memo.Candidate{Cost: 1, Properties: k(2), Placement: kept}, false},
		"cheaper, inexact": {memo.Candidate{Cost: 1, Properties: k(2), Guarantees: []memo.Accuracy{{Metric: memo.RankError}}}, false},
	} {
		var b memo.Builder
		b.AddQuery(memo.Query{Root: b.Group(memo.Group{Key: "g"})})
		b.Add(memo.Candidate{Op: "first", Cost: 2, Properties: k(2)})
		b.Add(c.rival)
		require.Equal(t, []bool{c.dominates, false}, candidates.Dominated(freeze(t, &b)), name)
	}
}

func TestShareLeavesAnOperatorThatIsSharedAlready(t *testing.T) {
	var b memo.Builder
	g := b.Group(memo.Group{Key: "g"})
	b.Add(memo.Candidate{Group: g, Op: "scan", Cost: 1})
	b.Add(memo.Candidate{Group: g, Op: "scan", Cost: 2, Placement: shared})
	b.AddQuery(memo.Query{Root: g})
	b.AddQuery(memo.Query{Root: g})
	candidates.Share(&b, nil)
	require.Equal(t, 2, freeze(t, &b).NumCandidates())
}
