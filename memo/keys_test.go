package memo_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planselect/planselect/memo"
)

// Stored plans hold keys, so these spellings must never change.
func TestTheSpellingOfKeys(t *testing.T) {
	k := []memo.Number{{Name: "k", Value: 412}}
	for want, c := range map[string]memo.Candidate{
		`result | a \! b\\`: {Op: `a | b\`},
		`result | merge | from table | keep 5m0s | at least k=412 | needs sorted | from result | with k=412 | is sorted | shared`: {
			Op: "merge", Properties: memo.Properties{Numbers: k, Tags: []string{"sorted"}}, Placement: memo.Placement{Materialization: memo.Shared},
			Inputs: []memo.Input{{Group: 1, Keep: 5 * time.Minute, Require: memo.Requirement{AtLeast: k, Tags: []string{"sorted"}}}, {}},
		},
		`result | view | kept | every 1h0m0s`: {Op: "view", Placement: kept, Cost: 7, Storage: memo.Storage{Bytes: 1, Refresh: time.Hour}},
		`result | tumble | pipeline raw`:      {Op: "tumble", Placement: memo.Placement{Timing: memo.IngestionTime, Pipeline: "raw"}},
	} {
		b := start()
		id := b.Add(c)
		require.Equal(t, want, freeze(t, b).Key(id))
	}
}

func TestAKeyFindsItsOwnCandidateWhateverIsInTheNames(t *testing.T) {
	name := rapid.SampledFrom([]string{"", "a", "|", " | ", `\`, `\!`, "a | from a", "from a", "shared", "a | shared", " ", "a=1", "\xe9"})
	rapid.Check(t, func(t *rapid.T) {
		var b memo.Builder
		group := func() memo.GroupID {
			g := b.Group(memo.Group{Key: name.Draw(t, "group")})
			b.Add(memo.Candidate{Group: g})
			return g
		}
		tags := func() []string { return rapid.SliceOfN(name, 0, 2).Draw(t, "tags") }
		for range 10 {
			c := memo.Candidate{Group: group(), Op: name.Draw(t, "op"), Properties: tagged(tags()...)}
			c.Placement.Materialization = memo.Materialization(rapid.IntRange(0, 2).Draw(t, "materialization"))
			for range rapid.IntRange(0, 2).Draw(t, "inputs") {
				c.Inputs = append(c.Inputs, memo.Input{Group: group(), Require: needs(tags()...)})
			}
			b.Add(c)
		}
		b.AddQuery(memo.Query{})
		m, err := b.Freeze()
		require.NoError(t, err)
		for id := range memo.CandidateID(m.NumCandidates()) {
			found, _ := m.FindCandidate(m.Key(id))
			require.Equal(t, id, found, m.Key(id))
		}
		_, found := m.FindCandidate(name.Draw(t, "no key") + "?")
		require.False(t, found)
	})
}
