package selection

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/testutil/memotest"
	"github.com/planselect/planselect/memo"
)

func TestPinsAndForbidsAgreeWithEnumerationWithOrWithoutAStartPlan(t *testing.T) {
	t.Parallel()
	seen := map[string]int{}
	eachSample(t, 3, func(s sample) {
		pick := func(salt uint64) memo.CandidateID {
			return memo.CandidateID(s.seed / salt % uint64(s.m.NumCandidates()))
		}
		m, err := s.m.WithPinned([]memo.CandidateID{pick(1), pick(3)}[:1+s.seed%4/3]...)
		if err == nil && s.seed%5 == 0 {
			m, err = m.WithForbidden(pick(7))
		}
		if err != nil {
			return // the pin contradicts a constraint on readers
		}
		optimum, complete := memotest.Cheapest(m, enumerationLimit, nil)
		if !complete {
			return
		}
		o := everySolver(Options{})[s.seed%3]
		if before, err := Select(t.Context(), s.m, o); err == nil && s.seed%2 == 0 {
			o.Start = before.Plan
		}
		r, err := Select(t.Context(), m, o)
		if math.IsInf(optimum, 1) {
			require.Equal(t, Infeasible, r.Status, "seed %d: %v", s.seed, err)
			for _, d := range r.Conflict.Demands {
				seen[string(d.Kind)]++
			}
			return
		}
		require.Equal(t, Optimal, r.Status, "seed %d: %v", s.seed, err)
		require.True(t, agree(r.Cost, optimum), "seed %d: cost %v, enumeration %v", s.seed, r.Cost, optimum)
		if optimum > s.optimum {
			seen[m.Candidate(pick(1)).Placement.Materialization.String()]++
		}
	})
	for _, kind := range []string{"none", "kept", "pinned"} {
		require.GreaterOrEqual(t, seen[kind], 5, kind)
	}
}

func TestAPinOverTheBudgetIsNamedWithIt(t *testing.T) {
	m := reports(t, 5, view{Name: "a", Bytes: 10}, view{Name: "b"})
	id, _ := m.FindCandidate("view a | maintain a | kept")
	m, err := m.WithPinned(id)
	require.NoError(t, err)
	_, err = Select(t.Context(), m, Options{})
	require.EqualError(t, err, `infeasible: the pin on "maintain a" of group "view a"; `+
		`the smallest plan with the other demands holds 10 bytes, over max_held_bytes 5`)
}

func TestASearchForAPinThatRunsOutOfTimeSaysSo(t *testing.T) {
	m := unprovable(t)
	m, err := m.WithPinned(m.Members(m.Query(0).Root)[0])
	require.NoError(t, err)
	r := mustSelect(t, m, Options{TimeLimit: 200 * time.Millisecond, Solver: Builtin})
	require.Equal(t, TimeLimit, r.Stopped)
}

func TestAWhatIfKeepsThePinOnACopyThatPassesTags(t *testing.T) {
	var b memo.Builder
	open, table := b.Group(memo.Group{Key: "open"}), b.Group(memo.Group{Key: "table"})
	b.Add(memo.Candidate{Group: open, Op: "filter", Cost: 1, Inputs: []memo.Input{{Group: table, PassesTags: true}}})
	b.Add(memo.Candidate{Group: table, Op: "scan", Cost: 10})
	index := b.Add(memo.Candidate{Group: table, Op: "index", Cost: 20, Properties: memo.Properties{Tags: []string{"sorted"}}})
	b.AddQuery(memo.Query{Root: open})
	ordered := b.AddQuery(memo.Query{Root: table, Require: memo.Requirement{Tags: []string{"sorted"}}})
	m, err := b.Freeze()
	require.NoError(t, err)
	copied, _ := m.FindCandidate("open | filter | from table | needs sorted | is sorted")
	m, err = m.WithPinned(copied)
	require.NoError(t, err)
	for r, err := range WhatIf(t.Context(), m, mustSelect(t, m, Options{}), []Use{{ordered, index}}, Options{}) {
		require.NoError(t, err)
		require.Equal(t, 41.0, r.Cost)
	}
}
