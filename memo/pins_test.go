package memo_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
)

func TestAPinnedViewIsPaidForThoughNothingReadsIt(t *testing.T) {
	b := start()
	b.Add(memo.Candidate{Group: b.Group(memo.Group{Key: "index"}), Op: "maintain", Cost: 7, Pinned: true, Placement: kept, Inputs: reads(1)})
	m := freeze(t, b)
	require.Empty(t, m.Lint())
	plan, cost := solve(t, m)
	require.Equal(t, 7.0, cost)
	require.Contains(t, m.FormatPlan(plan), "└─ no reader\n   └─ maintain: index [kept] cost=7\n      └─ scan: table cost=0\n")
}

func TestAPinnedCandidateThatIsNotKeptMustBeUsed(t *testing.T) {
	b := start()
	b.Add(memo.Candidate{Group: 1, Op: "slow scan", Cost: 7, Pinned: true})
	require.Equal(t, 7.0, optimum(t, freeze(t, b)))
}

func TestAPinSurvivesAMergeWithACheaperDuplicate(t *testing.T) {
	for _, pinned := range []memo.GroupID{2, 3} {
		b := start()
		for _, key := range []string{"a", "b"} {
			g := b.Group(memo.Group{Key: key})
			b.Add(memo.Candidate{Group: g, Op: "view", Cost: float64(g), Pinned: g == pinned, Placement: kept})
		}
		b.Merge(2, 3)
		m := freeze(t, b)
		require.Len(t, m.Pinned(), 1)
		require.Equal(t, 2.0, m.Candidate(m.Pinned()[0]).Cost)
	}
}

func TestAPinOverARunThatNeedsReadersIsRefused(t *testing.T) {
	b := start()
	b.Add(memo.Candidate{Group: 1, Op: "popular", Placement: kept, Readers: memo.Readers{AtLeast: 2}})
	b.Add(memo.Candidate{Op: "view", Pinned: true, Placement: kept, Inputs: reads(1)})
	_, err := b.Freeze()
	require.ErrorContains(t, err, `but "table | popular | kept" at or under it needs 2 readers`)
}
