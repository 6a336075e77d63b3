package memo_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
)

func tagged(tags ...string) memo.Properties { return memo.Properties{Tags: tags} }
func needs(tags ...string) memo.Requirement { return memo.Requirement{Tags: tags} }

func optimum(t *testing.T, m *memo.Memo) float64 {
	t.Helper()
	cost, complete := memotest.Cheapest(m, 100_000, nil)
	require.True(t, complete)
	return cost
}

func TestImplicationsChainAndMayFormACycle(t *testing.T) {
	b := start()
	b.Imply("by a, b", "by a")
	b.Imply("by a, b, c", "by a, b")
	b.Imply("by a", "by its alias")
	b.Imply("by its alias", "by a")
	id := b.Add(memo.Candidate{Op: "sort", Properties: tagged("by a, b, c")})
	b.Imply("by a, b", "by a") // known already
	require.Equal(t, []string{"by a", "by a, b", "by a, b, c", "by its alias"}, freeze(t, b).Candidate(id).Properties.Tags)

	b.Imply("by a", "grouped by a")
	require.ErrorContains(t, b.Err(), `tag "by a" implies "grouped by a" too late`)
}

// filters returns a memo of two filters over a table, of which an index is sorted.
func filters(pass bool, queries ...memo.Requirement) (b *memo.Builder, upperFilter memo.CandidateID) {
	b = new(memo.Builder)
	upper, lower, table := b.Group(memo.Group{Key: "upper"}), b.Group(memo.Group{Key: "lower"}), b.Group(memo.Group{Key: "table"})
	b.Imply("by a, b", "by a")
	upperFilter = b.Add(memo.Candidate{Group: upper, Op: "filter 2", Cost: 1, Inputs: []memo.Input{{Group: lower, PassesTags: pass}}})
	b.Add(memo.Candidate{Group: upper, Op: "sort", Cost: 100, Inputs: reads(upper), Properties: tagged("by a")})
	b.Add(memo.Candidate{Group: lower, Op: "filter 1", Cost: 1, Inputs: []memo.Input{{Group: table, PassesTags: pass}}})
	b.Add(memo.Candidate{Group: table, Op: "scan", Cost: 10})
	b.Add(memo.Candidate{Group: table, Op: "index", Cost: 20, Properties: tagged("by a, b", "local")})
	for _, need := range queries {
		b.AddQuery(memo.Query{Root: upper, Require: need})
	}
	return b, upperFilter
}

func TestTagsPassThroughAChainOfOperators(t *testing.T) {
	b, _ := filters(false, needs("by a"))
	require.Equal(t, 112.0, optimum(t, freeze(t, b)))
	b, _ = filters(true, needs("by a"), needs(), needs("by a", "local"))
	require.Equal(t, 22.0+12+22, optimum(t, freeze(t, b)))
}

func TestOnlyTagsThatSomeReaderAsksAboutAreCopied(t *testing.T) {
	b, _ := filters(true, needs())
	require.Equal(t, 5, freeze(t, b).NumCandidates())

	b, filter := filters(true, needs("by a"))
	m := freeze(t, b)
	require.Equal(t, 7, m.NumCandidates())
	require.Equal(t, filter, m.Origin(6))
	require.Equal(t, tagged("by a"), m.Candidate(6).Properties)

	b.Add(memo.Candidate{Op: "later"})
	require.Equal(t, []memo.CandidateID{0, 1, 6}, m.Members(0), "the builder wrote into a frozen memo")
}

func TestForbiddingACandidateForbidsItsCopies(t *testing.T) {
	b, filter := filters(true, needs("by a"))
	b.Add(memo.Candidate{Op: "slow filter", Cost: 1000, Inputs: reads(1)})
	m := freeze(t, b)
	without, err := m.WithForbidden(filter)
	require.NoError(t, err)
	require.Equal(t, 1111.0, optimum(t, without))
	require.Equal(t, 22.0, optimum(t, m))
}
